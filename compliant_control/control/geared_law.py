"""The law on and near the surface, for an arm with gearboxes.

It is the force control plus the motion control of law.py, taken on the reference and not on the
late measurement. The servo (servo.py) corrects the rest in joint space.

    τ_force  = M J⁺n (nᵀẍ*) + Jᵀ(n F − W̄ₜ)
    τ_motion = M J⁺(P ẍ* − J̇v) + h + servo(J⁺(ẋ* + n v_ref) − v, Δq)

    F = −f* + kₚ ē          v_ref = u          b u̇ = kᵢ e          e = f − f*

The measured force is not cancelled: through the joints' springs that would make the contact ring.
The arm leans on the surface with f*, and only the integral u corrects it. b is the servo's damping
along the normal. Δq is shifted along J⁺n until the servo's spring does no work that way, so the
tool has no spring across the surface. W̄ₜ is the sliding friction that is expected, plus a slow
copy of what else the sensor reads along the surface.

On a hard surface kₚ is negative. The low-passed error ē is late, and so that damps the contact,
by as much as the integral takes away. On a soft one kₚ rises, from the estimated stiffness.
"""

import numpy as np

from compliant_control.control.contact import Contact
from compliant_control.control.force_loop import RETREAT, ForceLoop, inward_speed
from compliant_control.control.law import POSTURE_PULL, Posture, Reference, limit_push
from compliant_control.control.servo import Servo, spring_torque
from compliant_control.control.task_space import TaskSpace, joint_motion, keep_null_part
from compliant_control.kernels import (
    ZERO,
    Array,
    Struct,
    Vec,
    assign,
    clip,
    cross,
    inner,
    kernel,
    load,
    low_pass,
    norm,
    tangent,
)
from compliant_control.model.dynamics import Dynamics
from compliant_control.sensing.wrench import Sensor

LATE_GAIN = 0.47
"""−kₚ on a hard surface."""
ERROR_BANDWIDTH = 125.0
"""1/s, of ē."""
MOST_ERROR = 0.4
"""The share of f* to which ē is clipped, so that a bump is not pushed into."""
INTEGRAL = 7.0
"""kᵢ on a hard surface, 1/s."""
SOFT_BANDWIDTH = 14.0
"""1/s. A surface of stiffness k adds this times b / k to kₚ."""
SOFT_INTEGRAL = 3.0
"""1/s. It adds this times as much to kᵢ."""
SIDE_BANDWIDTH = 11.0
"""1/s, of the slow part of W̄ₜ."""
RISING_BANDWIDTH = 5.0
"""1/s, at which the tool's speed along n is taken for the surface's."""
LEAST_RISING = 0.002
"""m/s of it that are taken for the force loop's own corrections."""
SLIPPING = 0.003
"""m/s over which the expected friction builds up."""
POSTURE_BANDWIDTH = 1.0
"""1/s, at which the null space returns to its posture."""
MOST_NULL_ERROR = 0.05
"""rad by which it may fall behind. Beyond that the reference gives way."""
PUSH_RATIO = 2.0
"""The most that the push may be, over the force that answers it."""
REBOUND = 3.0
"""The speed at which a tool that has lifted is brought back, over its low-passed rising."""
MOST_SOFTNESS = 3.0
"""The most that a soft surface adds to kₚ."""


class Leaning(Struct):
    """What the law remembers of the contact."""

    force: float = 0.0  # f, low-passed.
    error: float = 0.0  # ē
    side_force: Vec = ZERO  # The slow part of W̄ₜ.
    moment: Vec = ZERO
    rising: float = 0.0  # The tool's speed along n, low-passed.
    null_error: Array  # How far the joints have fallen behind their reference in the null space.


def make_leaning(joints: int) -> Leaning:
    """The state before any contact."""
    return Leaning(null_error=np.zeros(joints))


@kernel
def let_go(leaning: Leaning) -> None:
    """Forget the contact."""
    leaning.force = leaning.error = leaning.rising = 0.0
    leaning.side_force = leaning.moment = ZERO
    assign(leaning.null_error, np.zeros(len(leaning.null_error)))


