"""Settings of the arm and of its force sensor, as the controller is told them."""

from dataclasses import dataclass
from pathlib import Path

from compliant_control.scenario.declare import REQUIRED, section, setting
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
)
from compliant_control.scenario.plant import ORIGIN, SIGN, WRENCH
from compliant_control.scenario.task import Point

PHASE = PerJoint(Real(-7, 7))


@dataclass(frozen=True, kw_only=True)
class RippleSettings:
    """The gearboxes' ripple at a motor angle θ, which is fed forward. `identify` measures it."""

    periods: Numbers = setting(PerJoint(Real(0, 2000)), 0.0, "", "N: periods in a joint's turn.")
    error: Numbers = setting(
        PerJoint(Real(0, 1e-3)), 0.0, "rad", "The link leads its motor by error · sin(N θ + phase)."
    )
    phase: Numbers = setting(PHASE, 0.0, "rad", "Of that transmission error.")
    torque: Numbers = setting(
        PerJoint(Real(0)), 0.0, "N·m", "The motor also loses torque · sin(N θ + torque_phase)."
    )
    torque_phase: Numbers = setting(PHASE, 0.0, "rad", "Of that torque.")


@dataclass(frozen=True, kw_only=True)
class RobotSettings:
    """The arm and its tool."""

    urdf: Path | None = setting(
        File(), None, "", "A URDF or xacro file. Without one, a node reads robot_description."
    )
    xacro_args: dict[str, str] | None = setting(ByName(Text()), None, "", "Arguments for xacro.")
    tool_frame: str = setting(Text(), REQUIRED, "", "The link at the tip of the tool.")
    tool_offset: Point = setting(POINT, ORIGIN, "m", "Moves the tool frame along its own axes.")
    tool_rpy: Point = setting(
        POINT, ORIGIN, "rad", "Then turns it, so that its +z points at the part: roll, pitch, yaw."
    )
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
    joint_friction: Numbers | None = setting(
        PerJoint(Real(0)), None, "N·m", "Coulomb friction with no load. Default: it is learnt."
    )
    load_friction: float = setting(
        Real(0, 0.5), 0.0, "", "Further friction, as a share of the torque that a joint carries."
    )
    viscous_friction: Numbers = setting(
        PerJoint(Real(0, 1e4)), 0.0, "N·m·s/rad", "Viscous friction, which is fed forward."
    )
    joint_stiffness: Numbers | None = setting(
        PerJoint(Real(10)), None, "N·m/rad", "Between motor and link. Default: no deflection."
    )
    encoder_side: str = setting(
        Choice("motor", "link"),
        "motor",
        "",
        "Where positions are measured. At the motor, deflection and ripple are added to them.",
    )
    ripple: RippleSettings = section(RippleSettings)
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
    delay: float = setting(Real(0, 0.1), 0.0, "s", "By which it lags the joint states.")
    tare: bool = setting(Flag(), True, "", "Zero it in free space, before each approach.")
    max_tare: float = setting(Real(0), 15.0, "N", "A larger force is contact, and is not tared.")
    bias: tuple[float, ...] = setting(WRENCH, (0.0,) * 6, "N, N·m", "What it reads with no load.")
    tool_mass: float = setting(Real(0, 1e3), 0.0, "kg", "The mass whose weight it reads.")
    tool_center: Point = setting(POINT, ORIGIN, "m", "The centre of that mass, in the tool frame.")
