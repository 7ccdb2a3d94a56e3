"""When r may learn, what of it is kept, and what it forgets."""

import numpy as np

from compliant_control.control.arm_signals import (
    ArmDemand,
    ArmEstimate,
    ArmMode,
    Reference,
    bearable,
    has_settled,
    observer_bandwidth,
)
from compliant_control.control.estimation.following import (
    Following,
    make_following,
    start_counting,
    watch,
)
from compliant_control.control.estimation.gearbox import Gearbox, make_gearbox
from compliant_control.control.estimation.joint_friction import (
    JointFriction,
    learn_friction,
    make_joint_friction,
)
from compliant_control.control.estimation.momentum_observer import (
    Observer,
    follow_gravity,
    make_observer,
    observe,
    trust,
)
from compliant_control.control.estimation.weighing import (
    Weighing,
    is_weighing,
    make_weighing,
    weigh,
    weigh_again,
)
from compliant_control.control.estimation.weight_error import (
    WeightError,
    adopt,
    consider,
    drop_friction,
    make_weight_error,
)
from compliant_control.control.faults import GRAVITY_MISMATCH, NOT_FOLLOWING
from compliant_control.control.gains import REJECTION, driver_delay
from compliant_control.control.phases import APPROACH, FAULT, HOLD, MOVE, PRESS, SLIDE, near_surface
from compliant_control.control.signals import JointCommand, enters, is_open_loop
from compliant_control.kernels import (
    ZERO,
    Matrix,
    Struct,
    assign,
    clip,
    kernel,
    low_pass,
    times,
    within,
)
from compliant_control.model.arm import Arm
from compliant_control.model.dynamics import joint_torque
from compliant_control.scenario import Scenario
from compliant_control.sensing.joints import Joints
from compliant_control.sensing.screening import BRIDGE
from compliant_control.sensing.wrench import Sensor

FREE_BASELINE = 20.0
"""1/s, at which the observer's baseline follows r while the tool is surely free."""
MOVING_BASELINE = 2.0
"""1/s, likewise on the way to the start, where a collision must still stand out."""
SLIDING_BASELINE = 0.5
"""1/s, likewise in contact, as long as the sensor shows that it works."""
FREE = 0.7
"""The share of the clearance above which the tool is surely free."""
MOST_AT_REST = 0.08
"""The share of a torque limit by which r may leave r₀, while the arm holds."""
RESTED = 0.5
"""Seconds of standing, by which a torque that the arm ignores has been withdrawn."""
MOVING = 0.05
"""Seconds within which an arm that moves has left its place."""


class Disturbance(Struct):
    """The observer, and all that is drawn from it. It only reads `joints` and `sensor`."""

    joints: Joints
    sensor: Sensor
    observer: Observer
    weighing: Weighing
    weight: WeightError
    following: Following
    friction: JointFriction
    gearbox: Gearbox
    withdrawn: Matrix  # From r and from r̄, by the withdrawal that is under way.
    clearance: float


def make_disturbance(scenario: Scenario, arm: Arm, joints: Joints, sensor: Sensor) -> Disturbance:
    """Nothing is known yet."""
    n = arm.size
    delay = round(driver_delay(scenario) * scenario.control.rate)
    return Disturbance(
        joints=joints,
        sensor=sensor,
        observer=make_observer(arm.torque_limit, delay),
        weighing=make_weighing(n),
        weight=make_weight_error(n),
        following=make_following(n),
        friction=make_joint_friction(scenario, arm),
        gearbox=make_gearbox(scenario, arm),
        withdrawn=np.zeros((2, n)),
        clearance=scenario.control.clearance,
    )


@kernel
def keep_what_is_sure(
    e: Disturbance, mode: ArmMode, reference: Reference, demand: ArmDemand, estimate: ArmEstimate
) -> None:
    """Bring r₀ and the baseline up to date, once the contact is known."""
    watch(e.following, e.joints, demand.velocity, estimate)
    _weigh(e, mode, estimate)
    bandwidth = _baseline_bandwidth(e, mode, reference, estimate)
    trust(e.observer, estimate.gravity, bandwidth, estimate.clock.dt)


@kernel
def observe_disturbance(
    e: Disturbance, mode: ArmMode, command: JointCommand, estimate: ArmEstimate
) -> None:
    """r, and what is learnt from it: the error of the weight, and the joints' friction."""
    d = estimate.dynamics
    observer = e.observer
    dt = estimate.clock.dt
    # Away from the surface no law relies on the sensor, so a broken one cannot move the arm.
    trusted = near_surface(mode.phase) or mode.standing_by
    force, moment = (e.sensor.raw_force, e.sensor.raw_moment) if trusted else (ZERO, ZERO)
    observer.primed = observer.primed and estimate.fresh
    k_o = _observer_bandwidth(mode, estimate)
    observe(observer, d, joint_torque(d, force, moment), k_o, dt)
    if observer.primed and k_o > 0:
        weigh(e.weighing, observer.missed, estimate.slow_disturbance, dt)
    estimate.weighing = is_weighing(e.weighing)
    observer.primed = estimate.fresh
    needed = times(d.mass, e.joints.expected_acceleration)
    for i, h in enumerate(d.bias):
        needed[i] += h
    sure = estimate.fresh and (e.sensor.present or mode.phase == MOVE) and not mode.shaking
    idle = mode.phase in (HOLD, FAULT) and not mode.standing_by  # Something else moves it then.
    k_f = k_o if sure and not idle else 0.0
    learn_friction(e.friction, d, needed, command.friction, observer.disturbance, k_f, dt)


