"""What every baseline does along the surface on a rigid arm: feed-forward, and a position loop.

    τ = JᵀΛ (ẍ* − J̇v − J a₀) + M a₀ + h − r + JᵀP Λ a          a = 2ω Δẋ + ω² (Δx + ωᵢ ∫Δx)

ẍ* includes the surface's curvature, and r is the observer's.
P comes after Λ, so that the loop's answer to friction does not leak into the pressing force.
"""

import numpy as np

from compliant_control.control.baselines.state import Baseline
from compliant_control.control.law import (
    force_torque,
    motion_torque,
    normal_acceleration,
    posture_acceleration,
)
from compliant_control.control.state import Core
from compliant_control.control.task_space import task_vector
from compliant_control.kernels import Array, cross, kernel, load, store, tangent, times


@kernel
def feed_forward(core: Core) -> Array:
    d, space, n = core.dynamics, core.space, core.contact.normal
    a_0 = posture_acceleration(d, space, core.posture, core.gains.motion)
    a_n = normal_acceleration(d, core.surface, n, 0.0, 0.0)
    r = core.observer.disturbance
    along = motion_torque(d, space, core.contact, core.reference, a_0, r, 0.0)
    return along + force_torque(d, space, n, a_n, np.zeros(len(a_0)))


@kernel
def position_loop(core: Core, r: Baseline) -> Array:
    d, space, ref, n = core.dynamics, core.space, core.reference, core.contact.normal
    tilt, w = cross(load(d.rotation.T[2], 0), ref.axis), r.motion_bandwidth
    error = task_vector(space, d, tangent(ref.position - d.position, n), tilt)
    turning = ref.angular_velocity - d.angular_velocity
    a = task_vector(space, d, tangent(ref.velocity - d.velocity, n), turning)
    store(r.motion_sum, 0, tangent(load(r.motion_sum, 0), n))
    for i in range(len(a)):
        if not r.saturated:
            r.motion_sum[i] += r.motion_integral * w**2 * error[i] * r.dt
        a[i] = 2 * w * a[i] + w**2 * error[i] + r.motion_sum[i]
    wrench = times(space.inertia, a)
    store(wrench, 0, tangent(load(wrench, 0), n))
    return times(space.jacobian.T, wrench)
