"""The law away from the surface: computed torque along a joint trajectory.

    τ = M (q̈* + 2ω (q̇* − v) + ω² (q* − q)) + h − r

On an arm that is not known to be rigid, the servo (servo.py) replaces the terms in ω and r.
"""

import numpy as np

from compliant_control.control.arm_signals import (
    ArmDemand,
    ArmEstimate,
    ArmMode,
    JointLimits,
    Reference,
    bearable,
)
from compliant_control.control.laws.servo import Servo, damper_torque, expect, reject, spring_torque
from compliant_control.control.signals import JointCommand
from compliant_control.kernels import Array, assign, kernel, times
from compliant_control.model.dynamics import Dynamics


@kernel
def track_joints(
    servo: Servo,
    limits: JointLimits,
    mode: ArmMode,
    estimate: ArmEstimate,
    reference: Reference,
    command: JointCommand,
    demand: ArmDemand,
) -> None:
    """Write the whole demand."""
    d = estimate.dynamics
    for i, v in enumerate(reference.v):
        demand.velocity[i] = v + d.v[i] - d.steady_v[i]
        demand.sliding[i] = 0.0 if mode.rigid else demand.velocity[i]
        demand.force_torque[i] = 0.0
    a = reference.a.copy()
    if mode.rigid:
        w = bearable(estimate, mode.gains.motion)
        for i in range(len(a)):
            a[i] += 2 * w * (reference.v[i] - d.steady_v[i])
            a[i] += w**2 * (reference.q[i] - d.steady_q[i])
    a = _affordable(a, d, limits.torque)
    if mode.rigid:
        assign(demand.acceleration, a + times(d.inverse_mass, reference.excitation))
        torque = times(d.mass, a) + reference.excitation
        assign(demand.motion_torque, torque + d.bias - estimate.disturbance)
        return
    reject(estimate.disturbance, mode, estimate, command, demand)
    feedback = damper_torque(servo, mode.servo, reference.v - estimate.calm_v, estimate.clock.dt)
    error = reference.q - d.steady_q
    for i in range(len(error)):
        feedback[i] += spring_torque(mode.servo, error, i)
    if estimate.clock.slow_run > 1:  # States that come slowly add to the delay.
        feedback *= min(mode.servo.latency / estimate.clock.interval, 1.0) ** 2
    feedback += mode.excitation + reference.excitation
    if mode.identifying and (reference.shakes or mode.news):
        # The model may lack the rotors yet, and overrate what a light joint will do.
        assign(demand.acceleration, a)
    else:
        expect(a, feedback, estimate, demand)
    assign(demand.motion_torque, times(d.mass, a) + d.bias - demand.rejected + feedback)


@kernel
def _affordable(acceleration: Array, d: Dynamics, torque_limit: Array) -> Array:
    """The acceleration, scaled as a whole. Clipping joints one by one could turn braking around."""
    excess = 1.0
    for i, torque in enumerate(times(d.mass, acceleration)):
        headroom = torque_limit[i] - np.sign(torque) * d.gravity[i]
        excess = max(excess, abs(torque) / max(headroom, torque_limit[i] / 2))
    return acceleration / excess
