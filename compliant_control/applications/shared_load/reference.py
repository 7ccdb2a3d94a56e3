"""Where the load should be: it waits, goes to the path and follows it, or it brakes."""

import numpy as np

from compliant_control.applications.shared_load.task import load_path
from compliant_control.kernels import Array, Matrix, bind, kernel, low_pass, minimum_jerk, store
from compliant_control.scenario import Scenario
from compliant_control.task.path import POSITION, Path, duration, sample
from compliant_control.task.time_scaling import TimeScaling, advance, has_stopped, in_time, rewind

SETTLING = 0.3
"""Seconds in which the observer learns the load, before it moves."""
BRAKING, MOST_BRAKING = 10.0, 3.0
"""1/s, and m/s². Harder braking would ask more of the grip's friction."""


class Reference:
    def __init__(self, scenario: Scenario) -> None:
        self.path, self.feed = load_path(scenario), TimeScaling(cruise=scenario.path.speed)
        self.duration = duration(self.path, scenario.path.speed)
        self.motion = np.zeros((3, 3))
        """Position, velocity and acceleration."""
        self._start = np.array(sample(self.path, 0.0)[0])
        self._move_speed, self._dt = scenario.control.move_speed, np.zeros(1)
        self._follow = bind(_follow, self.feed, self.path, self._dt, self.motion)
        self._from, self._move_time = self._start, 0.0

    @property
    def progress(self) -> float:
        return self.feed.s / self.path.length

    @property
    def arrived(self) -> bool:
        return has_stopped(self.feed, self.path)

    def begin(self, position: Array) -> None:
        rewind(self.feed)
        distance = float(np.linalg.norm(self._start - position))
        self._from = position
        self._move_time = max(1.875 * distance / self._move_speed, 2.5 * distance**0.5, 0.05)

    def follow(self, elapsed: float, dt: float) -> None:
        if elapsed < SETTLING + self._move_time:
            self.motion[:] = np.outer(
                minimum_jerk(elapsed - SETTLING, self._move_time), self._start - self._from
            )
            self.motion[0] += self._from
        else:
            self._dt[0] = dt
            self._follow()

    def leave_path(self, position: Array, velocity: Array) -> None:
        self.motion[:2], self.feed.speed = (position, velocity), 0.0

    def brake(self, dt: float) -> None:
        position, velocity, acceleration = self.motion
        rate = min(BRAKING, MOST_BRAKING / max(float(np.linalg.norm(velocity)), 1e-9))
        acceleration[:] = -rate * velocity
        position += dt * velocity
        velocity *= 1 - low_pass(rate, dt)


@kernel
def _follow(feed: TimeScaling, path: Path, dt: Array, motion: Matrix) -> None:
    advance(feed, path, dt[0])
    position, velocity, acceleration = in_time(feed, path, POSITION)
    store(motion[0], 0, position)
    store(motion[1], 0, velocity)
    store(motion[2], 0, acceleration)
