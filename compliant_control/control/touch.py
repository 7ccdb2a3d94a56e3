"""Feels the true surface's normal n and its friction, from force and motion together.

A tool that slides along t meets the force F = |F| (n cos γ − t sin γ), where tan γ = μ. So

    sin γ = the mean of −F·ẋ / (|F| |ẋ|)          n ∝ F/|F| + t sin γ

The first needs no normal, since a tool in contact moves along the true surface. The second is as
quick as the sensor, and friction does not tilt it. Both are averaged over distance and not over
time, so a tool that stands still, or sticks, forgets nothing.

What is kept is the tilt from the described normal. An unknown surface is described as a plane.
"""

import math

from compliant_control.control.contact import Contact
from compliant_control.control.law import Reference
from compliant_control.kernels import Struct, kernel
from compliant_control.kernels.linalg import clip, share
from compliant_control.kernels.vec import ZERO, Vec, cross, dot, norm, tangent, unit
from compliant_control.model.dynamics import Dynamics
from compliant_control.scenario import Scenario
from compliant_control.scenario.rivals import OWN_LAW

SLIPPING = 0.001
"""m/s, above which friction is taken to oppose the motion."""
LEAST_FORCE = 1.0
"""Newtons. The direction of a smaller force says too little to overrule a description."""
FRICTION_LENGTH, FRICTION_BANDWIDTH = 0.01, 5.0
USUAL_DRAG, GUESS_LENGTH = 0.2, 0.0002
"""The first guess of sin γ, and the metres of sliding that it counts for on a hard surface."""
LEAN_LENGTH, FASTEST_LEAN, LEAN_BANDWIDTH = 0.005, 0.6, 25.0
"""The tool's axis and the ball's centre follow the tilt over these metres, up to these rad/s."""


class Touch(Struct):
    explores: bool  # The surface is unknown.
    length: float  # Metres over which the tilt is averaged.
    bandwidth: float  # 1/s, which that may not exceed.
    least_tilt: float  # A smaller one is taken for noise.
    most_tilt: float

    described: Vec = ZERO  # The described normal.
    tilt: Vec = ZERO  # n, less that.
    drag: float = USUAL_DRAG  # sin γ
    travelled: float = 0.0
    lean: Vec = ZERO  # The tilt in use, smoothed.
    lean_rate: Vec = ZERO


def make_touch(scenario: Scenario) -> Touch:
    """A drawing that is roughly right is corrected gently, and not at all where it is right."""
    if scenario.surface.type == "unknown":
        return Touch(explores=True, length=0.0005, bandwidth=80.0, least_tilt=0.0, most_tilt=1.1)
    ours = scenario.control.law == OWN_LAW  # The rivals are tuned on the described normal.
    able = scenario.sensor.present and scenario.force.peak >= LEAST_FORCE
    most = 0.3 if ours and able and scenario.control.feels_surface else 0.0
    return Touch(explores=False, length=0.005, bandwidth=10.0, least_tilt=0.01, most_tilt=most)


@kernel
def forget(touch: Touch) -> None:
    touch.tilt = touch.lean = touch.lean_rate = ZERO
    touch.drag, touch.travelled = USUAL_DRAG, 0.0


@kernel
def felt_normal(touch: Touch) -> Vec:
    size = norm(touch.tilt)
    if size <= touch.least_tilt:
        return touch.described
    return unit(touch.described + (1 - touch.least_tilt / size) * touch.tilt, touch.described)


@kernel
def friction(touch: Touch) -> float:
    """μ"""
    return touch.drag / math.sqrt(1 - touch.drag**2)


@kernel
def feel_slide(
    touch: Touch, d: Dynamics, contact: Contact, force: Vec, radius: float, dt: float
) -> None:
    """Take in a cycle of sliding. `force` is unfiltered, so that it is in step with the motion."""
    n, size = felt_normal(touch), norm(force)
    slip = d.velocity + cross(d.angular_velocity, -radius * n)
    speed, pointing = norm(tangent(slip, n)), unit(force, n)
    if speed < SLIPPING:
        return
    # What the surface gives way by is no motion along it.
    along = slip + contact.compliance * contact.force_rate * n
    touch.travelled += speed * dt
    guess = GUESS_LENGTH + contact.compliance * size
    rate = max(min(speed / FRICTION_LENGTH, FRICTION_BANDWIDTH), speed / (guess + touch.travelled))
    touch.drag += share(rate, dt) * (-dot(pointing, along) / speed - touch.drag)
    touch.drag = clip(touch.drag, -0.3, 0.9)
    normal = unit(pointing + touch.drag / speed * tangent(slip, n), n)
    turn_to(touch, normal, share(min(speed / touch.length, touch.bandwidth), dt))


@kernel
def turn_to(touch: Touch, normal: Vec, part: float) -> None:
    touch.tilt += part * (normal - touch.described - touch.tilt)
    if norm(touch.tilt) > touch.most_tilt:
        touch.tilt = touch.most_tilt * unit(touch.tilt, ZERO)


@kernel
def drape(touch: Touch, ref: Reference, x: Vec, radius: float, dt: float) -> None:
    """Lay the reference on the felt surface, by moving it along the described normal."""
    n, up = felt_normal(touch), touch.described
    turning = min(norm(ref.velocity) / LEAN_LENGTH, LEAN_BANDWIDTH / 2) * (n - up - touch.lean)
    turning = min(norm(turning), FASTEST_LEAN) * unit(turning, ZERO)
    touch.lean_rate += share(LEAN_BANDWIDTH, dt) * (turning - touch.lean_rate)
    touch.lean += dt * touch.lean_rate
    slope = (n - dot(n, up) * up) / dot(n, up)
    ref.position += radius * tangent(touch.lean, up)
    ref.velocity += radius * tangent(touch.lean_rate, up)
    ref.position -= dot(slope, ref.position - x) * up
    ref.velocity -= dot(slope, ref.velocity) * up
    ref.acceleration -= dot(slope, ref.acceleration) * up
    ref.angular_velocity -= cross(ref.axis, touch.lean_rate)
    ref.axis = unit(ref.axis - touch.lean, ref.axis)
