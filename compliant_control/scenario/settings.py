"""The scenario, and the settings of the controller and its limits."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from compliant_control.scenario import baselines, task
from compliant_control.scenario import tool as tools
from compliant_control.scenario.application import (
    Applications,
    ApplicationSettings,
    SurfaceTask,
    SurfaceTaskOnMovingBase,
    SystemKind,
)
from compliant_control.scenario.declare import one_of, optional_section, section, setting
from compliant_control.scenario.driver import DriverSettings
from compliant_control.scenario.hardware import Numbers
from compliant_control.scenario.job import PATHS, Step
from compliant_control.scenario.kinds import (
    Choice,
    File,
    Flag,
    Groups,
    PerJoint,
    Real,
)
from compliant_control.scenario.obstacles import MarginSettings, Obstacle, Obstacles
from compliant_control.scenario.paths import PathSettings
from compliant_control.scenario.plant import PlantSettings
from compliant_control.scenario.robot import RobotSettings, SensorSettings
from compliant_control.scenario.through import Polyline

FORMAT = 1

BANDWIDTH = Real(0.1, 5000)


@dataclass(frozen=True, kw_only=True)
class ControlSettings:
    """The law. Gains are bandwidths, and their defaults follow the rate and the driver's delay."""

    rate: float = setting(Real(100, 10000), 1000.0, "Hz", "Commands a second.")
    law: str = setting(
        Choice(*baselines.LAWS, *baselines.POSITION_LAWS[1:]),
        baselines.OWN_LAW,
        "",
        "The law in contact. See comparison.md.",
    )
    motion_bandwidth: float | None = setting(
        BANDWIDTH, None, "1/s", "ω, along the surface. Default: 40 at 1 kHz.", live=True
    )
    normal_damping: float | None = setting(
        BANDWIDTH, None, "1/s", "kᵥ, across the surface. Default: 150 at 1 kHz.", live=True
    )
    observer_bandwidth: float | None = setting(
        BANDWIDTH, None, "1/s", "kₒ, of the disturbance observer. Default: 40 at 1 kHz.", live=True
    )
    servo_gain: float = setting(
        Real(0.2, 3), 1.0, "", "Scales the joint servo of a geared arm. `identify` chooses it."
    )
    force_bandwidth: float | None = setting(
        Real(0.1, 200),
        None,
        "1/s",
        "ω_f, of the force loop under position commands. Default: it follows driver.delay.",
        live=True,
    )
    approach_speed: float | None = setting(
        Real(1e-4, 0.1),
        None,
        "m/s",
        "Speed at touchdown. Default: what keeps an impact on 1 MN/m under the target force.",
    )
    feels_surface: bool = setting(
        Flag(), True, "", "Correct a described surface's normal by what the tool feels."
    )
    clearance: float = setting(
        Real(0.002, 0.5), 0.02, "m", "Height at which the approach starts and the retreat ends."
    )
    move_speed: float = setting(Real(0.001, 2), 0.25, "m/s", "Top tool speed to the start.")
    overlap: float = setting(
        Real(0, 0.5), 0.005, "m", "The path that is worked twice, when a job is resumed."
    )
    path_orientations: str | None = setting(
        Choice("ignored", "axis", "full"),
        "ignored",
        "",
        "What a path on ~/set_path says of the tool: nothing, its +z, or its +x too.",
        live=True,
    )
    learn: bool = setting(Flag(), False, "", "Each pass corrects the next. See learning.md.")
    learn_file: Path | None = setting(
        File(exists=False), None, "", "Keeps what is learnt, from one part and run to the next."
    )
    spring: baselines.Spring = section(baselines.Spring)
    damper: baselines.Damper = section(baselines.Damper)
    impedance: baselines.Impedance = section(baselines.Impedance)
    explicit_force: baselines.ExplicitForce = section(baselines.ExplicitForce)
    hybrid: baselines.Hybrid = section(baselines.Hybrid)
    unified: baselines.Unified = section(baselines.Unified)
    admittance: baselines.Admittance = section(baselines.Admittance)
    velocity_pi: baselines.VelocityPi = section(baselines.VelocityPi)


