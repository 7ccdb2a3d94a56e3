"""The law on and near the surface, for a rigid arm: Yoon's force control plus his motion control.

The arm obeys M v̇ + h = τ + JᵀW + d. With the surface φ(x) = 0, its normal n and P = I − n nᵀ:

    along the surface    aₜ = P (ẍ* + 2ω (ẋ* − ẋ) + ω² (x* − x))
    across it            aₙ = −kᵥ (nᵀẋ − v_ref) − ẋₜᵀ ∇²φ ẋₜ
    τ_force  = JᵀΛ n aₙ − JᵀW
    τ_motion = JᵀΛ (aₜ − J̇v − J a₀) + M a₀ + h − r

If r = d, the errors along the surface and of the tool's axis are critically damped at ω, the tool
crosses the surface at v_ref (see force_loop.py), and spare joints follow a₀ toward their posture.
It needs a normal at the tool, and is exact wherever J has full rank.
"""

from compliant_control.control.contact import Contact
from compliant_control.control.task_space import (
    TaskSpace,
    keep_null_part,
    task_torque,
    task_vector,
)
from compliant_control.kernels import (
    ZERO,
    Array,
    Struct,
    Vec,
    clip,
    cross,
    dot,
    kernel,
    load,
    tangent,
    times,
)
from compliant_control.model.dynamics import Dynamics
from compliant_control.task.path import AXIS, NORMAL, POSITION, Path
from compliant_control.task.surface import Surface, normal_rate
from compliant_control.task.time_scaling import TimeScaling, in_time

POSTURE_BANDWIDTH = 0.25
"""Over ω."""
POSTURE_PULL = 1.5
"""rad of posture error beyond which the pull grows no more."""
LIMIT_ZONE = 0.1
"""rad from a joint limit within which spare joints push back."""


class Reference(Struct):
    """Where the tool should be, in the root frame."""

    position: Vec = ZERO  # x*
    velocity: Vec = ZERO
    acceleration: Vec = ZERO
    axis: Vec = ZERO  # z*
    angular_velocity: Vec = ZERO
    angular_acceleration: Vec = ZERO


class Posture(Struct):
    positions: Array
    lower: Array
    upper: Array


@kernel
def follow_path(reference: Reference, feed: TimeScaling, path: Path, height: float) -> None:
    """Take the reference from the path, lifted to the height at which the tool is."""
    x, dx, ddx = in_time(feed, path, POSITION)
    n, dn, ddn = in_time(feed, path, NORMAL)
    z, dz, ddz = in_time(feed, path, AXIS)
    reference.position = x + height * n
    reference.velocity = dx + height * dn
    reference.acceleration = ddx + height * ddn
    reference.axis = z
    reference.angular_velocity, reference.angular_acceleration = cross(z, dz), cross(z, ddz)


@kernel
def normal_acceleration(d: Dynamics, surface: Surface, n: Vec, v_ref: float, k_v: float) -> float:
    """aₙ."""
    sliding = tangent(d.velocity, n)
    return -k_v * (dot(n, d.velocity) - v_ref) - dot(
        sliding, normal_rate(surface, d.position, sliding)
    )


@kernel
def force_torque(d: Dynamics, space: TaskSpace, n: Vec, a_n: float, contact_torque: Array) -> Array:
    """τ_force. `contact_torque` is JᵀW."""
    return task_torque(space, task_vector(space, d, a_n * n, ZERO)) - contact_torque


@kernel
def motion_torque(
    d: Dynamics, space: TaskSpace, contact: Contact, ref: Reference, a_0: Array, r: Array, w: float
) -> Array:
    """τ_motion. `w` is ω."""
    pull = 2 * w * (ref.velocity - d.velocity) + w**2 * (ref.position - d.position)
    a_t = tangent(ref.acceleration + pull, contact.normal)
    tilt = cross(load(d.rotation.T[2], 0), ref.axis)
    turn = (
        ref.angular_acceleration + 2 * w * (ref.angular_velocity - d.angular_velocity) + w**2 * tilt
    )
    wanted = task_vector(space, d, a_t - d.bias_acceleration, turn - d.angular_bias_acceleration)
    return task_torque(space, wanted - times(space.jacobian, a_0)) + times(d.mass, a_0) + d.bias - r


@kernel
def posture_acceleration(d: Dynamics, space: TaskSpace, posture: Posture, w: float) -> Array:
    """a₀: toward the posture, and away from joint limits.

    Only the part that leaves the tool alone is kept. The arm then settles on the pose nearest to
    the posture, which depends on the tool's pose alone, and so cannot drift from lap to lap.
    """
    w_0, a_0 = POSTURE_BANDWIDTH * w, d.v.copy()
    for i in range(len(a_0)):
        error = clip(posture.positions[i] - d.q[i], -POSTURE_PULL, POSTURE_PULL)
        a_0[i] = w_0**2 * (error + limit_push(posture, d.q[i], i)) - 2 * w_0 * d.v[i]
    keep_null_part(space, a_0)
    return a_0


@kernel
def limit_push(posture: Posture, q: float, joint: int) -> float:
    """What is added to a joint's posture error at q, to keep it off its limits."""
    zone = min(LIMIT_ZONE, (posture.upper[joint] - posture.lower[joint]) / 10)
    intrusion = clip(q, posture.lower[joint] + zone, posture.upper[joint] - zone) - q
    return 10 * clip(intrusion, -zone, zone)
