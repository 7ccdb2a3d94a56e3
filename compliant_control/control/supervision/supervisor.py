"""Decides what a cycle does: latch a fault, stand by, or go on with the task."""

from compliant_control.control.arm_signals import ArmDemand, ArmEstimate, ArmMode, Reference
from compliant_control.control.faults import NONE
from compliant_control.control.phases import FAULT, HOLD
from compliant_control.control.signals import JointCommand, Requests
from compliant_control.control.supervision.adaptation import Adaptation, adapt
from compliant_control.control.supervision.latch import (
    Latch,
    has_failed,
    latches,
    open_cycle,
    stand_by,
)
from compliant_control.control.supervision.monitor import Monitor, find_fault, note_phase
from compliant_control.control.supervision.resting import Resting, lifts_again, withdraw
from compliant_control.control.supervision.sequencer import (
    Sequencer,
    back_off,
    hold,
    is_still,
    next_phase,
    respond,
)
from compliant_control.kernels import ZERO, Struct, kernel


class ArmSupervisor(Struct):
    """The `Supervisor` of an arm on a surface."""

    adaptation: Adaptation
    monitor: Monitor
    latch: Latch
    sequencer: Sequencer
    resting: Resting

    @kernel
    def supervise(
        self,
        requests: Requests,
        estimate: ArmEstimate,
        reference: Reference,
        demand: ArmDemand,
        command: JointCommand,
        mode: ArmMode,
    ) -> None:
        open_cycle(mode)
        clear_cues(mode)
        adapt(self.adaptation, estimate, reference, demand, command, mode)
        if heed_jumps(self.sequencer, requests, estimate, mode):
            return
        found = (requests.trip, 0.0)
        requests.trip = NONE
        if found[0] == NONE:
            found = find_fault(
                self.monitor, self.adaptation.oscillation, estimate, reference, command, mode
            )
        if latches(self.latch, found, estimate.clock.last, mode):
            requests.start = False
            respond(self.sequencer, estimate, mode)
        elif lifts_again(self.resting, estimate, command, mode):
            back_off(self.sequencer, estimate, mode)
        elif estimate.known:
            next_phase(self.sequencer, requests, estimate, reference, mode)
        withdraw(self.resting, estimate, reference, command, mode)
        note_phase(self.monitor, mode)

    @kernel
    def review(
        self,
        estimate: ArmEstimate,
        reference: Reference,
        demand: ArmDemand,
        command: JointCommand,
        mode: ArmMode,
    ) -> bool:
        if not has_failed(estimate, demand, mode):
            return False
        clear_cues(mode)
        mode.recovers = True
        respond(self.sequencer, estimate, mode)
        return True


@kernel
def heed_jumps(s: Sequencer, requests: Requests, estimate: ArmEstimate, mode: ArmMode) -> bool:
    """Hold anew if the arm or the time has jumped. True while standing by, when that is all."""
    clock = estimate.clock
    rewound = mode.shadow and clock.jumped and clock.interval < 0
    mode.news = mode.news or rewound or estimate.lacks_velocities
    if mode.standing_by:
        hold(stand_by(requests, mode), ZERO, clock.period, mode)
        mode.at_rest = estimate.known and is_still(estimate)
        mode.unsteady = not mode.at_rest
        return True
    idle = mode.phase in (HOLD, FAULT)
    if mode.phase == FAULT and estimate.jumped:
        respond(s, estimate, mode)
    elif (idle and estimate.jumped) or rewound:
        mode.reweighs = estimate.weight_is_proven and not clock.jumped
        hold(mode.phase if idle else HOLD, ZERO, clock.period, mode)
        requests.start = False
    return False


@kernel
def clear_cues(mode: ArmMode) -> None:
    """Those that hold for one cycle."""
    mode.tares = mode.unsteady = mode.forgets = mode.reweighs = mode.recovers = False
    mode.distrusts = mode.restores = False
