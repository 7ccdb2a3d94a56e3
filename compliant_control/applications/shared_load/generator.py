"""Where the load should be: it waits, goes to the path and follows it, or it brakes."""

import numpy as np

from compliant_control.applications.shared_load.law import Goal
from compliant_control.applications.shared_load.signals import LoadEstimate, LoadReference
from compliant_control.applications.shared_load.task import load_path
from compliant_control.control.phases import WORK
from compliant_control.control.signals import Mode, enters
from compliant_control.kernels import (
    Array,
    Matrix,
    bind,
    clip,
    kernel,
    low_pass,
    minimum_jerk,
    store,
)
from compliant_control.scenario import Scenario
from compliant_control.task.path import POSITION, Path, sample
from compliant_control.task.time_scaling import TimeScaling, advance, has_stopped, in_time, rewind

SETTLING = 0.3
"""Seconds in which the observer learns the load, before it moves."""
BRAKING = 10.0
"""1/s, at which the speed of a load that stops dies away."""
MOST_BRAKING = 3.0
"""m/s². Harder braking would ask more of the grip's friction."""
SQUEEZE_BANDWIDTH = 10.0
"""1/s, at which the squeeze follows a change of its target."""
MOST_SQUEEZE = 2.5
"""In targets: the default of limits.force."""


class LoadGenerator:
    """`scenario` has the live settings."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.path = load_path(scenario)
        self._scaling = TimeScaling(cruise=scenario.path.speed)
        self._motion = np.zeros((3, 3))  # Position, velocity and acceleration.
        self._from = self._start = np.array(sample(self.path, 0.0)[0])
        self._dt = np.zeros(1)
        self._follow = bind(_follow, self._scaling, self.path, self._dt, self._motion)
        self._move_time = 0.0
        self._was_fresh = True

    def advance(self, mode: Mode, estimate: LoadEstimate, reference: LoadReference) -> None:
        anew = enters(mode, WORK)
        if anew:
            self._begin(estimate.grasp.center)
        if mode.phase == WORK:
            self._carry(mode.elapsed, estimate.clock.dt, reference)
        else:
            anew = mode.elapsed == 0 or not (estimate.fresh and self._was_fresh)  # It may drift.
            self._was_fresh = estimate.fresh
            self._brake(anew, estimate)
        if mode.standing_by:  # Go on squeezing as the other controller does, if that is harder.
            least = self.scenario.force.rows[0][1]
            reference.squeeze = clip(
                estimate.squeeze, least, self.scenario.force.peak * MOST_SQUEEZE / 2
            )
        if anew or (estimate.empty and estimate.has_load):
            position, velocity, acceleration = self._motion
            reference.goal = Goal(
                position, velocity, acceleration, estimate.grasp.axis, estimate.q.copy()
            )
        reference.speed = self._scaling.speed
        reference.progress = self._scaling.s / self.path.length
        reference.arrived = has_stopped(self._scaling, self.path)

    def _begin(self, position: Array) -> None:
        rewind(self._scaling)
        distance = float(np.linalg.norm(self._start - position))
        self._from = position
        cruising = 1.875 * distance / self.scenario.control.move_speed
        self._move_time = max(cruising, 2.5 * distance**0.5, 0.05)

    def _carry(self, elapsed: float, dt: float, reference: LoadReference) -> None:
        if elapsed < SETTLING + self._move_time:
            part = minimum_jerk(elapsed - SETTLING, self._move_time)
            self._motion[:] = np.outer(part, self._start - self._from)
            self._motion[0] += self._from
        else:
            self._scaling.cruise = self.scenario.path.speed
            self._dt[0] = dt
            self._follow()
        shares, forces = zip(*self.scenario.force.rows, strict=True)
        wanted = float(np.interp(self._scaling.s / self.path.length, shares, forces))
        reference.squeeze += low_pass(SQUEEZE_BANDWIDTH, dt) * (wanted - reference.squeeze)

    def _brake(self, anew: bool, estimate: LoadEstimate) -> None:
        position, velocity, acceleration = self._motion
        if anew:
            position[:] = estimate.grasp.center
            velocity[:] = estimate.grasp.center_jacobian @ estimate.v * estimate.fresh
            self._scaling.speed = 0.0
        rate = min(BRAKING, MOST_BRAKING / max(float(np.linalg.norm(velocity)), 1e-9))
        acceleration[:] = -rate * velocity
        position += estimate.clock.dt * velocity
        velocity *= 1 - low_pass(rate, estimate.clock.dt)


@kernel
def _follow(scaling: TimeScaling, path: Path, dt: Array, motion: Matrix) -> None:
    advance(scaling, path, dt[0])
    for i, vector in enumerate(in_time(scaling, path, POSITION)):
        store(motion[i], 0, vector)
