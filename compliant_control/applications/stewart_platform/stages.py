"""Keeps the top level, at its home height over where the base was at the start."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pinocchio as pin

from compliant_control.applications.estimator import ApplicationEstimate, JointEstimator
from compliant_control.applications.stewart_platform.base_filter import BaseFilter
from compliant_control.applications.stewart_platform.dynamics import STILL, BaseMotion
from compliant_control.applications.stewart_platform.laws import Law, Reference, still_top
from compliant_control.applications.stewart_platform.mechanism import Mechanism, Unreachable
from compliant_control.applications.stewart_platform.poses import write_poses
from compliant_control.applications.stewart_platform.stopping import StrokeGuard, stopping
from compliant_control.applications.supervisor import WorkSupervisor
from compliant_control.control.faults import STALE_INPUT, STROKE_LIMIT
from compliant_control.control.phases import WORK
from compliant_control.control.signals import Demand, JointCommand, Mode
from compliant_control.control.supervision.latch import Finding, check_speed
from compliant_control.control.telemetry import Telemetry
from compliant_control.kernels import Array, minimum_jerk

ENGAGE = 1.0
"""Seconds in which the top goes from riding the base to standing still."""
FIRST_WAIT = 0.5
"""Seconds for which a task waits for the base's measurements."""
BLIND_DAMPING = 10.0
"""1/s: a leg's force per speed, over the mass whose weight it bears, while the pose is unknown."""
STILL_LEG = 0.02
"""m/s, below which a leg counts as still."""


class PlatformEstimate(ApplicationEstimate):
    """The top's pose on the base, and the base's motion."""

    mechanism: Mechanism
    located: bool = False  # `mechanism` has a pose with these strokes.
    base: BaseMotion = STILL
    silence: float = 0.0  # Seconds without the base's measurements, once that is too long; else 0.


@dataclass
class PlatformReference:
    """What the legs should do."""

    start: Array
    """The strokes and their rates, as the phase began."""
    legs: Reference
    stops: bool = True
    top: Any = None
    """The pose in the world that is held, once the base has been seen."""
    progress: float = 0.0


@dataclass
class PlatformEstimator(JointEstimator):
    """Filters the base's motion, and solves for the top's pose."""

    base: BaseFilter
    timeout: float

    def update(self, reference: PlatformReference, estimate: PlatformEstimate) -> None:
        self.base.advance(estimate.clock.dt)
        self.base.correct(estimate.motion)
        estimate.silence = self.base.silence if self.base.silence > self.timeout else 0.0
        if estimate.silence:
            self.base.halt()
        estimate.base = self.base.motion
        mechanism = estimate.mechanism
        guess = mechanism.pose * pin.exp6(estimate.clock.dt * mechanism.twist)
        try:
            mechanism.solve(estimate.q, estimate.v, guess)
            estimate.located = True
        except Unreachable:
            estimate.located = False


@dataclass
class PlatformSupervisor(WorkSupervisor):
    """Watches the legs and the base's sensors, while the work lasts."""

    guard: StrokeGuard
    speed_limits: Array
    still = STILL_LEG

    def findings(
        self,
        estimate: PlatformEstimate,
        reference: PlatformReference,
        command: JointCommand,
        mode: Mode,
    ) -> Iterator[Finding]:
        if mode.phase != WORK:
            return
        if leg := self.guard.running_out(estimate.q, estimate.v):
            yield STROKE_LIMIT, leg
        if not estimate.located:
            yield STROKE_LIMIT, int(abs(estimate.q - reference.start[0]).argmax()) + 1
        yield check_speed(0.0, 1.0, estimate.v, self.speed_limits)
        if estimate.silence and (reference.top is not None or mode.elapsed > FIRST_WAIT):
            yield STALE_INPUT, min(estimate.silence, mode.elapsed)

    def is_done(self, reference: PlatformReference, mode: Mode) -> bool:
        return reference.progress >= 1


@dataclass
class PlatformGenerator:
    """The strokes that keep the top still, or that stop the legs."""

    aim: Mechanism
    duration: float
    engaged: float = 0.0

    def advance(self, mode: Mode, estimate: PlatformEstimate, reference: PlatformReference) -> None:
        working = mode.phase == WORK
        if mode.elapsed == 0:
            reference.start[0] = estimate.q
            reference.start[1] = 0.0 if working else estimate.v
        if working and mode.entered:
            reference.top = None
            self.engaged = 0.0
        if working:
            reference.progress = min(mode.elapsed / self.duration, 1.0)
        reference.stops = not working or estimate.silence > 0
        if reference.stops:
            reference.legs = stopping(reference.start[0], reference.start[1], mode.elapsed)
        else:
            reference.legs = self._keep_still(estimate, reference)

    def _keep_still(self, estimate: PlatformEstimate, reference: PlatformReference) -> Reference:
        pose = estimate.base.pose
        if reference.top is None:
            heading = pin.rpy.rotate("z", pin.rpy.matrixToRpy(pose.rotation)[2])
            reference.top = pin.SE3(heading, pose.translation) * self.aim.home
        still = still_top(self.aim, reference.top, estimate.base)
        self.engaged += estimate.clock.dt
        if self.engaged >= ENGAGE:
            return still
        s, ds, dds = minimum_jerk(self.engaged, ENGAGE)
        way = still.strokes - reference.start[0]
        return Reference(
            reference.start[0] + s * way,
            s * still.rates + ds * way,
            s * still.accelerations + 2 * ds * still.rates + dds * way,
        )


@dataclass
class PlatformLaw:
    """The baseline would overshoot into the end stops, so inverse dynamics does all stopping."""

    working: Law
    stopping: Law

    def act(
        self,
        mode: Mode,
        estimate: PlatformEstimate,
        reference: PlatformReference,
        command: JointCommand,
        demand: Demand,
    ) -> None:
        law = self.stopping if reference.stops else self.working
        if estimate.located:
            demand.motion_torque[:] = law.forces(reference.legs, estimate.base, estimate.clock.dt)
        else:
            demand.motion_torque[:] = estimate.gravity * (1 - BLIND_DAMPING / 9.81 * estimate.v)


class PlatformRecorder:
    """The poses of top and base go in `extra`."""

    def record(
        self,
        mode: Mode,
        estimate: PlatformEstimate,
        reference: PlatformReference,
        telemetry: Telemetry,
    ) -> None:
        write_poses(telemetry.named, estimate.base.pose, estimate.mechanism.pose)
        telemetry.named["progress"] = reference.progress
        if reference.top is not None:
            telemetry.named["position_target"] = reference.top.translation
