"""Tells a step or a bead in the surface from its edge, once a sliding tool has left it."""

from compliant_control.control import faults
from compliant_control.control.arm_signals import ArmEstimate, ArmMode
from compliant_control.control.phases import SLIDE
from compliant_control.control.supervision.latch import ALL_WELL, Finding
from compliant_control.kernels import Struct, kernel, low_pass

LOST_TIME = 0.5
"""Seconds for which a sliding tool may be off the surface, as after a bump."""
STEP_DEPTH = 0.005
"""Metres below where it last slid, down to which the surface is sought after that."""
GAP_BANDWIDTH = 3.0
"""1/s, at which that place is forgotten."""
SEARCH_TIME = 6.0
"""Seconds that the search may take."""
BUMP = 0.001
"""Metres by which a bump has lifted the tool, when it throws it off."""
CALM = 1.0
"""Seconds without swings before that, or it may be a bounce."""


class ContactLoss(Struct):
    """Gaps are to the described surface."""

    seconds: float = 0.0  # For which the tool has been off the surface.
    usual_gap: float = 0.0  # Where it has lately slid.
    crest: float = 0.0  # The highest of that.
    bump: float = 0.0  # Millimetres: the height of the one that has thrown it off, or 0.


@kernel
def check_loss(m: ContactLoss, lost: bool, estimate: ArmEstimate, mode: ArmMode) -> Finding:
    """A tool that stays off the surface stops, and seeks it. Beyond an edge there is none."""
    gap = estimate.contact.gap
    if mode.phase != SLIDE:
        m.usual_gap = m.crest = gap
    elif not lost and m.seconds <= LOST_TIME:
        part = low_pass(GAP_BANDWIDTH, estimate.clock.dt)
        m.usual_gap += part * (gap - m.usual_gap)
        m.crest = max(gap, m.crest + part * (gap - m.crest))
    if m.seconds == 0:
        rise = m.crest - m.usual_gap
        m.bump = 1e3 * rise if lost and rise > BUMP and mode.calm > CALM else 0.0
    depth = m.usual_gap - gap
    if m.seconds > LOST_TIME:
        mode.searching = not mode.shadow or estimate.informed
        if not lost:
            m.seconds = 0.0
            return faults.SURFACE_STEP, 1e3 * (max(m.crest, gap) - min(m.usual_gap, gap))
        if depth > STEP_DEPTH or m.seconds > SEARCH_TIME or not mode.searching:
            return faults.CONTACT_LOST, m.seconds
    m.seconds = m.seconds + estimate.clock.dt if lost else 0.0
    return ALL_WELL
