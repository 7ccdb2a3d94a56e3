"""Estimates the true surface's normal n and its friction, from force and motion together.

A tool that slides along t meets the force F = |F| (n cos γ − t sin γ), where tan γ = μ. So

    sin γ = the mean of −F·ẋ / (|F| |ẋ|)          n ∝ F/|F| + t sin γ

The first needs no normal, since a tool in contact moves along the true surface. The second is as
quick as the sensor, and friction does not tilt it. Both are averaged over distance and not over
time, so a tool that stands still, or sticks, forgets nothing.

The friction of a powered tool does not oppose its travel, so its force says nothing of the normal.
A described normal then stands. An unknown one is kept square to the motion, which finds the slope
along the path. A described one also stands on a soft surface, whose own motion would pass for a
slope, and once the sensor has drifted sideways.

What is kept is the tilt from the described normal. An unknown surface is described as a plane.
"""

import math

from compliant_control.control.arm_signals import ArmEstimate, ArmMode, Reference, is_flying
from compliant_control.control.estimation.compliance import YIELDING
from compliant_control.control.estimation.side_bias import SideBias, forget_bias, learn_bias
from compliant_control.control.phases import APPROACH, PRESS, RETRACT, SLIDE, near_surface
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
    rotate,
    tangent,
    unit,
    unrotate,
)
from compliant_control.model.dynamics import tool_axis
from compliant_control.scenario import Scenario
from compliant_control.task.surface import MESH, Surface, probe
from compliant_control.task.tool import Tool

SLIPPING = 0.001
"""m/s, above which friction is taken to oppose the motion."""
LEAST_FORCE = 1.0
"""Newtons. The direction of a smaller force says too little to overrule a description."""
MOST_BIAS = 0.1
"""The same for a sensor that has drifted sideways by this share of the force."""
FRICTION_LENGTH = 0.01
"""Metres of sliding over which the friction is averaged."""
FRICTION_BANDWIDTH = 5.0
"""1/s, which that and the slope under a powered tool may not exceed."""
SLOPE_LENGTH = 0.005
"""Metres over which that slope is averaged."""
USUAL_DRAG = 0.2
"""The first guess of sin γ."""
GUESS_LENGTH = 0.0002
"""The metres of sliding that it counts for on a hard surface."""
TURNING = 10.0
"""1/s, at which n turns while the tool does not slide."""
GEARED_BANDWIDTH = 2.0
"""1/s, for the tilt of a described surface. A quicker one feeds the resonance of a geared arm."""
SPIN_LEVER = 0.008
"""Metres. A larger moment about the normal, over the force, comes from a pad that spins."""
SPIN_BANDWIDTH = 20.0
"""1/s, over which that moment is averaged."""


class SurfaceEstimator(Struct):
    """The described surface, and what has been found to differ."""

    surface: Surface
    tool: Tool
    bias: SideBias
    explores: bool  # The surface is unknown.
    length: float = 0.005  # Metres over which the tilt is averaged.
    bandwidth: float = 10.0  # 1/s, which that may not exceed.
    least_tilt: float = 0.01  # A smaller one is taken for noise.
    most_tilt: float

    powered: bool = False  # The tool vibrates or spins.
    spin: float = 0.0  # The moment about n, low-passed.
    described: Vec = ZERO  # The described normal.
    tilt: Vec = ZERO  # n, less that.
    drag: float = USUAL_DRAG  # sin γ
    travelled: float = 0.0


def make_surface_estimator(scenario: Scenario, surface: Surface, tool: Tool) -> SurfaceEstimator:
    """A drawing that is roughly right is corrected gently, and not at all where it is right."""
    if scenario.surface.type == "unknown":
        return SurfaceEstimator(
            surface=surface,
            tool=tool,
            bias=SideBias(),
            explores=True,
            length=0.0005,
            bandwidth=80.0,
            least_tilt=0.0,
            most_tilt=1.1,
        )
    able = scenario.sensor.present and scenario.peak_force >= LEAST_FORCE
    able = able and scenario.tool_shape.type == "ball"  # Another shape bears where it may.
    most = 0.3 if able and scenario.control.feels_surface else 0.0
    return SurfaceEstimator(
        surface=surface, tool=tool, bias=SideBias(), explores=False, most_tilt=most
    )


