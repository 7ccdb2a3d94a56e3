"""Makes the paddle follow its reference, in the core's task space and with its observer.

    a = ẍ* + 2ω (ẋ* − ẋ) + ω² (x* − x)          τ = M a₀ + JᵀΛ (a − J̇v − J a₀) + h − r

x is the paddle's position and the direction of its normal. a₀ holds spare joints at a posture.
"""

from compliant_control.control import task_space
from compliant_control.control.gains import Gains
from compliant_control.control.observer import Observer, note_sent, observe
from compliant_control.control.task_space import TaskSpace, task_torque, task_vector
from compliant_control.kernels import (
    Array,
    Matrix,
    Struct,
    Vec,
    assign,
    clip,
    cross,
    kernel,
    load,
    norm,
    times,
)
from compliant_control.model.dynamics import Dynamics, derive

POSTURE = 0.25
"""The posture's bandwidth, as a share of ω."""


class Servo(Struct):
    dynamics: Dynamics
    space: TaskSpace
    observer: Observer
    gains: Gains
    reference: Matrix  # `Stroke.state`
    posture: Array
    applied: Array  # The last torque.
    no_contact: Array
    torque: Array
    dt: float = 0.0
    follows: bool = False  # Else every joint holds the posture.


@kernel
def drive(s: Servo) -> None:
    """Write the torque, after pinocchio has run."""
    d, w = s.dynamics, POSTURE * s.gains.motion
    derive(d)
    if s.observer.primed:
        note_sent(s.observer, s.applied, False)
    else:
        note_sent(s.observer, d.gravity, True)
    observe(s.observer, d, s.no_contact, s.gains.observer, s.dt)
    spare = d.v.copy()
    for i in range(len(spare)):
        spare[i] = w * w * clip(s.posture[i] - d.q[i], -0.3, 0.3) - 2 * w * d.v[i]
    assign(s.torque, times(d.mass, spare) + d.bias - s.observer.disturbance)
    if s.follows:
        task_space.update(s.space, d)
        wanted = _acceleration(s) - times(s.space.jacobian, spare)
        assign(s.torque, s.torque + task_torque(s.space, wanted))


@kernel
def _acceleration(s: Servo) -> Array:
    """a − J̇v."""
    d, w = s.dynamics, s.gains.motion
    x, v, a = s.reference[0], s.reference[1], s.reference[2]
    linear = load(a, 0) + 2 * w * (load(v, 0) - d.velocity) + w * w * (load(x, 0) - d.position)
    upward = Vec(x[3], x[4], 1.0)
    error = cross(load(d.rotation.T[2], 0), upward / norm(upward))
    angular = _turn(a) + 2 * w * (_turn(v) - d.angular_velocity) + w * w * error
    return task_vector(
        s.space, d, linear - d.bias_acceleration, angular - d.angular_bias_acceleration
    )


@kernel
def _turn(rates: Array) -> Vec:
    """The rotation that changes the slopes so, near the level."""
    return Vec(-rates[4], rates[3], 0.0)
