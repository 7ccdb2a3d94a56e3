"""Commands away the gearboxes' transmission error that has been fitted, by the tool's height.

The servo's delay holds back the ripple and its cancellation alike. Its low-pass does not, so the
cancellation is given through the inverse of that.
"""

import cmath

import numpy as np

from compliant_control.control.laws.reference_arm import ReferenceArm
from compliant_control.control.phases import SLIDE
from compliant_control.control.position_signals import PositionEstimate, PositionMode
from compliant_control.kernels import Matrix, Struct, dot, kernel, load, low_pass

SHARE = 0.85
"""Of the fit, that is cancelled. The rest keeps fit and cancellation from feeding each other."""
QUICKEST = 85.0
"""rad/s. Quicker ripple is near the arm's modes, which turn its phase, and is left alone."""
QUICKEST_LAG = 3.0
"""So is ripple that the lag turns by more rad, as the lag is not known well enough."""
LARGEST_JERK = 5e-4
"""The jerk of a large ripple's cancellation, with a margin, over the cube of its frequency."""
BLEND = 25.0
"""1/s, at which a new fit is taken up."""


class RippleCanceller(Struct):
    """The ripple that is being cancelled, as in the estimate."""

    time_constant: float  # Of the servo's low-pass.
    quickest: float
    periods: float = 0.0
    ripple: Matrix


def make_canceller(joints: int, lag: float, jerk_limit: float) -> RippleCanceller:
    """One that cancels nothing yet."""
    return RippleCanceller(
        time_constant=lag / 2,
        quickest=min(
            QUICKEST, QUICKEST_LAG / max(lag, 1e-3), (jerk_limit / LARGEST_JERK) ** (1 / 3)
        ),
        ripple=np.zeros((joints, 2)),
    )


@kernel
def ripple_height(
    c: RippleCanceller, arm: ReferenceArm, mode: PositionMode, estimate: PositionEstimate
) -> float:
    """By which the gearboxes will raise the tool, at the reference arm's next step."""
    dt = estimate.clock.dt
    share = SHARE * (1 - mode.backoff) ** 2 * (mode.phase == SLIDE)
    part = low_pass(BLEND, dt)
    periods = estimate.ripple_periods
    height = 0.0
    for i, fitted in enumerate(estimate.ripple):
        ripple = complex(c.ripple[i, 1], -c.ripple[i, 0])
        if periods != c.periods:  # Keep its phase here.
            ripple *= cmath.rect(1.0, (c.periods - periods) * arm.q[i])
        ripple += part * (share * complex(fitted[1], -fitted[0]) - ripple)
        c.ripple[i, 0] = -ripple.imag
        c.ripple[i, 1] = ripple.real
        frequency = periods * arm.step[i] / dt
        lead = frequency * c.time_constant
        ahead = complex(1.0, lead) * cmath.rect(1.0, periods * (arm.q[i] + arm.step[i]) - lead)
        lever = dot(load(arm.pose.jacobian.T[i], 0), estimate.contact.normal)
        height += lever * (ripple * ahead).real / (1 + (frequency / c.quickest) ** 8)
    c.periods = periods
    return height
