"""Settings of the simulated truth. The controller never reads them."""

from dataclasses import dataclass

from compliant_control.scenario.declare import one_of, section, setting
from compliant_control.scenario.hardware import (
    EncoderSettings,
    GearboxSettings,
    Numbers,
    PoweredToolSettings,
    ReliefSettings,
    ServoSettings,
    TrueSensorSettings,
)
from compliant_control.scenario.kinds import POINT, Choice, Flag, ListOf, Names, PerJoint, Real
from compliant_control.scenario.task import KNOWN_SURFACES, Point, SurfaceSettings, Waves

ORIGIN = (0.0, 0.0, 0.0)
SIGN = Choice("on_tool", "by_tool")
WRENCH = ListOf(Real(), "[fx, fy, fz, mx, my, mz]", 6, 6)


@dataclass(frozen=True, kw_only=True)
class SwellSettings:
    """How a base that moves sways about the root's origin, and how well that is measured."""

    translation: float = setting(Real(0, 1), 0.02, "m", "RMS, along each axis.")
    rotation: float = setting(Real(0, 0.3), 0.02, "rad", "RMS, about each axis.")
    lowest: float = setting(Real(0.01, 10), 0.1, "Hz", "The slowest wave.")
    highest: float = setting(Real(0.01, 10), 1.0, "Hz", "The fastest wave.")
    rise_time: float = setting(Real(0.1, 100), 2.0, "s", "From rest to the full swell.")
    rate: float | None = setting(
        Real(1, 10000), None, "Hz", "Measurements a second, in whole cycles. Default: control.rate."
    )
    position_noise: float = setting(Real(0, 1), 2e-5, "m", "Standard deviation on each axis.")
    orientation_noise: float = setting(Real(0, 1), 2e-5, "rad", "Likewise.")
    velocity_noise: float = setting(Real(0, 1), 5e-4, "m/s", "Likewise.")
    gyro_noise: float = setting(Real(0, 1), 5e-4, "rad/s", "Likewise, on the angular velocity.")
    accelerometer_noise: float = setting(Real(0, 10), 0.01, "m/s²", "On the specific force.")

    def __post_init__(self) -> None:
        if self.lowest > self.highest:
            raise ValueError("plant.swell.lowest must not be above plant.swell.highest.")


