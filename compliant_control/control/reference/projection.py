"""Projects the reference onto the estimated surface, by moving it along the described normal."""

from compliant_control.control.arm_signals import ArmEstimate, Reference
from compliant_control.kernels import (
    ZERO,
    Struct,
    Vec,
    cross,
    dot,
    kernel,
    low_pass,
    norm,
    tangent,
    unit,
)
from compliant_control.task.tool import Tool

LEAN_LENGTH = 0.005
"""Metres of path over which the tool's axis and origin follow a tilt of the normal."""
FASTEST_LEAN = 0.6
"""rad/s, so that the wrist does not flick at an edge."""
LEAN_BANDWIDTH = 25.0
"""1/s, of that rate."""


class Projection(Struct):
    """The tilt of the normal that is in use, smoothed."""

    tool: Tool
    lean: Vec = ZERO
    lean_rate: Vec = ZERO


@kernel
def project(p: Projection, estimate: ArmEstimate, ref: Reference) -> None:
    """Change the reference's pose in place."""
    n = estimate.contact.normal
    up = estimate.contact.described_normal
    dt = estimate.clock.dt
    turning = min(norm(ref.velocity) / LEAN_LENGTH, LEAN_BANDWIDTH / 2) * (n - up - p.lean)
    turning = min(norm(turning), FASTEST_LEAN) * unit(turning, ZERO)
    p.lean_rate += low_pass(LEAN_BANDWIDTH, dt) * (turning - p.lean_rate)
    p.lean += dt * p.lean_rate
    slope = (n - dot(n, up) * up) / dot(n, up)
    ref.feeler = p.tool.feeler(ref.axis, ref.normal)
    ref.extent = p.tool.extent(ref.axis, ref.normal)
    ref.position += ref.extent * tangent(p.lean, up)
    ref.velocity += ref.extent * tangent(p.lean_rate, up)
    ref.position -= dot(slope, ref.position - estimate.dynamics.position) * up
    ref.velocity -= dot(slope, ref.velocity) * up
    ref.acceleration -= dot(slope, ref.acceleration) * up
    if ref.leans:
        ref.angular_velocity -= cross(ref.axis, p.lean_rate)
        ref.axis = unit(ref.axis - p.lean, ref.axis)
