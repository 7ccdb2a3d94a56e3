"""Feels the true surface's normal n and its friction, from force and motion together.

A tool that slides along t meets the force F = |F| (n cos γ − t sin γ), where tan γ = μ. So

    sin γ = the mean of −F·ẋ / (|F| |ẋ|)          n ∝ F/|F| + t sin γ

The first needs no normal, since a tool in contact moves along the true surface. The second is as
quick as the sensor, and friction does not tilt it. Both are averaged over distance and not over
time, so a tool that stands still, or sticks, forgets nothing.

The friction of a powered tool does not oppose its travel, so its force says nothing of the normal.
A described normal then stands. An unknown one is kept square to the motion, which finds the slope
along the path. It also stands on a soft surface, whose own motion would pass for a slope.

What is kept is the tilt from the described normal. An unknown surface is described as a plane.
"""

import math

from compliant_control.control.contact import YIELDING, Contact
from compliant_control.control.law import Reference
from compliant_control.kernels import (
    ZERO,
    Struct,
    Vec,
    clip,
    cross,
    dot,
    kernel,
    low_pass,
    norm,
    tangent,
    unit,
)
from compliant_control.model.dynamics import Dynamics
from compliant_control.scenario import Scenario
from compliant_control.sensing.wrench import Sensor

SLIPPING = 0.001
"""m/s, above which friction is taken to oppose the motion."""
LEAST_FORCE = 1.0
"""Newtons. The direction of a smaller force says too little to overrule a description."""
FRICTION_LENGTH, FRICTION_BANDWIDTH = 0.01, 5.0
USUAL_DRAG, GUESS_LENGTH = 0.2, 0.0002
"""The first guess of sin γ, and the metres of sliding that it counts for on a hard surface."""
LEAN_LENGTH, FASTEST_LEAN, LEAN_BANDWIDTH = 0.005, 0.6, 25.0
"""The tool's axis and the ball's centre follow the tilt over these metres, up to these rad/s."""
SPIN_LEVER = 0.008
"""Metres. A larger moment about the normal, over the force, comes from a pad that spins."""
SPIN_BANDWIDTH = 20.0
"""1/s, over which that moment is averaged."""


class Touch(Struct):
    explores: bool  # The surface is unknown.
    length: float  # Metres over which the tilt is averaged.
    bandwidth: float  # 1/s, which that may not exceed.
    least_tilt: float  # A smaller one is taken for noise.
    most_tilt: float

    powered: bool = False  # The tool vibrates or spins.
    spin: float = 0.0  # The moment about n, low-passed.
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
    able = scenario.sensor.present and scenario.force.peak >= LEAST_FORCE
    most = 0.3 if able and scenario.control.feels_surface else 0.0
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
def notice_power(touch: Touch, sensor: Sensor, contact: Contact, touching: bool, dt: float) -> None:
    """Settle whether the tool is powered."""
    touch.spin += low_pass(SPIN_BANDWIDTH, dt) * (dot(sensor.moment, contact.normal) - touch.spin)
    spins = touching and abs(touch.spin) > SPIN_LEVER * max(contact.force, LEAST_FORCE)
    touch.powered = spins or sensor.vibration.present


@kernel
def feel_slide(
    touch: Touch, d: Dynamics, contact: Contact, force: Vec, travel: Vec, radius: float, dt: float
) -> None:
    """Take in a cycle of sliding. `force` is unfiltered, so that it is in step with the motion.

    `travel` is the reference's velocity, which stands in for that of a tool that shakes.
    """
    n, size = felt_normal(touch), norm(force)
    slip = travel if touch.powered else d.velocity + cross(d.angular_velocity, -radius * n)
    speed, pointing = norm(tangent(slip, n)), unit(force, n)
    if speed < SLIPPING:
        return
    # What the surface gives way by is no motion along it.
    along = slip + contact.compliance * contact.force_rate * n
    touch.travelled += speed * dt
    guess = GUESS_LENGTH + contact.compliance * size
    rate = max(min(speed / FRICTION_LENGTH, FRICTION_BANDWIDTH), speed / (guess + touch.travelled))
    touch.drag += low_pass(rate, dt) * (-dot(pointing, along) / speed - touch.drag)
    touch.drag = clip(touch.drag, -0.3, 0.9)
    part = low_pass(min(speed / touch.length, touch.bandwidth), dt)
    if not touch.explores and (touch.powered or contact.compliance > YIELDING):
        turn_to(touch, touch.described, part)
    elif touch.powered:
        slope = (dot(d.velocity, n) + contact.compliance * contact.force_rate) / speed
        part = low_pass(min(speed / LEAN_LENGTH, FRICTION_BANDWIDTH), dt)
        turn_to(touch, n - slope / speed * tangent(slip, n), part)
    else:
        turn_to(touch, unit(pointing + touch.drag / speed * tangent(slip, n), n), part)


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
    touch.lean_rate += low_pass(LEAN_BANDWIDTH, dt) * (turning - touch.lean_rate)
    touch.lean += dt * touch.lean_rate
    slope = (n - dot(n, up) * up) / dot(n, up)
    ref.position += radius * tangent(touch.lean, up)
    ref.velocity += radius * tangent(touch.lean_rate, up)
    ref.position -= dot(slope, ref.position - x) * up
    ref.velocity -= dot(slope, ref.velocity) * up
    ref.acceleration -= dot(slope, ref.acceleration) * up
    ref.angular_velocity -= cross(ref.axis, touch.lean_rate)
    ref.axis = unit(ref.axis - touch.lean, ref.axis)
