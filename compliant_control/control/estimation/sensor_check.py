"""Sets the force sensor against what the joints feel, while the tool presses.

r holds whatever force the sensor misses. Over the error of the weight, and low-passed, it is the
sensor's error, as far as the joints' friction lets it be seen. The sensor's lag is the shift in
time at which the changes of the two forces match best.
"""

import numpy as np

from compliant_control.control.arm_signals import ArmEstimate
from compliant_control.control.task_space import force_at_tool
from compliant_control.kernels import ZERO, Array, Struct, dot, inner, kernel, low_pass, tangent

INTERVAL = 0.01
"""Seconds between two looks."""
QUICK = 4.0
"""1/s, of the error across the surface."""
SLOW = 1.0
"""1/s, of that along it, and of the memory of lags."""
LAGS = 26
"""Intervals that are tried."""
SPAN = 3
"""Intervals over which a change is taken."""
LEAST_LAG = 5
"""Intervals of lag that count."""
BETTER = 0.5
"""The share of the mismatch that a lag must take away."""
LEAST_CHANGE = 0.3
"""Newtons RMS that the sensor's changes must have."""
FRICTION_DOUBT = 0.5
"""The share of a joint's friction by which it may be off."""
WEIGHT_DOUBT = 0.1
"""The same, of the change in its weight since that was last trusted."""


class SensorCheck(Struct):
    """The forces along n, newest first, and how badly they match at each lag."""

    felt: Array
    sensed: Array
    mismatch: Array
    power: float = 0.0  # Of the sensor's changes.
    filtered: float = 0.0  # The sensor's force, filtered as r is.
    looks: int = 0
    waited: float = 0.0


def make_sensor_check() -> SensorCheck:
    """One that has seen nothing."""
    return SensorCheck(
        felt=np.zeros(LAGS + SPAN), sensed=np.zeros(SPAN + 1), mismatch=np.zeros(LAGS)
    )


@kernel
def reset(c: SensorCheck, estimate: ArmEstimate) -> None:
    """Begin anew, with a sensor that has just been tared."""
    c.mismatch.fill(0.0)
    c.power = c.filtered = 0.0
    c.looks = 0
    estimate.wrench.error = estimate.wrench.lag = 0.0
    estimate.wrench.side_error = ZERO


@kernel
def compare(c: SensorCheck, weighed_at: Array, k_o: float, estimate: ArmEstimate) -> None:
    """Write the wrench's errors. `weighed_at` is the gravity at which the weight was trusted."""
    wrench = estimate.wrench
    n = estimate.contact.normal
    c.filtered += low_pass(k_o, estimate.clock.dt) * (dot(wrench.raw_force, n) - c.filtered)
    c.waited += estimate.clock.dt
    if c.waited < 0.999 * INTERVAL:
        return
    missed = estimate.disturbance - estimate.trusted_disturbance
    error = inner(estimate.lift, missed)
    wrench.error += low_pass(QUICK, c.waited) * (error - wrench.error)
    side = tangent(force_at_tool(estimate.space, missed), n)
    wrench.side_error += low_pass(SLOW, c.waited) * (side - wrench.side_error)
    wrench.blur = 0.0
    for i, lever in enumerate(estimate.lift):
        reweighed = WEIGHT_DOUBT * abs(estimate.gravity[i] - weighed_at[i])
        wrench.blur += abs(lever) * (FRICTION_DOUBT * estimate.friction[i] + reweighed)
    _push(c.felt, c.filtered + error)
    _push(c.sensed, c.filtered)
    c.looks += 1
    if c.looks > len(c.felt):
        wrench.lag = _best_lag(c, low_pass(SLOW, c.waited)) * c.waited
    c.waited = 0.0


@kernel
def _push(history: Array, value: float) -> None:
    for k in range(len(history) - 1, 0, -1):
        history[k] = history[k - 1]
    history[0] = value


@kernel
def _best_lag(c: SensorCheck, part: float) -> int:
    change = c.sensed[0] - c.sensed[SPAN]
    c.power += part * (change**2 - c.power)
    best = 0
    for k in range(LAGS):
        c.mismatch[k] += part * ((change - c.felt[k] + c.felt[k + SPAN]) ** 2 - c.mismatch[k])
        if c.mismatch[k] < c.mismatch[best]:
            best = k
    clear = c.mismatch[best] < BETTER * min(c.mismatch[0], c.power)
    return best if clear and best >= LEAST_LAG and c.power > LEAST_CHANGE**2 else 0
