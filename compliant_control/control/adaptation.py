"""Chooses between the two laws, and their gains: soft at first, and higher only on evidence."""

import numpy as np

from compliant_control.control.gains import blend
from compliant_control.control.geared_law import let_go
from compliant_control.control.gearing import GEARED, RIGID, UNKNOWN, abandon, shake
from compliant_control.control.oscillation import (
    LEAST_GAIN,
    LONGEST_RINGING,
    RINGING_GAIN,
    count_swings,
    hear_ringing,
    is_oscillating,
)
from compliant_control.control.phases import MOVE, PRESS, SLIDE
from compliant_control.control.servo import schedule, stand_in
from compliant_control.control.shadow import is_open_loop
from compliant_control.control.state import Core
from compliant_control.kernels import assign, inner, kernel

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


@kernel
def adapt(core: Core) -> None:
    """Settle the law and the gains of this cycle."""
    pending = core.gearing.pending
    runs = core.oscillation.runs
    _test_gearing(core)
    _watch_for_oscillation(core)
    core.news = core.gearing.pending != pending or core.oscillation.runs != runs
    kind = core.gearing.kind
    rigid = kind == RIGID and not core.sensor.vibration.present
    if rigid != core.rigid:
        _switch(core, rigid)
    backoff = core.oscillation.gain
    blend(core.gains, core.gain_goals, backoff, core.clock.dt)
    if rigid:
        stand_in(core.servo, core.observer.disturbance, core.clock.dt)
    else:
        geared = not core.servo.guessed or (kind == GEARED and backoff > DOUBTED_GAIN)
        schedule(core.servo, core.dynamics, core.gains, backoff, geared)
    if kind == GEARED:
        assign(core.dynamics.rotor_inertia, core.servo.rotor)


@kernel
def _switch(core: Core, rigid: bool) -> None:
    """Change the law. The torque of an arm that oscillates is not worth going on from."""
    core.rigid = rigid
    core.output.switching = not is_oscillating(core.oscillation)
    let_go(core.leaning)
    if rigid:
        core.gains.motion *= FIRST_GAIN


@kernel
def _test_gearing(core: Core) -> None:
    gearing = core.gearing
    p = core.progress
    if not gearing.pending:
        return
    if p.phase == MOVE and p.elapsed > LEAD_IN and p.is_clear:
        slow = core.dynamics.bias - core.servo.disturbance
        sent = core.output.total - slow
        answer = core.observer.explained - core.dynamics.bias
        shake(gearing, core.dynamics, sent, answer, core.clock.dt)
        if gearing.kind == RIGID and core.joints.resolution.tracked:
            gearing.kind = UNKNOWN  # Such velocities only echo the model.
    else:
        abandon(gearing)


@kernel
def _watch_for_oscillation(core: Core) -> None:
    d = core.dynamics
    oscillation = core.oscillation
    dt = core.clock.dt
    shiver = core.sensor.vibration.shiver
    goal = core.force_loop.goal
    watching = core.joints.fresh and not is_open_loop(core.shadow) and core.gearing.tone < 0
    pressing = watching and core.sensor.present and core.progress.phase in (PRESS, SLIDE)
    lag = core.wanted_velocity - d.v + shiver
    signals = np.zeros(len(d.q) + 1)
    for i in range(len(d.q) * watching):
        if core.rigid:
            signals[i] = (2 * core.gains.motion + core.gains.observer) * inner(d.mass[i], lag)
        else:
            signals[i] = core.servo.nominal[i] * lag[i]
    signals[-1] = core.contact.force - core.force_loop.target if pressing else 0.0
    hear_ringing(oscillation, signals[-1] if core.rigid else 0.0, goal, dt)
    swung = count_swings(oscillation, signals, goal, RINGING_GAIN if core.rigid else LEAST_GAIN, dt)
    # An arm that was measured to be rigid keeps its law for as long as lower gains may help.
    refuted = oscillation.endured > RIGID_ENDURANCE if core.gearing.tested else swung
    if core.rigid and (refuted or oscillation.rung > LONGEST_RINGING):
        core.gearing.kind = UNKNOWN
        core.gearing.pending = not core.gearing.tested
        oscillation.gain = HANDOVER_GAIN
        oscillation.endured = 0.0
        oscillation.runs += not swung