@kernel
def locate(
    s: SurfaceEstimator, mode: ArmMode, reference: Reference, sensed: bool, estimate: ArmEstimate
) -> None:
    """Write where the tool stands to the surface. `sensed`: the wrench is of this cycle."""
    d = estimate.dynamics
    contact = estimate.contact
    wrench = estimate.wrench
    dt = estimate.clock.dt
    # Near the surface the tool touches as planned: a pad that rocks does not change rims.
    planned = near_surface(mode.phase)
    distance, s.described = probe(s.surface, d.position + (reference.feeler if planned else ZERO))
    if is_flying(mode) and s.surface.kind == MESH:  # Straight, though a wall may be nearer.
        s.described = reference.normal
        distance = reference.extent + dot(d.position - reference.foot, reference.normal)
    force = wrench.raw_force if wrench.present else contact.residual_force
    touching = min(contact.force, dot(force, contact.normal)) > reference.touch_force
    s.spin += low_pass(SPIN_BANDWIDTH, dt) * (dot(wrench.moment, contact.normal) - s.spin)
    spins = touching and abs(s.spin) > SPIN_LEVER * max(contact.force, LEAST_FORCE)
    s.powered = spins or wrench.vibration > 0
    lifted = mode.phase not in (PRESS, SLIDE) and (mode.phase != RETRACT or mode.lifted_at >= 0)
    # A tool that a bump has thrown off must not fly on along the bump's slope.
    thrown = mode.phase == SLIDE and not (touching or s.explores)
    if mode.phase == APPROACH or mode.standing_by:
        s.tilt = ZERO
        s.drag = USUAL_DRAG
        s.travelled = 0.0
        forget_bias(s.bias)
    elif mode.phase == SLIDE and touching and sensed:
        _slide(s, mode, estimate, force, reference)
    elif mode.phase == PRESS and touching and s.explores and not s.powered:
        _turn_to(s, unit(force, contact.normal), low_pass(TURNING, dt))
    elif lifted or thrown:
        _turn_to(s, s.described, low_pass(TURNING, dt))
    contact.normal = _normal(s)
    contact.described_normal = s.described
    contact.friction = s.drag / math.sqrt(1 - s.drag**2)
    gap = distance - (reference.extent if planned else s.tool.extent(tool_axis(d), s.described))
    contact.height += gap - contact.gap + dt * dot(contact.normal - s.described, d.velocity)
    contact.gap = gap


@kernel
def _normal(s: SurfaceEstimator) -> Vec:
    size = norm(s.tilt)
    if size <= s.least_tilt:
        return s.described
    return unit(s.described + (1 - s.least_tilt / size) * s.tilt, s.described)


@kernel
def _slide(
    s: SurfaceEstimator, mode: ArmMode, estimate: ArmEstimate, force: Vec, reference: Reference
) -> None:
    """Take in a cycle of sliding. `force` is unfiltered, so that it is in step with the motion.

    The reference's velocity stands in for that of a tool that shakes.
    """
    d = estimate.dynamics
    contact = estimate.contact
    dt = estimate.clock.dt
    n = _normal(s)
    lever = s.tool.contact_point(tool_axis(d), n)
    slip = reference.velocity if s.powered else d.velocity + cross(d.angular_velocity, lever)
    speed = norm(tangent(slip, n))
    if speed < SLIPPING:
        return
    force -= rotate(d.rotation, s.bias.force)
    # What the surface gives way by is no motion along it.
    along = slip + contact.compliance * contact.force_rate * n
    s.travelled += speed * dt
    guess = GUESS_LENGTH + contact.compliance * norm(force)
    rate = max(min(speed / FRICTION_LENGTH, FRICTION_BANDWIDTH), speed / (guess + s.travelled))
    pointing = unit(force, n)
    s.drag += low_pass(rate, dt) * (-dot(pointing, along) / speed - s.drag)
    s.drag = clip(s.drag, -0.3, 0.9)
    bandwidth = s.bandwidth if s.explores or mode.rigid else GEARED_BANDWIDTH
    part = low_pass(min(speed / s.length, bandwidth), dt)
    if not s.explores and (s.powered or contact.compliance > YIELDING):
        _turn_to(s, s.described, part)
    elif s.powered:
        slope = (dot(d.velocity, n) + contact.compliance * contact.force_rate) / speed
        part = low_pass(min(speed / SLOPE_LENGTH, FRICTION_BANDWIDTH), dt)
        _turn_to(s, n - slope / speed * tangent(slip, n), part)
    else:
        felt = unit(pointing + s.drag / speed * tangent(slip, n), n)
        drifted = not s.explores and norm(s.bias.force) > MOST_BIAS * reference.force
        _turn_to(s, s.described if drifted else felt, part)
        if estimate.wrench.present:
            heading = unrotate(d.rotation, tangent(slip, n) / speed)
            learn_bias(s.bias, s.drag, contact.force, heading, dt)


@kernel
def _turn_to(s: SurfaceEstimator, normal: Vec, part: float) -> None:
    s.tilt += part * (normal - s.described - s.tilt)
    if norm(s.tilt) > s.most_tilt:
        s.tilt = s.most_tilt * unit(s.tilt, ZERO)
