"""Sets the force sensor against what the joints feel, while the tool presses.

r holds whatever force the sensor misses. Over the error of the weight, and low-passed, it is the
sensor's error, as far as the joints' friction lets it be seen. The sensor's lag is the shift in
time at which the changes of the two forces match best.
"""

import math

import numpy as np

from compliant_control.control.arm_signals import ArmEstimate, ArmMode, observer_bandwidth
from compliant_control.control.estimation.joint_friction import JointFriction, estimate_doubt
from compliant_control.control.phases import APPROACH
from compliant_control.control.task_space import force_at_tool
from compliant_control.kernels import (
    ZERO,
    Array,
    Struct,
    clip,
    dot,
    inner,
    kernel,
    low_pass,
    tangent,
)

INTERVAL = 0.01
"""Seconds between two looks."""
QUICK = 6.0
"""1/s, of the error across the surface."""
SLOW = 2.0
"""1/s, of that along it, and of the memory of lags."""
LAGS = 26
"""Intervals that are tried."""
SPAN = 3
"""Intervals over which a change is taken."""
LEAST_LAG = 5
"""Intervals of lag that count."""
UNEXPLAINED = 0.4
"""The share of the sensor's changes that the joints must fail to explain without a lag, and
twice what they may with one."""
LEAST_CHANGE = 1.5
"""Newtons RMS that the sensor's changes must have."""
WEIGHT_DOUBT = 0.1
"""The share by which the change in a joint's weight, since that was trusted, may be off."""
FRICTION_DOUBT = 0.55
"""The share of the joints' friction, as a force at the tool, that may still pass for an error."""


class SensorCheck(Struct):
    """The forces along n, newest first, and how they match at each lag."""

    felt: Array
    sensed: Array
    shared: Array  # The mean product of the two changes.
    felt_power: Array  # The mean square of the joints'.
    sure: Array  # r − r₀, followed only as far as friction cannot explain it.
    power: float = 0.0  # Of the sensor's changes.
    filtered: float = 0.0  # The sensor's force, filtered as r is.
    looks: int = 0
    waited: float = 0.0


def make_sensor_check(joints: int) -> SensorCheck:
    """One that has seen nothing."""
    return SensorCheck(
        sure=np.zeros(joints),
        felt=np.zeros(LAGS + SPAN),
        sensed=np.zeros(SPAN + 1),
        shared=np.zeros(LAGS),
        felt_power=np.zeros(LAGS),
    )


@kernel
def reset(c: SensorCheck, estimate: ArmEstimate) -> None:
    """Begin anew, with a sensor that has just been tared."""
    c.shared.fill(0.0)
    c.felt_power.fill(0.0)
    c.power = c.filtered = 0.0
    c.looks = 0
    estimate.wrench.error = estimate.wrench.lag = 0.0
    estimate.wrench.side_error = ZERO


@kernel
def compare(
    c: SensorCheck, friction: JointFriction, weighed_at: Array, mode: ArmMode, estimate: ArmEstimate
) -> None:
    """Write the wrench's errors. `weighed_at` is the gravity at which the weight was trusted."""
    wrench = estimate.wrench
    n = estimate.contact.normal
    k_o = observer_bandwidth(mode)
    c.filtered += low_pass(k_o, estimate.clock.dt) * (dot(wrench.raw_force, n) - c.filtered)
    c.waited += estimate.clock.dt
    if c.waited < 0.999 * INTERVAL:
        return
    missed = estimate.disturbance - estimate.trusted_disturbance
    estimate_doubt(friction, mode.rigid)
    for i, r_0 in enumerate(estimate.trusted_disturbance):
        # More of r₀ than the whole weight may be what a stuck joint's friction held.
        doubt = friction.doubt[i] + max(abs(r_0) - abs(weighed_at[i]), 0.0)
        sure = clip(c.sure[i], missed[i] - doubt, missed[i] + doubt)
        c.sure[i] = 0.0 if mode.phase == APPROACH else sure
    wrench.error += low_pass(QUICK, c.waited) * (inner(estimate.lift, c.sure) - wrench.error)
    side = tangent(force_at_tool(estimate.space, c.sure), n)
    wrench.side_error += low_pass(SLOW, c.waited) * (side - wrench.side_error)
    levers = np.abs(estimate.lift)
    weight = inner(levers, np.abs(estimate.gravity - weighed_at))
    wrench.blur = math.hypot(WEIGHT_DOUBT * weight, FRICTION_DOUBT * inner(levers, friction.size))
    _push(c.felt, c.filtered + inner(estimate.lift, missed))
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
def _explained(c: SensorCheck, lag: int) -> float:
    """The square of the correlation, if that is positive."""
    return max(c.shared[lag], 0.0) ** 2 / (c.power * c.felt_power[lag] + 1e-12)


@kernel
def _best_lag(c: SensorCheck, part: float) -> int:
    change = c.sensed[0] - c.sensed[SPAN]
    c.power += part * (change**2 - c.power)
    best = 0
    for k in range(LAGS):
        felt = c.felt[k] - c.felt[k + SPAN]
        c.shared[k] += part * (change * felt - c.shared[k])
        c.felt_power[k] += part * (felt**2 - c.felt_power[k])
        if _explained(c, k) > _explained(c, best):
            best = k
    clear = _explained(c, 0) < 1 - UNEXPLAINED and _explained(c, best) > 1 - UNEXPLAINED / 2
    alike = c.power / 4 < c.felt_power[best] < 4 * c.power
    return best if clear and alike and best >= LEAST_LAG and c.power > LEAST_CHANGE**2 else 0
