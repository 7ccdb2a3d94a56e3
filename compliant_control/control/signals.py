"""What the stages of every pipeline pass on. Each signal is written by one stage alone.

Units are SI; a torque is a force for a prismatic joint. Joints are in chain order, root to tool,
unless a field says otherwise. arm_signals.py adds what an arm on a surface needs.
"""

from typing import Any

import numpy as np

from compliant_control.control.phases import APPROACH, HOLD, IDENTIFY, MOVE, PRESS, SLIDE
from compliant_control.kernels import Array, Indices, Struct, kernel
from compliant_control.scenario import Scenario
from compliant_control.sensing.clock import Clock

MOTION = (
    *("x", "y", "z", "qx", "qy", "qz", "qw"),
    *("vx", "vy", "vz", "wx", "wy", "wz", "ax", "ay", "az"),
)
"""Of a base or a ball: its pose, then in its own axes its twist and its specific force."""


class Measurement(Struct):
    """What the driver reports, in the order of `joint_names`. NaN where it is missing."""

    time: Array  # One number.
    positions: Array
    velocities: Array
    wrench: Array  # Force then moment, as the sensor reports them.
    motion: Array  # Of a moving base or a ball: see MOTION.
    applied: Array  # The command that the driver really has, if that is another controller's.
    informed: bool = False  # `applied` is known.


class Requests(Struct):
    """What the operator has asked for. The supervisor takes each up, and clears it."""

    start: bool = False
    identify: bool = False  # The start is that of an identification, and not of the task.
    stop: bool = False
    trip: int = 0  # A fault to latch.
    resume: bool = False  # Clear the fault.


class Estimate(Struct):
    """The state of the joints, which is always finite."""

    clock: Clock
    order: Indices  # The place in the chain of each of `joint_names`.
    q: Array
    v: Array
    gravity: Array  # The torque that holds the weight.
    friction: Array  # The size of each joint's Coulomb friction.
    applied: Array  # As in Measurement.
    informed: bool = False
    known: bool = False  # There has been a good reading.
    fresh: bool = False  # This one was good, and follows on from the last.
    blind: float = 0.0  # Seconds for which a sensor has given no number.
    lost: float = 0.0  # Seconds for which the joint states have been missing, frozen or false.
    flaw: int = 0  # The fault that would name what is wrong with them, if they are numbers.
    flawed_joint: int = 0
    command_period: float = 0.0  # Seconds for which the command is taken to act.


class Mode(Struct):
    """What is to be done in this cycle. A stage resets its own state as the mode changes."""

    shadow: bool  # The arm does not follow the commands. Faults are noted, and do not latch.
    standing_by: bool = False  # Another controller has the arm, and this one is ready to take it.
    phase: int = HOLD
    identifying: bool = False  # The move follows an experiment, and ends in `hold`.
    continues: bool = False  # Another stroke follows this one.
    between: bool = False  # The arm holds for a moment, while the way to that is planned.
    previous: int = HOLD  # The phase of the last cycle.
    entered: bool = False  # The phase has begun, or begun again, in this cycle.
    elapsed: float = 0.0  # Seconds since then.
    fault: int = 0  # The index in FAULTS of the one that has latched.
    fault_value: float = 0.0  # The measurement that showed it.
    later_fault: int = 0  # The last other one that has shown since.
    later_value: float = 0.0
    withdrawal: float = 0.0  # The share of all but the weight that the command gives up now.
    blends: bool = False  # The torque may step in this cycle, and the output is to fade that in.
    waits: bool = False  # There is no state to act on yet, so no reference and no demand.
    at_rest: bool = False
    completed: bool = False
    news: bool = False  # The user is to be told something.


class Demand(Struct):
    """What the law asks of the joints. Torques include gravity, and no friction."""

    force_torque: Array  # τ_force
    motion_torque: Array  # τ_motion
    sliding: Array  # The velocities whose friction is to be fed forward.
    sticks: bool = False  # A joint that stops keeps its friction, as a gearbox does.


class JointCommand(Struct):
    """What goes to the driver."""

    sent: Array  # Torques or positions, finite and within limits, in the order of `joint_names`.
    total: Array  # What the motors then apply.
    added: Array  # The part that is not sent: the driver's gravity, less the gearboxes' loss.
    friction: Array  # The part that is friction feed-forward.
    friction_direction: Array  # That over the friction's size, −1 to 1, where joints stick.
    started: bool = False  # There has been a command.
    feedback_share: float = 1.0  # What the envelope leaves of the feedback, as its energy runs out.
    saturated_joint: int = -1  # One that is at its limit; negative if none is.


def zeros(size: int, *names: str) -> dict[str, Any]:
    """A new array for each of a struct's fields."""
    return {name: np.zeros(size) for name in names}


def make_measurement(scenario: Scenario, joints: int) -> Measurement:
    """Room for the measurements of so many joints."""
    motion = np.full(len(MOTION), np.nan if scenario.watches else 0.0)
    arrays = zeros(joints, "positions", "velocities", "applied")
    return Measurement(time=np.zeros(1), wrench=np.zeros(6), motion=motion, **arrays)


def make_command(joints: int) -> JointCommand:
    """No command yet."""
    return JointCommand(**zeros(joints, "sent", "total", "added", "friction", "friction_direction"))


def make_clock(scenario: Scenario) -> Clock:
    """One that has seen no stamp."""
    period = 1 / scenario.control.rate
    return Clock(period=period, timeout=max(scenario.limits.timeout, 3 * period))


def powered_in(phase: int, scenario: Scenario) -> bool:
    """Whether the tool is switched on in a phase."""
    return (APPROACH if scenario.tool_shape.starts == "approach" else PRESS) <= phase <= SLIDE


@kernel
def is_open_loop(mode: Mode) -> bool:
    """Whether the arm follows some other controller, or none."""
    return mode.shadow or mode.standing_by


@kernel
def shown_phase(mode: Mode) -> int:
    """The phase, as the user is told it."""
    if mode.between and mode.phase == HOLD:
        return MOVE
    return IDENTIFY if mode.identifying and mode.phase == MOVE else mode.phase


@kernel
def enters(mode: Mode, phase: int) -> bool:
    """Whether that phase begins in this cycle."""
    return mode.entered and mode.phase == phase
