"""The supervisor of an arm that takes positions. Phases and faults are those under torque."""

from compliant_control.control import faults
from compliant_control.control.arm_signals import Reference
from compliant_control.control.faults import NONE
from compliant_control.control.phases import APPROACH, FAULT, HOLD, PRESS, SLIDE
from compliant_control.control.position_signals import (
    PositionCommand,
    PositionDemand,
    PositionEstimate,
    PositionMode,
    settling_time,
)
from compliant_control.control.signals import Requests, is_open_loop
from compliant_control.control.supervision.adaptation import BLEND, Adaptation
from compliant_control.control.supervision.latch import Finding, Latch, latches, open_cycle
from compliant_control.control.supervision.monitor import Monitor, find_fault, note_phase
from compliant_control.control.supervision.oscillation import (
    LEAST_GAIN,
    LONGEST_SWING,
    count_swings,
)
from compliant_control.control.supervision.probing import Probing, is_near, keep_command_near
from compliant_control.control.supervision.resting import LIFTS, PRESSING
from compliant_control.control.supervision.sensor_monitor import FROZEN_TIME
from compliant_control.control.supervision.sequencer import (
    STILL,
    Sequencer,
    back_off,
    hold,
    next_phase,
    respond,
)
from compliant_control.control.supervision.supervisor import clear_cues, heed_jumps
from compliant_control.kernels import ZERO, Struct, clip, kernel, low_pass, norm, within

SWING = 3.5
"""Lags. An unstable force loop swings within this time. Slower swings are the surface's."""
SHORTEST_SWING = 0.07
"""Seconds: half a period of an arm's slowest mode, which counts at any lag."""
HELD_BACK = 1e-3
"""rad or m behind the demand, from which a joint slows the path:"""
SLOWING = 10.0
"""at so many 1/s,"""
LEAST_PACE = 0.2
"""down to this share of its speed,"""
RECOVERY = 0.7
"""which comes back at so many a second."""
DROP = 0.5
"""The share of the goal that no contact loses from one reading to the next, and then stands."""
RELIEVED = 0.7
"""The share of its force that a tool keeps at most after a lift, if it did press."""


class PositionSupervisor(Struct):
    """A `Supervisor`."""

    adaptation: Adaptation  # Only its goals and its oscillation detector are used.
    monitor: Monitor
    latch: Latch
    sequencer: Sequencer
    probing: Probing
    force_bandwidth: float  # That which is wanted.
    last_force: float = 0.0  # Of the last reading that differed.
    drop: float = 0.0  # By how much this one is lower.
    lifts: int = 0
    lifted_from: float = 0.0  # The force as the last lift began.

    @kernel
    def supervise(
        self,
        requests: Requests,
        estimate: PositionEstimate,
        reference: Reference,
        demand: PositionDemand,
        command: PositionCommand,
        mode: PositionMode,
    ) -> None:
        open_cycle(mode)
        clear_cues(mode)
        mode.obeyed = False
        _back_off_gain(self, estimate, reference, mode)
        _set_pace(command, estimate.clock.dt, mode)
        # The command does not jump with a reading, unless it is another's. Probing sees to that.
        adopts = is_open_loop(mode) or not command.started
        if adopts and heed_jumps(self.sequencer, requests, estimate, mode):
            mode.at_rest = mode.at_rest and within(estimate.v, STILL)  # The command has no rate.
            keep_command_near(self.probing, estimate, mode)
            return
        found = (requests.trip, 0.0)
        requests.trip = NONE
        if found[0] == NONE:
            found = _find_fault(self, estimate, reference, command, mode)
        if latches(self.latch, found, estimate.clock.last, mode):
            requests.start = False
            self.lifts = 0
            _respond(self, estimate, mode)
        elif _still_presses(self, estimate, mode):
            self.lifts += 1
            self.lifted_from = norm(estimate.wrench.force)
            back_off(self.sequencer, estimate, mode)
        elif estimate.known:
            next_phase(self.sequencer, requests, estimate, reference, mode)
        _rest(self, requests, estimate, mode)
        note_phase(self.monitor, mode)

    @kernel
    def review(
        self,
        estimate: PositionEstimate,
        reference: Reference,
        demand: PositionDemand,
        command: PositionCommand,
        mode: PositionMode,
    ) -> bool:
        if not estimate.known or within(demand.positions, 1e9):
            return False
        mode.fault = mode.fault or faults.INTERNAL_ERROR
        mode.yields = False
        _respond(self, estimate, mode)
        return True


