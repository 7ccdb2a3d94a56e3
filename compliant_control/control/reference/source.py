"""Where the tool's motion along the surface comes from."""

from typing import Protocol

from compliant_control.control.arm_signals import ArmEstimate, ArmMode, Reference
from compliant_control.control.phases import APPROACH, MOVE, RETRACT, SLIDE, near_surface
from compliant_control.control.reference.rehearsal import rehearse
from compliant_control.control.reference.steering import Steering, set_down, steer
from compliant_control.control.signals import enters
from compliant_control.kernels import (
    ZERO,
    Array,
    Struct,
    assign,
    cross,
    dot,
    kernel,
    norm,
    tangent,
    unit,
)
from compliant_control.task.path import AXIS, BALANCE, HEADING, NORMAL, POSITION, Path
from compliant_control.task.time_scaling import (
    TimeScaling,
    advance,
    at_end,
    in_time,
    is_slow,
    rewind,
)

WORKING = 0.5
"""The share of its target from which the force works the surface."""


class Source(Protocol):
    """A path, or anything else that leads the tool."""

    def move(self, mode: ArmMode, estimate: ArmEstimate, reference: Reference) -> None:
        """Write the reference's fields from `position` to `slow`, except for the posture.

        This is called in every phase. The pose is that on the described surface, lifted to the
        tool's height, and is read only near the surface.
        """


class PathSource(Struct):
    """A `Source` that runs along a path by its time scaling, or is steered from its start."""

    path: Path
    scaling: TimeScaling
    steering: Steering
    dwell: float = 0.0  # Seconds at full force before it sets off.
    stroke: int = 0  # The path's place in the job,
    before: float = 0.0  # the share of the job that comes before it,
    share: float = 1.0  # and its own.
    worked: float = 0.0  # The arc length up to which the tool has surely pressed,
    pose: Array  # and the joint positions there.
    ended: bool = False  # The tool has lifted at the path's end.

    @kernel
    def move(self, mode: ArmMode, estimate: ArmEstimate, reference: Reference) -> None:
        scaling = self.scaling
        if enters(mode, MOVE):
            rewind(scaling)
            scaling.s = self.path.begins
        elif mode.entered:
            scaling.speed = scaling.acceleration = 0.0
        steered = len(self.steering.fence) > 0
        slides = mode.phase == SLIDE and mode.elapsed >= self.dwell
        if slides:
            _note_work(self, estimate, reference)
        if slides and not steered:
            scaling.pace = mode.pace
            scaling.halting = mode.halting or mode.searching
            advance(scaling, self.path, estimate.clock.dt)
        elif mode.phase == APPROACH and mode.rehearsal > 0 and not (self.path.stays or steered):
            rehearse(scaling, self.path, mode)
        reference.speed = scaling.speed
        reference.progress = scaling.s / self.path.length
        reference.stroke = self.stroke
        reference.at_end = at_end(scaling, self.path)
        reference.slow = is_slow(scaling)
        if near_surface(mode.phase):
            follow_path(scaling, self.path, estimate.contact.gap, reference)
        if steered:
            _steer(self, mode, estimate, reference)
        reference.job_progress = self.before + self.share * reference.progress
        if enters(mode, RETRACT):
            self.ended = reference.at_end


@kernel
def _note_work(source: PathSource, estimate: ArmEstimate, reference: Reference) -> None:
    """The reference is still the last cycle's. The tool counts as behind it by all of its error."""
    if estimate.fresh and estimate.contact.force > WORKING * reference.force:
        miss = tangent(reference.position - estimate.dynamics.position, reference.normal)
        behind = 0.0 if source.path.stays else norm(miss)
        source.worked = max(source.worked, source.scaling.s - behind)
        assign(source.pose, estimate.dynamics.steady_q)


@kernel
def _steer(source: PathSource, mode: ArmMode, estimate: ArmEstimate, reference: Reference) -> None:
    steering = source.steering
    steering.age += estimate.clock.dt
    reference.progress = 1.0 if steering.ended else 0.0
    if enters(mode, APPROACH):
        set_down(steering, estimate, reference)
    if near_surface(mode.phase):
        slid = mode.elapsed - source.dwell
        steer(steering, source.scaling, source.path, slid, mode, estimate, reference)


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
