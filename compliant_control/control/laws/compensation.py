"""The wrench W that the law cancels: the measured one, made fit to be fed back through a delay.

On a stiff surface the force rings faster than the loop can answer, and friction rings with it.
Fed back late, that would pump the ringing. There W keeps the measured direction, which turns
quickly at corners, but takes its size from the target plus a slow copy of the force error. A slow
trend makes up for the lag of the filter and the driver, which matters on a light wrist.
"""

import math

from compliant_control.control.arm_signals import ArmEstimate, ArmMode, Reference
from compliant_control.control.phases import PRESS, SLIDE
from compliant_control.kernels import ZERO, Struct, Vec, clip, kernel, low_pass

ERROR_BANDWIDTH = 0.15
"""Over kᵥ: of the slow copy."""
TREND_BANDWIDTH = 0.05
"""Over kᵥ: of the trend."""
LATE = 1.5
"""rad of the ringing's phase that the lag must span, for the slow copy to be used."""


class Compensation(Struct):
    """W, and its slow parts."""

    lead: float  # Seconds by which the measured wrench is old when its torque acts.
    force: Vec = ZERO  # W, in the root frame.
    moment: Vec = ZERO
    error: float = 0.0  # The slow copy of f − f*.
    slow_force: Vec = ZERO
    slow_moment: Vec = ZERO


@kernel
def condition_wrench(
    c: Compensation, mode: ArmMode, estimate: ArmEstimate, reference: Reference
) -> None:
    """Bring W up to date. Out of contact it is as measured."""
    contact = estimate.contact
    wrench = estimate.wrench
    error = contact.force - reference.force
    if not (
        wrench.present and contact.force > reference.touch_force and mode.phase in (PRESS, SLIDE)
    ):
        c.force = c.slow_force = wrench.force
        c.moment = c.slow_moment = wrench.moment
        c.error = error
        return
    dt = estimate.clock.dt
    ringing = math.sqrt(contact.inverse_mass / contact.compliance)
    part = low_pass(ERROR_BANDWIDTH * mode.gains.normal, dt) if ringing * c.lead > LATE else 1.0
    c.error += part * (error - c.error)
    scale = clip((reference.force + c.error) / contact.force, 0.5, 2.0)
    force = scale * wrench.force
    moment = scale * wrench.moment
    k_t = TREND_BANDWIDTH * mode.gains.normal
    c.slow_force += low_pass(k_t, dt) * (force - c.slow_force)
    c.slow_moment += low_pass(k_t, dt) * (moment - c.slow_moment)
    c.force = force + c.lead * k_t * (force - c.slow_force)
    c.moment = moment + c.lead * k_t * (moment - c.slow_moment)