@kernel
def _respond(s: PositionSupervisor, estimate: PositionEstimate, mode: PositionMode) -> None:
    s.lifted_from = norm(estimate.wrench.force)
    respond(s.sequencer, estimate, mode)


@kernel
def _set_pace(command: PositionCommand, dt: float, mode: PositionMode) -> None:
    """The path waits for a joint that its limits hold back, as near a singular pose."""
    held = command.behind > HELD_BACK and mode.phase == SLIDE
    change = -SLOWING * mode.pace if held else RECOVERY
    mode.pace = clip(mode.pace + change * dt, LEAST_PACE, 1.0)


@kernel
def _back_off_gain(
    s: PositionSupervisor, estimate: PositionEstimate, reference: Reference, mode: PositionMode
) -> None:
    """The detector runs on a clock that is scaled to the lag."""
    oscillation = s.adaptation.oscillation
    runs = oscillation.runs
    pressing = mode.phase in (PRESS, SLIDE) and not is_open_loop(mode)
    signals = s.adaptation.signals
    signals[-1] = estimate.contact.force - estimate.force_due if pressing else 0.0
    pace = LONGEST_SWING / max(SWING * mode.lag, SHORTEST_SWING)
    dt = estimate.clock.dt
    count_swings(oscillation, signals, reference.force_goal, LEAST_GAIN, False, pace * dt)
    if oscillation.calm == 0:
        oscillation.frequency *= pace
    mode.news = oscillation.runs != runs
    mode.backoff = 1 - oscillation.gain
    wanted = oscillation.gain * s.force_bandwidth
    mode.force_bandwidth += low_pass(BLEND, dt) * (wanted - mode.force_bandwidth)


@kernel
def _find_fault(
    s: PositionSupervisor,
    estimate: PositionEstimate,
    reference: Reference,
    command: PositionCommand,
    mode: PositionMode,
) -> Finding:
    """No joint feels the contact, so a sensor that has died must show by its reading alone."""
    found = find_fault(s.monitor, s.adaptation.oscillation, estimate, reference, command, mode)
    contact = estimate.contact
    unchanged = estimate.wrench.unchanged
    if unchanged == 0:
        s.drop = s.last_force - contact.raw_force
        s.last_force = contact.raw_force
    if found[0] != NONE or mode.phase in (HOLD, FAULT):
        return found
    if estimate.answer.stuck_joint >= 0 and (estimate.informed or not mode.shadow):
        return faults.NOT_FOLLOWING, 0.0
    if APPROACH <= mode.phase <= SLIDE:
        slides = estimate.answer.standing < FROZEN_TIME / 2 and mode.phase == SLIDE
        frozen = slides and unchanged > FROZEN_TIME and contact.force > reference.touch_force
        dropped = unchanged > FROZEN_TIME / 2 and s.drop > DROP * reference.force_goal
        if estimate.sensor_stands or frozen or dropped:
            return faults.SENSOR_MISMATCH, reference.force_goal
    return found


@kernel
def _still_presses(s: PositionSupervisor, estimate: PositionEstimate, mode: PositionMode) -> bool:
    """After a fault's lift. A force that the lift has not lowered is the sensor's own."""
    if mode.phase != FAULT or mode.yields or s.lifts >= LIFTS:
        return False
    lifted = mode.elapsed > mode.duration + settling_time(mode)
    return lifted and PRESSING < norm(estimate.wrench.force) < RELIEVED * s.lifted_from


@kernel
def _rest(
    s: PositionSupervisor, requests: Requests, estimate: PositionEstimate, mode: PositionMode
) -> None:
    """The reference goes on from where the command has yielded to, and lifts if that is obeyed."""
    yielded = mode.yields
    was_ignored = mode.ignored
    pressing = norm(estimate.wrench.force) > PRESSING
    found = keep_command_near(s.probing, estimate, mode)
    if latches(s.latch, found, estimate.clock.last, mode):
        requests.start = False
        hold(FAULT, ZERO, estimate.clock.period, mode)
    elif mode.obeyed and mode.phase == FAULT and (was_ignored or pressing):
        _respond(s, estimate, mode)
    elif yielded and not mode.yields and mode.phase in (HOLD, FAULT):
        hold(mode.phase, ZERO, estimate.clock.period, mode)
    mode.at_rest = mode.at_rest and is_near(s.probing, estimate, mode)
