"""Chooses between the two laws, and their gains: soft at first, and higher only on evidence."""

from compliant_control.control.arm_signals import ArmDemand, ArmEstimate, ArmMode, Reference
from compliant_control.control.gains import GEARED, RIGID, UNKNOWN, Gains
from compliant_control.control.phases import MOVE, PRESS, SLIDE
from compliant_control.control.signals import JointCommand, is_open_loop
from compliant_control.control.supervision.gain_schedule import Schedule, schedule
from compliant_control.control.supervision.gearing import Gearing, abandon, shake
from compliant_control.control.supervision.oscillation import (
    LEAST_GAIN,
    LONGEST_RINGING,
    RINGING_GAIN,
    Oscillation,
    count_swings,
    detect_ringing,
    is_oscillating,
)
from compliant_control.kernels import Array, Struct, inner, kernel, low_pass

BLEND = 10.0
"""1/s, at which the gains follow a change."""
LEAD_IN = 0.12
"""Seconds into the move at which the test of the gearing begins."""
FIRST_GAIN = 0.2
"""The share of ω from which the rigid law sets out, as it inherits the servo's position error."""
HANDOVER_GAIN = 0.85
"""The share of its gains with which the servo takes over from a rigid law that oscillates."""
RIGID_ENDURANCE = 0.8
"""Seconds for which an arm may swing at the rigid law's least gain. Less than ENDURANCE."""
DOUBTED_GAIN = 0.5
"""Below this gain, rotors that were only guessed are no longer counted on."""


class Adaptation(Struct):
    """The gains that are wanted, and the evidence for or against them."""

    goals: Gains
    gearing: Gearing
    oscillation: Oscillation
    schedule: Schedule
    lag: Array  # Room for the joints' velocity errors,
    signals: Array  # and for what the detector is given.


@kernel
def adapt(
    a: Adaptation,
    estimate: ArmEstimate,
    reference: Reference,
    demand: ArmDemand,
    command: JointCommand,
    mode: ArmMode,
) -> None:
    """Settle the law and the gains of this cycle."""
    pending = a.gearing.pending
    runs = a.oscillation.runs
    if pending:
        _test_gearing(a.gearing, estimate, reference, command, mode)
    mode.shaking = a.gearing.tone >= 0 or reference.shakes
    _watch_for_oscillation(a, estimate, reference, demand, command, mode)
    mode.news = a.gearing.pending != pending or a.oscillation.runs != runs
    mode.gearing = a.gearing.kind
    mode.calm = a.oscillation.calm
    rigid = mode.gearing == RIGID and estimate.wrench.vibration == 0
    mode.law_changed = rigid != mode.rigid
    mode.rigid = rigid
    # The torque of an arm that oscillates is not worth going on from.
    mode.blends = mode.law_changed and not is_oscillating(a.oscillation)
    gains = mode.gains
    if mode.law_changed and rigid:
        gains.motion *= FIRST_GAIN
    scale = a.oscillation.gain
    mode.backoff = 1 - scale
    part = low_pass(BLEND, estimate.clock.dt)
    gains.motion += part * (scale * a.goals.motion - gains.motion)
    gains.normal += part * (scale * a.goals.normal - gains.normal)
    gains.observer += part * (scale * a.goals.observer - gains.observer)
    if not rigid:
        geared = not a.schedule.guessed or (mode.gearing == GEARED and scale > DOUBTED_GAIN)
        schedule(a.schedule, estimate.dynamics, gains, scale, geared, mode.servo)


@kernel
def _test_gearing(
    gearing: Gearing,
    estimate: ArmEstimate,
    reference: Reference,
    command: JointCommand,
    mode: ArmMode,
) -> None:
    d = estimate.dynamics
    if mode.phase == MOVE and mode.elapsed > LEAD_IN and mode.is_clear and not reference.shakes:
        sent = command.total - (d.bias - estimate.slow_disturbance)
        shake(gearing, d, sent, estimate.explained - d.bias, estimate.clock.dt)
        if gearing.kind == RIGID and estimate.modelled_velocities:
            gearing.kind = UNKNOWN
    else:
        abandon(gearing)


@kernel
def _watch_for_oscillation(
    a: Adaptation,
    estimate: ArmEstimate,
    reference: Reference,
    demand: ArmDemand,
    command: JointCommand,
    mode: ArmMode,
) -> None:
    d = estimate.dynamics
    oscillation = a.oscillation
    dt = estimate.clock.dt
    watching = estimate.fresh and not is_open_loop(mode) and not mode.shaking
    pressing = watching and estimate.wrench.present and mode.phase in (PRESS, SLIDE)
    lag = a.lag
    signals = a.signals
    for i, v in enumerate(demand.velocity):
        lag[i] = v - d.v[i] + estimate.vibration[i] if watching else 0.0
    for i in range(len(lag)):
        if mode.rigid:
            signals[i] = (2 * mode.gains.motion + mode.gains.observer) * inner(d.mass[i], lag)
        else:
            signals[i] = a.schedule.nominal[i] * lag[i]
    signals[-1] = estimate.contact.force - reference.force if pressing else 0.0
    detect_ringing(oscillation, signals[-1] if mode.rigid else 0.0, reference.force_goal, dt)
    least = RINGING_GAIN if mode.rigid else LEAST_GAIN
    drained = command.feedback_share < 1
    swung = count_swings(oscillation, signals, reference.force_goal, least, drained, dt)
    # An arm that was measured to be rigid keeps its law for as long as lower gains may help.
    refuted = oscillation.endured > RIGID_ENDURANCE if a.gearing.tested else swung
    if mode.rigid and (refuted or oscillation.rung > LONGEST_RINGING):
        a.gearing.kind = UNKNOWN
        a.gearing.pending = not a.gearing.tested
        oscillation.gain = HANDOVER_GAIN
        oscillation.endured = 0.0
        oscillation.runs += not swung
