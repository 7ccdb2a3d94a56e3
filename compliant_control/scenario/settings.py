"""The scenario, and the settings of the arm, its sensor, its driver and the controller."""

from dataclasses import dataclass, field
from pathlib import Path

from compliant_control.scenario import baselines, task
from compliant_control.scenario.application import (
    Applications,
    ApplicationSettings,
    SurfaceTask,
    SurfaceTaskOnMovingBase,
    SystemKind,
)
from compliant_control.scenario.declare import REQUIRED, one_of, optional_section, section, setting
from compliant_control.scenario.hardware import Numbers
from compliant_control.scenario.kinds import (
    POINT,
    ByName,
    Choice,
    File,
    Flag,
    ListOf,
    Names,
    PerJoint,
    Real,
    Text,
    Topic,
)
from compliant_control.scenario.obstacles import MarginSettings, Obstacle, Obstacles
from compliant_control.scenario.plant import ORIGIN, SIGN, WRENCH, PlantSettings
from compliant_control.scenario.task import Point

FORMAT = 1

BANDWIDTH = Real(0.1, 5000)


@dataclass(frozen=True, kw_only=True)
class RobotSettings:
    """The arm and its tool."""

    urdf: Path | None = setting(
        File(), None, "", "A URDF or xacro file. Without one, a node reads robot_description."
    )
    xacro_args: dict[str, str] | None = setting(ByName(Text()), None, "", "Arguments for xacro.")
    tool_frame: str = setting(Text(), REQUIRED, "", "The link at the tip of the tool.")
    tool_offset: Point = setting(POINT, ORIGIN, "m", "Moves the tool frame along its own axes.")
    tool_radius: float = setting(Real(0, 1), 0.0, "m", "A ball tip, centred on the tool frame.")
    joints: tuple[str, ...] | None = setting(
        Names(), None, "", "The joints to control, in order. Default: the chain from root to tool."
    )
    locked: dict[str, float] | None = setting(
        ByName(Real()), None, "rad or m", "Where other joints stand. Default: nearest to zero."
    )
    joint_offsets: Numbers = setting(
        PerJoint(Real(-7, 7)), 0.0, "rad or m", "From a calibration: true less reported position."
    )
    rotor_inertia: Numbers = setting(
        PerJoint(Real(0)), 0.0, "kg·m²", "Rotor inertia times the gear ratio squared."
    )
    gearing: str = setting(
        Choice("unknown", "rigid", "geared"),
        "unknown",
        "",
        "Whether the joints are elastic. If unknown, the first move tests it. See gearboxes.md.",
    )
    payload_mass: float = setting(Real(0, 1e3), 0.0, "kg", "Mass at the tool that the URDF lacks.")
    payload_center: Point = setting(POINT, ORIGIN, "m", "Its centre, in the tool frame.")
    posture: tuple[float, ...] | None = setting(
        ListOf(Real(), "a list with a number for each joint"),
        None,
        "rad or m",
        "The posture that is held in the null space. Default: the one that the task starts from.",
    )
    gravity: Point = setting(POINT, (0.0, 0.0, -9.81), "m/s²", "Gravity in the root frame.")
    base_moves: bool = setting(
        Flag(), False, "", "The base moves in the world, and is measured. See moving_base.md."
    )
    coordinates: str = setting(
        Choice("tool", "joints"),
        "tool",
        "",
        "With joints, the points of surface and path are three joints' positions, forces torques.",
    )


