"""The wrench W that the law cancels: the measured one, made fit to be fed back through a delay.

On a stiff surface the force rings faster than the loop can answer, and friction rings with it.
Fed back late, that would pump the ringing. There W keeps the measured direction, which turns
quickly at corners, but takes its size from the target plus a slow copy of the force error. A slow
trend makes up for the lag of the filter and the driver, which matters on a light wrist.
"""

import math

from compliant_control.control.contact import Contact
from compliant_control.kernels import ZERO, Struct, Vec, clip, kernel, low_pass
from compliant_control.sensing.wrench import Sensor

ERROR_BANDWIDTH = 0.15
"""Over kᵥ."""
TREND_BANDWIDTH = 0.05
"""Over kᵥ."""
LATE = 1.5
"""rad of the ringing's phase that the lag must span, for the slow copy to be used."""


class Compensation(Struct):
    lead: float  # Seconds by which the measured wrench is old when its torque acts.
    force: Vec = ZERO  # W, in the root frame.
    moment: Vec = ZERO
    error: float = 0.0  # The slow copy of f − f*.
    slow_force: Vec = ZERO
    slow_moment: Vec = ZERO


@kernel
def take_as_measured(c: Compensation, sensor: Sensor, error: float) -> None:
    c.force, c.moment, c.error = sensor.force, sensor.moment, error
    c.slow_force, c.slow_moment = c.force, c.moment


@kernel
def steady(
    c: Compensation, sensor: Sensor, contact: Contact, target: float, k_v: float, dt: float
) -> None:
    """Update W in contact, where the measured normal force is well above zero."""
    f, ringing = contact.force, math.sqrt(contact.mobility / contact.compliance)
    part = low_pass(ERROR_BANDWIDTH * k_v, dt) if ringing * c.lead > LATE else 1.0
    c.error += part * (f - target - c.error)
    scale = clip((target + c.error) / f, 0.5, 2.0)
    force, moment, k_t = scale * sensor.force, scale * sensor.moment, TREND_BANDWIDTH * k_v
    c.slow_force += low_pass(k_t, dt) * (force - c.slow_force)
    c.slow_moment += low_pass(k_t, dt) * (moment - c.slow_moment)
    c.force = force + c.lead * k_t * (force - c.slow_force)
    c.moment = moment + c.lead * k_t * (moment - c.slow_moment)