@dataclass(frozen=True, kw_only=True)
class LimitSettings:
    """What the controller may do, and what it takes for a fault."""

    torque: Numbers | None = setting(
        PerJoint(Real(1e-3)), None, "N·m or N", "The largest torque. Default: the URDF's effort."
    )
    torque_rate: Numbers | None = setting(
        PerJoint(Real(1e-3)), None, "N·m/s", "Its fastest change. Default: 50 × the limit a second."
    )
    force: float | None = setting(
        Real(0.1), None, "N", "The largest pressing force. Default: 2.5 × the target, 10 at least."
    )
    speed: float = setting(Real(0.01, 10), 1.0, "m/s", "The highest tool speed.")
    joint_speed: Numbers | None = setting(
        PerJoint(Real(1e-3)), None, "rad/s", "The highest joint speed. Default: the URDF's, or 3."
    )
    joint_acceleration: Numbers = setting(
        PerJoint(Real(0.01)), 10.0, "rad/s²", "The highest acceleration of a position command."
    )
    joint_jerk: Numbers = setting(PerJoint(Real(0.1)), 1000.0, "rad/s³", "Its highest jerk.")
    path_error: float = setting(Real(1e-4, 1), 0.02, "m", "How far the tool may leave its path.")
    search_depth: float = setting(
        Real(0, 1), 0.025, "m", "How far past the described surface the tool looks for it."
    )
    collision_force: float | None = setting(
        Real(0.1), None, "N", "Force away from the surface. Default: the target, from 5 to 25."
    )
    disagreement: float | None = setting(
        Real(0.1),
        None,
        "N",
        "Force that the joints feel, the sensor not. Default: 1.25 × the target, 6 at least.",
    )
    model_error: float = setting(
        Real(0.05, 2), 0.5, "", "The share of the arm's weight by which the model may be off."
    )
    timeout: float = setting(Real(0.002, 10), 0.05, "s", "The longest time without good input.")
    missed_share: float = setting(Real(0, 1), 0.3, "", "The share of cycles that may be missed.")


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """An arm, a surface, a path and a force. `load_scenario` makes one.

    Of `surface`, `path` and `force`, those that are not in `kind.needs` are None. With a `job`,
    `path` and `force` are those of its first step.
    """

    format: int = setting(Real(1, FORMAT, whole=True), FORMAT, "", "The version of this format.")
    robot: RobotSettings = section(RobotSettings, required=True)
    surface: task.SurfaceSettings = one_of(*task.KNOWN_SURFACES, task.Unknown)
    path: PathSettings = one_of(*PATHS)
    force: task.ForceSettings = section(task.ForceSettings, required=True)
    tool: tools.ToolSettings | None = one_of(tools.Ball, tools.Disc, tools.Cylinder, default=None)
    part: task.PartSettings = section(task.PartSettings)
    job: tuple[Step, ...] | None = setting(
        Groups(Step, "a list of 1 to 1000 steps, each with a path and a force", 1000),
        None,
        "",
        "In place of path and force. See jobs.md.",
    )
    obstacles: dict[str, Obstacle] | None = setting(
        Obstacles(), None, "", "What the arm must not touch, in the root frame. See check.md."
    )
    check: bool = setting(Flag(), True, "", "sim and the node refuse a task that fails the check.")
    application: ApplicationSettings | None = optional_section(Applications())
    margins: MarginSettings = section(MarginSettings)
    control: ControlSettings = section(ControlSettings)
    limits: LimitSettings = section(LimitSettings)
    sensor: SensorSettings = section(SensorSettings)
    driver: DriverSettings = section(DriverSettings)
    plant: PlantSettings = section(PlantSettings)

    source: str = field(default="scenario", compare=False)
    """The file that it came from, for messages."""
    description: str | None = field(default=None, repr=False)
    """URDF text that stands in for `robot.urdf`."""
    learnt: bytes | None = field(default=None, repr=False)
    """What stands in for `control.learn_file`, as in a recording."""

    @property
    def kind(self) -> SystemKind:
        """The application's settings or, with none, the surface task."""
        on_surface = SurfaceTaskOnMovingBase if self.robot.base_moves else SurfaceTask
        return self.application or on_surface()

    @property
    def steps(self) -> tuple[Step, ...]:
        """Those of the job, or else the one that `path` and `force` make. None without a path."""
        return self.job or ((Step(path=self.path, force=self.force),) if self.path else ())

    @property
    def peak_force(self) -> float:
        """The highest force that any step asks for, in N."""
        return max((step.peak_force for step in self.steps), default=0.0) or self.force.peak

    @property
    def top_speed(self) -> float:
        """The highest speed that any step asks for, in m/s."""
        return max(step.top_speed for step in self.steps)

    @property
    def tool_shape(self) -> tools.ToolSettings:
        """`tool`, or else the ball of `robot.tool_radius`."""
        return self.tool or tools.Ball(radius=self.robot.tool_radius)

    @property
    def watches(self) -> str | None:
        """What is measured beyond the joints and the wrench: "base", "ball" or nothing."""
        return self.kind.watches

    @property
    def laws(self) -> tuple[str, ...]:
        """Those that its driver's interface allows: ours, and then the baselines."""
        return baselines.POSITION_LAWS if self.driver.takes_positions else baselines.LAWS

    def through(self, waypoints: tuple[task.Point, ...], **directions: Any) -> "Scenario":
        """With one pass along the points for its job, at the first step's speed and force.

        `directions` are the `axes` and the `headings` at the points, if they are given.
        """
        path = Polyline.in_place_of(self.path, waypoints, **directions)
        return replace(self, job=None, path=path)

    def __post_init__(self) -> None:
        if self.control.law not in self.laws:
            raise ValueError(
                f"control.law: {self.control.law} is no law for driver.interface: "
                f"{self.driver.interface}. Choose one of {', '.join(self.laws)}."
            )
        if self.force and self.limits.force and self.peak_force >= self.limits.force:
            raise ValueError(
                f"force.target ({self.peak_force:g} N) must be below limits.force "
                f"({self.limits.force:g} N). Lower the one or raise the other."
            )
        if self.application and (self.job or self.tool or self.part != task.PartSettings()):
            raise ValueError("An application has no job, tool or part. Remove those sections.")
        if any(step.probes for step in self.steps) and self.surface.type == "unknown":
            raise ValueError(
                "A touch-off fits the described surface, and this one is unknown. Describe it, or "
                "remove that step."
            )
        if self.tool_shape.type != "ball" and self.robot.coordinates == "joints":
            raise ValueError("robot.coordinates: joints has no room for a tool. Remove tool.")
        if self.driver.takes_positions and self.application:
            raise ValueError("An application commands torques. Set driver.interface to effort.")
        if self.driver.takes_positions and self.robot.base_moves:
            raise ValueError(
                "Position commands come too late to cancel a base's motion. Set driver.interface "
                "to effort, or robot.base_moves to false."
            )
        if self.driver.takes_positions and self.robot.coordinates == "joints":
            raise ValueError("robot.coordinates: joints needs driver.interface: effort.")
        if self.driver.takes_positions and not self.sensor.present:
            raise ValueError(
                "driver.interface: position needs a force sensor, as there is no torque to "
                "estimate the force from. Set sensor.present to true, or use effort."
            )
        if self.robot.coordinates == "joints" and self.plant.engine == "mujoco":
            raise ValueError("robot.coordinates: joints needs plant.engine: pinocchio.")
        if isinstance(self.kind, SurfaceTaskOnMovingBase):
            if self.plant.engine == "mujoco":
                raise ValueError("robot.base_moves needs plant.engine: pinocchio.")
            if self.robot.coordinates == "joints":
                raise ValueError("robot.base_moves needs robot.coordinates: tool.")
        if self.path and self.top_speed >= self.limits.speed:
            raise ValueError(
                f"path.speed ({self.top_speed:g} m/s) must be below limits.speed "
                f"({self.limits.speed:g} m/s). Lower the one or raise the other."
            )