@dataclass(frozen=True, kw_only=True)
class ControlSettings:
    """The law. Gains are bandwidths, and their defaults follow the rate and the driver's delay."""

    rate: float = setting(Real(100, 10000), 1000.0, "Hz", "Commands a second.")
    law: str = setting(
        Choice(*baselines.LAWS), baselines.OWN_LAW, "", "The law in contact. See comparison.md."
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
    spring: baselines.Spring = section(baselines.Spring)
    damper: baselines.Damper = section(baselines.Damper)
    impedance: baselines.Impedance = section(baselines.Impedance)
    explicit_force: baselines.ExplicitForce = section(baselines.ExplicitForce)
    hybrid: baselines.Hybrid = section(baselines.Hybrid)
    unified: baselines.Unified = section(baselines.Unified)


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
class SensorSettings:
    """The force sensor."""

    present: bool = setting(Flag(), True, "", "If false, the observer estimates the force.")
    frame: str | None = setting(
        Text(), None, "", "The sensor's link, rigid with the tool. Default: the tool frame."
    )
    position: Point = setting(POINT, ORIGIN, "m", "The sensor's origin in that frame.")
    rpy: Point = setting(POINT, ORIGIN, "rad", "Its axes in that frame: roll, pitch, yaw.")
    sign: str = setting(SIGN, "on_tool", "", "It reports the force on the tool, or by it.")
    filter: float = setting(Real(1, 1e4), 60.0, "Hz", "Cut-off of the first-order wrench filter.")
    tare: bool = setting(Flag(), True, "", "Zero it in free space, before each approach.")
    max_tare: float = setting(Real(0), 15.0, "N", "A larger force is contact, and is not tared.")
    bias: tuple[float, ...] = setting(WRENCH, (0.0,) * 6, "N, N·m", "What it reads with no load.")
    tool_mass: float = setting(Real(0, 1e3), 0.0, "kg", "The mass whose weight it reads.")
    tool_center: Point = setting(POINT, ORIGIN, "m", "The centre of that mass, in the tool frame.")


@dataclass(frozen=True, kw_only=True)
class DriverSettings:
    """What stands between the controller and the motors."""

    adds_gravity: bool = setting(Flag(), False, "", "The driver adds gravity, so commands omit it.")
    delay: float | None = setting(
        Real(0, 0.1), None, "s", "From a measurement to its torque. Default: one cycle."
    )
    state_topic: str = setting(Topic(), "joint_states", "", "Where the joint states come from.")
    wrench_topic: str = setting(Topic(), "wrench", "", "Where the wrenches come from.")
    command_topic: str = setting(Topic(), "effort_commands", "", "Where the torques go.")
    command_type: str = setting(
        Choice("array", "joint_state"), "array", "", "Float64MultiArray, or JointState's effort."
    )
    command_joints: tuple[str, ...] | None = setting(
        Names(), None, "", "The order of the torques in a command. Default: that of robot.joints."
    )
    lockstep: bool = setting(
        Flag(), False, "", "Simulation only: plant and controller wait for each other."
    )
    controller: str | None = setting(
        Text(), None, "", "The ros2_control controller that takes the torques. See nodes.md."
    )
    holding_controller: str | None = setting(
        Text(), None, "", "The one that holds the arm between jobs, and when we cannot."
    )
    manager: str = setting(Topic(), "controller_manager", "", "The node that switches the two.")

    def __post_init__(self) -> None:
        if (self.controller is None) != (self.holding_controller is None):
            raise ValueError(
                "driver.controller and driver.holding_controller are swapped for each other. Give "
                "both, or set both to null."
            )
        if self.controller is not None and self.controller == self.holding_controller:
            raise ValueError(
                f"driver.controller and driver.holding_controller are both {self.controller}. "
                "Name a controller that holds a position for the second."
            )


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """An arm, a surface, a path and a force. `load_scenario` makes one.

    Of `surface`, `path` and `force`, those that are not in `kind.needs` are None.
    """

    format: int = setting(Real(1, FORMAT, whole=True), FORMAT, "", "The version of this format.")
    robot: RobotSettings = section(RobotSettings, required=True)
    surface: task.SurfaceSettings = one_of(*task.KNOWN_SURFACES, task.Unknown)
    path: task.PathSettings = one_of(
        task.Line, task.Circle, task.Raster, task.Spline, task.Polyline
    )
    force: task.ForceSettings = section(task.ForceSettings, required=True)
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

    @property
    def kind(self) -> SystemKind:
        """The application's settings or, with none, the surface task."""
        on_surface = SurfaceTaskOnMovingBase if self.robot.base_moves else SurfaceTask
        return self.application or on_surface()

    @property
    def watches(self) -> str | None:
        """What is measured beyond the joints and the wrench: "base", "ball" or nothing."""
        return self.kind.watches

    def __post_init__(self) -> None:
        if self.force and self.limits.force and self.force.peak >= self.limits.force:
            raise ValueError(
                f"force.target ({self.force.peak:g} N) must be below limits.force "
                f"({self.limits.force:g} N). Lower the one or raise the other."
            )
        if self.robot.coordinates == "joints" and self.plant.engine == "mujoco":
            raise ValueError("robot.coordinates: joints needs plant.engine: pinocchio.")
        if isinstance(self.kind, SurfaceTaskOnMovingBase):
            if self.plant.engine == "mujoco":
                raise ValueError("robot.base_moves needs plant.engine: pinocchio.")
            if self.robot.coordinates == "joints":
                raise ValueError("robot.base_moves needs robot.coordinates: tool.")
        if self.path and self.path.speed >= self.limits.speed:
            raise ValueError(
                f"path.speed ({self.path.speed:g} m/s) must be below limits.speed "
                f"({self.limits.speed:g} m/s). Lower the one or raise the other."
            )
