"""Where the tool's motion along the surface comes from."""

from typing import Protocol

from compliant_control.control.arm_signals import ArmEstimate, ArmMode, Reference
from compliant_control.control.phases import APPROACH, MOVE, SLIDE, near_surface
from compliant_control.control.reference.rehearsal import rehearse
from compliant_control.control.signals import enters
from compliant_control.kernels import ZERO, Struct, cross, dot, kernel, unit
from compliant_control.task.path import AXIS, BALANCE, HEADING, NORMAL, POSITION, Path
from compliant_control.task.time_scaling import (
    TimeScaling,
    advance,
    at_end,
    in_time,
    is_slow,
    rewind,
)


class Source(Protocol):
    """A path, or anything else that leads the tool."""

    def move(self, mode: ArmMode, estimate: ArmEstimate, reference: Reference) -> None:
        """Write the reference's fields from `position` to `slow`, except for the posture.

        This is called in every phase. The pose is that on the described surface, lifted to the
        tool's height, and is read only near the surface.
        """


class PathSource(Struct):
    """A `Source` that runs along a path, as fast as its time scaling allows."""

    path: Path
    scaling: TimeScaling
    dwell: float = 0.0  # Seconds at full force before it sets off.
    stroke: int = 0  # The path's place in the job,
    before: float = 0.0  # the share of the job that comes before it,
    share: float = 1.0  # and its own.

    @kernel
    def move(self, mode: ArmMode, estimate: ArmEstimate, reference: Reference) -> None:
        scaling = self.scaling
        if enters(mode, MOVE):
            rewind(scaling)
        elif mode.entered:
            scaling.speed = scaling.acceleration = 0.0
        if mode.phase == SLIDE and mode.elapsed >= self.dwell:
            scaling.pace = mode.pace
            scaling.halting = mode.halting or mode.searching
            advance(scaling, self.path, estimate.clock.dt)
        elif mode.phase == APPROACH and mode.rehearsal > 0 and not self.path.stays:
            rehearse(scaling, self.path, mode)
        reference.speed = scaling.speed
        reference.progress = scaling.s / self.path.length
        reference.job_progress = self.before + self.share * reference.progress
        reference.stroke = self.stroke
        reference.at_end = at_end(scaling, self.path)
        reference.slow = is_slow(scaling)
        if near_surface(mode.phase):
            follow_path(scaling, self.path, estimate.contact.gap, reference)


@kernel
def follow_path(scaling: TimeScaling, path: Path, height: float, reference: Reference) -> None:
    """Take the pose from the path, lifted to a height."""
    x, dx, ddx = in_time(scaling, path, POSITION)
    n, dn, ddn = in_time(scaling, path, NORMAL)
    z, dz, ddz = in_time(scaling, path, AXIS)
    reference.foot = x
    reference.normal = unit(n, n)
    reference.position = x + height * n
    reference.velocity = dx + height * dn
    reference.acceleration = ddx + height * ddn
    reference.axis = z
    reference.angular_velocity = cross(z, dz)
    reference.angular_acceleration = cross(z, ddz)
    reference.leans = path.leans
    reference.lies_flat = path.lies_flat
    reference.heading = ZERO
    if path.holds_heading:
        x, dx, ddx = in_time(scaling, path, HEADING)
        reference.heading = x
        reference.angular_velocity += dot(cross(x, dx), z) * z
        reference.angular_acceleration += dot(cross(x, ddx), z) * z
    if path.lies_flat:
        reference.balance = in_time(scaling, path, BALANCE)[0]
