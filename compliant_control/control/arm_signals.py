"""The signals of an arm on a surface. Vectors are in the root frame, or the world's if that moves.

n is the surface's outward normal, f the force with which the tool presses, and r the torque that
the model misses, by the momentum observer.
"""

from compliant_control.control.gains import Gains, ServoGains
from compliant_control.control.phases import APPROACH, RETRACT
from compliant_control.control.signals import Demand, Estimate, Mode
from compliant_control.control.task_space import TaskSpace
from compliant_control.kernels import ZERO, Array, Struct, Vec, kernel
from compliant_control.model.base import Base
from compliant_control.model.dynamics import Dynamics

STIFFEST = 1e6
"""N/m. What a surface is taken for until it shows otherwise."""
SETTLE = 10.0
"""Time constants of the observer for which it learns, once the arm holds."""
SERVO_OBSERVER = 30.0
"""1/s, of r beside the servo. The monitors and the friction's estimate need it quick."""
SLOW_GAIN = 0.2
"""The most that a bandwidth times the interval may be, if states come slowly."""
LIFT_SPEED = 0.04
"""m/s that a long lift peaks at, roughly."""


class Wrench(Struct):
    """What the surface exerts on the tool, about the tool's origin, tared and without vibration."""

    present: bool  # There is a sensor. Without one, all of this is zero.
    force: Vec = ZERO  # Low-passed.
    moment: Vec = ZERO
    raw_force: Vec = ZERO
    load: float = 0.0  # The size of the force's recent mean, untared.
    unchanged: float = 0.0  # Seconds for which the reading has been the same to the last bit.
    vibration: float = 0.0  # Hz of a powered tool, or 0.
    error: float = 0.0  # By which the joints feel more along n than this, over the last moments.
    side_error: Vec = ZERO  # The same along the surface.
    blur: float = 0.0  # How much of `error` the model may explain.
    lag: float = 0.0  # Seconds by which it is clearly behind the joints, or 0.
    noise: float = 0.0  # Of `force` in free space.


class Answer(Struct):
    """Whether the arm follows its commands."""

    stiction: Array  # The most torque that a joint may take without moving.
    standing: float = 0.0  # Seconds for which no joint has moved.
    lagging: float = 0.0  # Seconds for which it has moved far more slowly than it is asked to.
    strained: bool = False  # A joint stands against more than its stiction.
    stuck_joint: int = -1  # One that does so, and has been asked to move; negative if none.


class Contact(Struct):
    """How the tool stands to the surface."""

    gap: float = 0.0  # From the tool's tip out to the described surface; negative inside.
    height: float = 0.0  # By which the tool has risen along n, from anywhere.
    normal: Vec = ZERO  # n, as estimated.
    described_normal: Vec = ZERO
    inverse_mass: float = 0.0  # Aₙ: the tool's acceleration along n under a unit force.
    sliding_inverse_mass: float = 0.0  # Aₛ: the same, under f and the friction that comes with it.
    force: float = 0.0  # f: measured and filtered, or estimated where there is no sensor.
    force_rate: float = 0.0
    raw_force: float = 0.0  # f of the newest reading.
    slow_force: float = 0.0  # That low-passed, under the law for geared arms.
    residual_force: Vec = ZERO  # The force on the tool that the joints see and the sensor does not.
    compliance: float = 1 / STIFFEST  # m/N, of the surface.
    friction: float = 0.0  # μ
    age: float = 0.0  # Seconds of pressing since the touchdown.
    correction: float = 0.0  # That of the last demand.
    cancelling: float = 0.0  # What was added besides, against the gearboxes' ripple.
    dithers: bool = False  # The compliance is being measured,
    dither: float = 0.0  # by this rate of the height.


class ArmEstimate(Estimate):
    """The arm's dynamics, the wrench, the contact and the disturbance."""

    dynamics: Dynamics
    space: TaskSpace
    wrench: Wrench
    contact: Contact
    answer: Answer
    lift: Array  # J⁺n: the joint motion that raises the tool by a metre.
    trailing: Vec = ZERO  # Where a driver's lag should leave the tool, less the reference.
    jumped: bool = False  # The reading was good, but the arm is not where it was.
    lacks_velocities: bool = False  # Readings without them have just become the rule.
    modelled_velocities: bool = False  # They only echo the model, as the encoders are coarse.
    vibration: Array  # The part of v that a powered tool shakes the joints by.
    calm_v: Array  # v, less that and less what a moving base asks.
    slow_v: Array  # v, filtered as r is.
    friction_change: Array  # Of `friction`, in this cycle.
    gearbox_loss: Array  # What the gearboxes will take of the next torque, besides `friction`.

    disturbance: Array  # r
    slow_disturbance: Array  # r̄, which the servo goes on from.
    trusted_disturbance: Array  # r₀: the part of r that is surely an error of the weight.
    weight_is_proven: bool = False  # r₀ comes from an arm that moved as it was told.
    explained: Array  # M v̇ + h − JᵀW over the last cycle.
    weighing: bool = False  # r̄ is being found from the first moments' momentum.
    weight_error: Array  # What that has found.

    base: Base
    base_age: float = 0.0  # Seconds since the base's odometry or IMU, whichever is older.
    base_jumped: bool = False  # Its pose has just been found, or found again.
    base_shift: Array  # By which `steady_q` has jumped with it.
    base_travel: float = 0.0  # The farthest that the base has carried the tool's place.