@kernel
def posture_velocity(d: Dynamics, space: TaskSpace, posture: Posture) -> Array:
    """The motion in the null space: toward the posture, and away from joint limits."""
    away = np.empty(len(d.q))
    for i in range(len(away)):
        error = clip(posture.positions[i] - d.q[i], -POSTURE_PULL, POSTURE_PULL)
        away[i] = POSTURE_BANDWIDTH * (error + limit_push(posture, d.q[i], i))
    keep_null_part(space, away)
    return away


@kernel
def fall_behind(leaning: Leaning, space: TaskSpace, velocity_error: Array, dt: float) -> None:
    """Add up the null space's part of the joints' velocity error."""
    error = leaning.null_error
    error += dt * velocity_error
    keep_null_part(space, error)
    for i in range(len(error)):
        error[i] = clip(error[i], -MOST_NULL_ERROR, MOST_NULL_ERROR)


@kernel
def path_torque(
    leaning: Leaning, servo: Servo, d: Dynamics, space: TaskSpace, ref: Reference, n: Vec, up: Array
) -> Array:
    """The servo's spring, K Δq. `up` is J⁺n."""
    tilt = cross(load(d.rotation.T[2], 0), ref.axis)
    miss = joint_motion(space, d, tangent(ref.position - d.position, n), tilt)
    spring = spring_torque(servo, miss + leaning.null_error)
    lifting = spring_torque(servo, up)
    return spring - inner(up, spring) / max(inner(up, lifting), 1e-9) * lifting


@kernel
def side_load(
    leaning: Leaning,
    servo: Servo,
    sensor: Sensor,
    n: Vec,
    velocity: Vec,
    friction: float,
    dt: float,
) -> Vec:
    """W̄ₜ, for a tool that is to slide at `velocity` against a friction of that many newtons."""
    expected = -friction / max(norm(velocity), SLIPPING) * velocity
    part = low_pass(SIDE_BANDWIDTH * servo.pace, dt)
    leaning.side_force += part * (sensor.force - expected - leaning.side_force)
    leaning.side_force = tangent(leaning.side_force, n)
    leaning.moment += part * (sensor.moment - leaning.moment)
    return expected + leaning.side_force


@kernel
def surface_rising(leaning: Leaning, speed: float, dt: float) -> float:
    """How fast the surface carries the tool along n, from the tool's `speed` that way."""
    leaning.rising += low_pass(RISING_BANDWIDTH, dt) * (speed - leaning.rising)
    return leaning.rising - clip(leaning.rising, -LEAST_RISING, LEAST_RISING)


@kernel
def weigh_in(leaning: Leaning, servo: Servo, f: float, target: float, dt: float) -> None:
    """Take in the pressing force."""
    part = low_pass(ERROR_BANDWIDTH * servo.pace, dt)
    leaning.force += part * (f - leaning.force)
    leaning.error += part * (f - target - leaning.error)


@kernel
def most_push(leaning: Leaning, loop: ForceLoop, contact: Contact, b: float) -> float:
    """The push may not outgrow the force that answers it.

    So a tool that has lost the surface closes in no faster than it would in the approach. One that
    has just bounced off is also pulled back, as far as it has risen.
    """
    speed = inward_speed(loop, contact) + REBOUND * max(leaning.rising, 0.0)
    return PUSH_RATIO * max(leaning.force, 0.0) + b * speed


@kernel
def pressing_force(
    leaning: Leaning,
    servo: Servo,
    loop: ForceLoop,
    contact: Contact,
    f: float,
    b: float,
    gain: float,
    learn: bool,
    dt: float,
) -> float:
    """−F. It also moves u on, on a hard surface only with `learn`. `gain` scales the feedback."""
    gain *= servo.pace
    softness = min(SOFT_BANDWIDTH * b * contact.compliance, MOST_SOFTNESS)
    error = clip(leaning.error, -MOST_ERROR * loop.target, MOST_ERROR * loop.target)
    wanted = loop.target + LATE_GAIN * error - gain * softness * leaning.error
    most = most_push(leaning, loop, contact, b)
    if wanted >= most:
        loop.surface_speed = min(loop.surface_speed, 0.0) * (1 - low_pass(INTEGRAL, dt))
        return most
    k_i = gain * (learn * INTEGRAL + SOFT_INTEGRAL * softness)
    speed = loop.surface_speed + k_i / b * (f - loop.target) * dt
    loop.surface_speed = clip(speed, -RETREAT, RETREAT)
    return wanted
