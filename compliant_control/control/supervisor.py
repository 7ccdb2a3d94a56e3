"""Decides what a cycle does: latch a fault, stand by, or go on with the task."""

from compliant_control.control.faults import GUARD_TAKEOVER, NONE, SHUTDOWN
from compliant_control.control.monitor import find_fault
from compliant_control.control.phases import FAULT, HOLD, MOVE
from compliant_control.control.sequence import hold, is_still, latch, near_surface, next_phase
from compliant_control.control.shadow import note_fault
from compliant_control.control.state import Core
from compliant_control.kernels import ZERO, kernel


@kernel
def supervise(core: Core) -> None:
    p, clock = core.progress, core.clock
    requested, p.trip = p.trip, NONE
    if core.shadow.standing_by:
        _stand_by(core, requested)
        return
    idle = p.phase != MOVE and not near_surface(p.phase)
    rewound = core.shadow.on and clock.jumped and clock.interval < 0
    if (idle and core.joints.jumped) or rewound:
        hold(core, p.phase if idle else HOLD, ZERO)
        p.depart = False
    if p.fault == NONE:
        fault, value = (requested, 0.0) if requested != NONE else find_fault(core)
        if fault != NONE and core.shadow.on and fault != SHUTDOWN:
            note_fault(core.shadow, fault, value, clock.last)
        elif fault != NONE:
            latch(core, fault, value, fault == GUARD_TAKEOVER and _may_touch(core))
            return
    if core.joints.known:
        next_phase(core)


@kernel
def _stand_by(core: Core, requested: int) -> None:
    """Be ready to hold wherever the arm is. Only faults from outside latch."""
    p = core.progress
    p.fault = (NONE if p.resume else p.fault) or requested
    hold(core, HOLD if p.fault == NONE else FAULT, ZERO)
    p.resume = p.depart = p.stop = False
    p.at_rest = core.joints.known and is_still(core)


@kernel
def _may_touch(core: Core) -> bool:
    """Whether the tool may be on the surface, even if that is not where it is described."""
    contact = core.contact
    felt = core.sensor.present and contact.force > 2.0 and contact.gap < 2 * core.clearance
    return felt or contact.gap < 0.6 * core.clearance