@kernel
def _weigh(e: Disturbance, mode: ArmMode, estimate: ArmEstimate) -> None:
    """Bring r₀ up to date."""
    weight = e.weight
    observer = e.observer
    follow_gravity(observer, estimate.gravity, weight.trusted)
    informs = estimate.informed or not is_open_loop(mode)
    free = mode.phase == MOVE or (mode.standing_by and estimate.contact.gap > FREE * e.clearance)
    moves = informs and free and estimate.fresh and estimate.answer.standing < MOVING
    # Behind gearboxes, r̄ leaves out what the friction of a joint that stands happens to hold.
    recent = observer.baseline if mode.rigid else estimate.slow_disturbance
    consider(weight, recent, estimate.gravity, moves, estimate.clock.dt)
    if mode.phase == APPROACH and estimate.contact.gap > FREE * e.clearance:
        assign(weight.candidate, recent)
    rests = mode.phase == HOLD and estimate.answer.standing > RESTED and has_settled(mode)
    found_anew = mode.fault == GRAVITY_MISMATCH and not has_settled(mode)
    if (rests or found_anew) and not (weight.proven or mode.withdrawal > 0):
        adopt(weight, observer.disturbance, estimate.gravity, False)
    if not mode.rigid:
        drop_friction(weight, estimate.dynamics, e.friction.limit)
    weight.proven = estimate.weight_is_proven = weight.proven and informs
    if weight.proven and mode.phase in (HOLD, FAULT) and not mode.standing_by:
        for i, r_0 in enumerate(weight.trusted):  # More than that is a push, and will not last.
            most = MOST_AT_REST * e.friction.limit[i]
            observer.disturbance[i] = clip(observer.disturbance[i], r_0 - most, r_0 + most)


@kernel
def revise_disturbance(e: Disturbance, mode: ArmMode, estimate: ArmEstimate) -> None:
    """Heed what the mode says of r and r̄."""
    observer = e.observer
    slow = estimate.slow_disturbance
    if mode.rigid:  # The servo stays ready. If the rigid law oscillates, r itself is no use.
        for i, r in enumerate(observer.disturbance):
            slow[i] += low_pass(REJECTION, estimate.clock.dt) * (r - slow[i])
    if mode.recovers:
        for memory in (observer.disturbance, observer.baseline, e.weight.trusted, estimate.v):
            if not within(memory, 1e12):
                assign(memory, np.zeros(len(memory)))
        observer.primed = False
    if mode.distrusts:
        assign(observer.baseline, e.weight.trusted)
    blind = estimate.lost > BRIDGE and not estimate.fresh and estimate.weight_is_proven
    if mode.forgets or blind:
        assign(observer.disturbance, observer.baseline)
    if mode.forgets or mode.recovers or blind:
        assign(slow, observer.disturbance)
    if mode.reweighs:
        weigh_again(e.weighing, slow)
        e.weight.proven = estimate.weight_is_proven = False
    if enters(mode, MOVE) and not e.weight.proven:
        adopt(e.weight, observer.disturbance, estimate.gravity, False)
    if mode.restores:
        assign(observer.disturbance, observer.disturbance + e.withdrawn[0])
        assign(slow, slow + e.withdrawn[1])
    if mode.withdrawal == 0:
        e.withdrawn.fill(0.0)
    else:
        for i, r_0 in enumerate(e.weight.trusted):
            for k, memory in enumerate((observer.disturbance, slow)):
                taken = mode.withdrawal * (memory[i] - r_0)
                memory[i] -= taken
                e.withdrawn[k, i] += taken
    if mode.entered or mode.withdrawal > 0:
        start_counting(e.following, observer.disturbance)
    if enters(mode, PRESS) and (estimate.informed or not mode.shadow):
        adopt(e.weight, e.weight.candidate, estimate.gravity, True)
    if enters(mode, MOVE) or enters(mode, APPROACH):
        assign(observer.baseline, observer.disturbance)


@kernel
def _observer_bandwidth(mode: ArmMode, estimate: ArmEstimate) -> float:
    """Zero while a fault unloads the tool, and once the arm rests: it must not fight a touch."""
    if is_open_loop(mode) and not estimate.informed:
        return 0.0
    if mode.phase == MOVE or near_surface(mode.phase) or mode.standing_by:
        return observer_bandwidth(mode)
    unloading = mode.elapsed < mode.duration and mode.fault != GRAVITY_MISMATCH
    answer = estimate.answer
    ignored = answer.standing > MOVING and (answer.strained or mode.fault == NOT_FOLLOWING)
    if unloading or ignored or has_settled(mode):
        return 0.0
    return bearable(estimate, observer_bandwidth(mode))


@kernel
def _baseline_bandwidth(
    e: Disturbance, mode: ArmMode, reference: Reference, estimate: ArmEstimate
) -> float:
    """The baseline follows r where the tool is free, or where the sensor shows that it works."""
    free = estimate.contact.gap > FREE * e.clearance
    if mode.standing_by:
        return FREE_BASELINE if e.sensor.present or free else 0.0
    if mode.phase == MOVE:
        return MOVING_BASELINE
    if (mode.phase == HOLD and not e.weight.proven) or (mode.phase == APPROACH and free):
        return FREE_BASELINE
    touching = mode.phase == SLIDE and estimate.contact.force > reference.touch_force
    return SLIDING_BASELINE if touching and e.sensor.present and e.sensor.unchanged < 0.05 else 0.0