class ArmMode(Mode):
    """The gains, the plan of the phase, and cues that hold for one cycle."""

    gearing: int  # An index of GEARINGS.
    rigid: bool  # The law in use is the one for a rigid arm.
    lag: float = 0.0  # Seconds from a commanded position to its effect; 0 under torque commands.
    gains: Gains
    servo: ServoGains
    backoff: float = 0.0  # The share by which an oscillation has lowered the gains.
    calm: float = 1e9  # Seconds since the arm last swung.
    shaking: bool = False  # The test of the gearing is under way.
    excitation: Array  # The torque that it adds.

    duration: float = 1.0  # Seconds into the phase at which its joint trajectory ends.
    retreat: Vec = ZERO  # By which the tool moves, as the arm comes to rest.
    is_clear: bool = False  # The tool has been seen in free space, so a force is a collision.
    rehearsal: float = 0.0  # Seconds of rehearsal that this approach begins with.
    halting: bool = False  # The slide is to stop before the end.
    pace: float = 1.0  # The share of the path's speed that the joints' limits leave.
    searching: bool = False  # The slide waits, while the tool seeks the surface that it has lost.
    ignored: bool = False  # The arm rests, and has not answered a large torque.
    doubt: int = 0  # The fault that would name what seems wrong with the sensor, in this task.
    doubt_value: float = 0.0
    lifted_at: float = -1.0  # When, in `retract`, the tool began to lift; negative before.
    lift: float = 0.0  # By how far.

    law_changed: bool = False
    tares: bool = False  # The sensor's recent mean is its bias.
    unsteady: bool = False  # What the sensor has read so far is no good for a tare.
    forgets: bool = False  # What r has learnt lately came from a fault.
    distrusts: bool = False  # So did what it learnt before that, back to r₀.
    restores: bool = False  # The arm needs what has just been withdrawn from r.
    reweighs: bool = False  # The arm's weight is wrong.
    recovers: bool = False  # The torque was no number: whatever may hold a NaN is to be wiped.


class Reference(Struct):
    """What the arm should do: in task space near the surface, and in joint space away from it."""

    position: Vec = ZERO  # x*
    velocity: Vec = ZERO
    acceleration: Vec = ZERO
    axis: Vec = ZERO  # z*, the direction of the tool's +z.
    heading: Vec = ZERO  # That of its +x; zero where it is free.
    angular_velocity: Vec = ZERO
    angular_acceleration: Vec = ZERO
    foot: Vec = ZERO  # x*, as it would be on the described surface,
    normal: Vec = ZERO  # and that surface's normal there.
    leans: bool = True  # z* follows the normal, where that is felt to differ.
    lies_flat: bool = False  # z* is to turn until the pad bears where it should:
    balance: Vec = ZERO  # at this offset from its middle.
    posture: Array  # What the null space is held near.
    speed: float = 0.0  # Along the path.
    progress: float = 0.0  # The share of it that is done.
    job_progress: float = 0.0  # The same of the whole job.
    stroke: int = 0  # The path's place in the job.
    at_end: bool = False
    slow: bool = False  # Along the path, enough so to count as stopped.

    feeler: Vec = ZERO  # From x* along the described surface, to above the contact,
    extent: float = 0.0  # and how far above.
    force: float = 0.0  # f*
    force_rate: float = 0.0
    force_before: float = 0.0  # f* before this cycle moved it on.
    force_goal: float = 0.0  # What f* closes on.
    touch_force: float = 0.0  # A larger f counts as contact.
    touchdown_speed: float = 0.0
    flying_speed: float = 0.0  # Away from the surface, while the tool closes in or lifts off.

    q: Array  # q*
    v: Array
    a: Array
    excitation: Array  # A torque that an experiment adds.
    shakes: bool = False  # An experiment shakes the arm, which is no oscillation.
    learnt: float = 0.0  # What earlier passes add to `ArmDemand.correction` here.


class ArmDemand(Demand):
    """The motion that the torques are meant to bring about."""

    velocity: Array  # Of the joints, without the force loop's quick corrections.
    acceleration: Array
    rejected: Array  # r̄, as the law has used it.
    correction: float = 0.0  # What feedback of the force adds, inward: N, or m with positions.


class JointLimits(Struct):
    """Of each joint. They are constant, and any stage may hold them."""

    lower: Array
    upper: Array
    speed: Array
    torque: Array


@kernel
def is_flying(mode: ArmMode) -> bool:
    """Whether the tool closes in or lifts off, at a set speed."""
    return mode.phase == APPROACH or (mode.phase == RETRACT and mode.lifted_at >= 0)


@kernel
def lift_time(lift: float) -> float:
    """Seconds in which the tool lifts by that many metres."""
    return 0.3 + lift / LIFT_SPEED / 2


@kernel
def observer_bandwidth(mode: ArmMode) -> float:
    """kₒ. The servo takes r through a low-pass of its own, so there r need not be slow."""
    return mode.gains.observer if mode.rigid else SERVO_OBSERVER * mode.servo.pace


@kernel
def has_settled(mode: ArmMode) -> bool:
    """Whether a holding arm has finished its trajectory, and its observer has caught up."""
    return min(mode.elapsed - mode.duration, mode.calm) > SETTLE / observer_bandwidth(mode)


@kernel
def bearable(estimate: Estimate, bandwidth: float) -> float:
    """A bandwidth, lowered if states come too slowly for it."""
    clock = estimate.clock
    return min(bandwidth, SLOW_GAIN / clock.interval) if clock.slow_run > 1 else bandwidth