@dataclass(frozen=True, kw_only=True)
class PlantSettings:
    """The simulated arm, surface and sensor, which may differ from what the controller is told."""

    engine: str = setting(Choice("pinocchio", "mujoco"), "pinocchio", "", "The physics engine.")
    arm: str = setting(
        Choice("rigid", "franka", "ur", "iiwa"),
        "rigid",
        "",
        "A class of arm, with its gearboxes, encoders, sensor and delay. See plant.md.",
    )
    start: tuple[float, ...] | None = setting(
        ListOf(Real(), "a list with a number for each joint"),
        None,
        "rad or m",
        "The first joint positions. Default: 3 cm above and 10 cm beside the start of the path.",
    )
    contact: str = setting(
        Choice("spring", "rigid", "perturbed"),
        "spring",
        "",
        "A damped spring; a constraint Φ = 0; or the spring plus a force with ε ḟ = −Φ.",
    )
    epsilon: float = setting(Real(1e-9, 1), 1e-5, "m·s/N", "ε, of the perturbed contact.")
    stiffness: float = setting(Real(0, 1e7), 1e5, "N/m", "Contact stiffness.")
    damping: float | None = setting(
        Real(0, 1e5), None, "N·s/m", "Contact damping. Default: a damping ratio of 0.1 on 5 kg."
    )
    friction: float = setting(Real(0, 2), 0.3, "", "Coulomb friction between tool and surface.")
    mass_scale: float = setting(Real(0.1, 10), 1.0, "", "True masses and inertias over the URDF's.")
    link_scales: Numbers = setting(
        PerJoint(Real(0.1, 10)), 1.0, "", "A further factor on the link that each joint carries."
    )
    rotor_inertia: Numbers | None = setting(
        PerJoint(Real(0)),
        None,
        "kg·m²",
        "The true one. Default: the class's, or robot.rotor_inertia.",
    )
    joint_offsets: float | tuple[float, ...] | None = setting(
        PerJoint(Real(-7, 7)), None, "rad or m", "The true ones. Default: robot.joint_offsets."
    )
    joint_friction: float | tuple[float, ...] = setting(
        PerJoint(Real(0)), 0.0, "N·m or N", "Coulomb friction in the joints."
    )
    delay: float | None = setting(
        Real(0, 0.1),
        None,
        "s",
        "From a measurement to its torque, in whole cycles. Default: the class's, or one.",
    )
    force_noise: float | None = setting(
        Real(0, 100),
        None,
        "N",
        "Standard deviation on each force axis. Default: the class's, or 0.",
    )
    velocity_noise: float | None = setting(
        Real(0, 1), None, "rad/s", "Standard deviation on velocities. Default: the class's, or 0."
    )
    surface: SurfaceSettings | None = one_of(*KNOWN_SURFACES, Waves, default=None)
    surface_offset: Point = setting(POINT, ORIGIN, "m", "How far the true surface is shifted.")
    surface_rpy: Point = setting(
        POINT, ORIGIN, "rad", "How far it is turned about its centre: roll, pitch, yaw."
    )
    sensor_sign: str | None = setting(SIGN, None, "", "The true sign. Default: sensor.sign.")
    sensor_position: Point | None = setting(
        POINT, None, "m", "The sensor's true origin, in the tool frame. Default: as described."
    )
    sensor_rpy: Point | None = setting(
        POINT, None, "rad", "Its true axes, in the tool frame. Default: as described."
    )
    sensor_bias: tuple[float, ...] | None = setting(
        WRENCH, None, "N, N·m", "What it truly reads with no load. Default: sensor.bias."
    )
    sensor_blind_below: float = setting(
        Real(0), 0.0, "", "It reads zero while the Jacobian's least singular value is below this."
    )
    tool_mass: float | None = setting(
        Real(0, 1e3), None, "kg", "The mass whose weight it truly reads. Default: sensor.tool_mass."
    )
    tool_center: Point | None = setting(
        POINT, None, "m", "The true centre of that mass. Default: sensor.tool_center."
    )
    adds_gravity: bool | None = setting(
        Flag(), None, "", "The driver truly adds gravity. Default: driver.adds_gravity."
    )
    wraps_positions: bool = setting(Flag(), False, "", "Reported angles wrap at ±2π.")
    state_joints: tuple[str, ...] | None = setting(
        Names(), None, "", "The joints that plant_node reports, in order. Others may be among them."
    )
    best_effort: bool = setting(Flag(), False, "", "plant_node publishes best-effort.")
    seed: int = setting(Real(0, whole=True), 0, "", "Seed of the noise and the swell.")
    gearbox: GearboxSettings = section(GearboxSettings)
    encoders: EncoderSettings = section(EncoderSettings)
    servo: ServoSettings = section(ServoSettings)
    sensor: TrueSensorSettings = section(TrueSensorSettings)
    tool: PoweredToolSettings = section(PoweredToolSettings)
    relief: ReliefSettings = section(ReliefSettings)
    swell: SwellSettings = section(SwellSettings)

    def __post_init__(self) -> None:
        elastic = self.arm != "rigid" or self.gearbox.stiffness is not None
        if not elastic and self.gearbox != GearboxSettings():
            raise ValueError(
                "plant.gearbox has no effect on a rigid arm. Give plant.gearbox.stiffness too, or "
                "choose a plant.arm."
            )
        if self.contact == "spring" and self.stiffness < 10:
            raise ValueError(
                "plant.stiffness must be 10 N/m at least, unless the contact is perturbed."
            )
        if self.contact != "spring" and self.engine == "mujoco":
            raise ValueError(f"plant.contact: {self.contact} needs plant.engine: pinocchio.")
