"""The paddle's reference: x, y, z and the two slopes of its normal.

A mirror law reverses the paddle's velocity at each impact, which no arm can do. So the reference
takes a minimum-jerk trajectory to where the law wants it a moment ahead, and joins the law before
the ball lands.
"""

import math

import numpy as np

from compliant_control.applications.juggling.impact import Ball
from compliant_control.applications.juggling.laws import slopes, stroke_ratio
from compliant_control.applications.juggling.settings import Juggling
from compliant_control.kernels import Matrix, Vec, as_vec, clip

NEAREST = 0.08
"""Seconds, the least that the reference looks ahead. Less would ask for too sharp a stroke."""
FARTHEST = 0.3
"""Seconds, the most that it looks ahead while a ball is in flight."""
EARLY = 0.03
"""Seconds before the impact at which it means to have joined the law."""
CALM = 0.8
"""Seconds to look ahead when there is no ball to meet."""
CENTERING = 0.6
"""The share of the ball's offset from the centre that each bounce is tilted to remove."""
LOW_BOUNCE = 0.04
"""Metres. The catch lets a lower bounce die out on a paddle that stands still."""


class Stroke:
    """The paddle's reference. `wait` and `meet` each move it on by one cycle."""

    def __init__(self, settings: Juggling, gravity: float) -> None:
        self._center = as_vec(settings.center)
        self._gravity = gravity
        self._plane = self._center.z + settings.ball_radius
        self.state = np.zeros((3, 5))
        """The five coordinates, their rates and their accelerations."""

    def start(self, position: Vec, normal: Vec) -> None:
        """Begin at rest, from the paddle's present pose."""
        upward = max(normal.z, 0.2)
        self.state[:] = 0.0
        self.state[0] = *position, normal.x / upward, normal.y / upward

    def rise(self, ball: Ball) -> float:
        """How high this flight goes above the plane of impact."""
        return max(ball.apex(self._gravity) - self._plane, 0.0)

    def landing(self, ball: Ball) -> tuple[float, Ball]:
        """The seconds until the ball reaches the plane of impact, and its state there."""
        wait = max(ball.time_to_fall_to(self._plane, self._gravity), 0.0)
        return wait, ball.after(wait, self._gravity)

    def wait(self, dt: float) -> None:
        """Go to the centre, and level out."""
        goal = np.zeros((3, 5))
        goal[0, :3] = self._center
        far = math.dist(self.state[0, :3], self._center)
        self._approach(goal, CALM * (1 + 5 * far), dt)

    def meet(
        self, ball: Ball, law: str, height: float, restitution: float, gain: float, dt: float
    ) -> None:
        """Go to strike the ball as `law` asks, for a rise of `height`."""
        g = self._gravity
        rise = self.rise(ball)
        wait, landing = self.landing(ball)
        speed = math.sqrt(2 * g * rise)
        ratio = stroke_ratio(law, speed, math.sqrt(2 * g * height), restitution, gain)
        ahead = clip(wait - EARLY, NEAREST, FARTHEST)
        place = landing.position
        if law == "catch" and rise < LOW_BOUNCE:
            ratio = 0.0
            ahead = FARTHEST
            place = self._center
        rising = (restitution + (1 + restitution) * ratio) * speed
        tilt = slopes(landing, self._center, rising, g, CENTERING)
        if law == "impact":
            z = (ratio * speed * (ahead - wait), ratio * speed, 0.0)
        else:
            then = ball.after(ahead, g)
            z = (ratio * (self._plane - then.position.z), -ratio * then.velocity.z, ratio * g)
        goal = np.zeros((3, 5))
        goal[0] = place.x, place.y, self._center.z, tilt.x, tilt.y
        goal[:, 2] += z
        self._approach(goal, ahead, dt)

    def _approach(self, goal: Matrix, t: float, dt: float) -> None:
        """One step along the quintic that reaches `goal` in the time t."""
        jerk = np.array([60 / t**3, -24 / t**2, 3 / t]) @ goal
        jerk -= np.array([60 / t**3, 36 / t**2, 9 / t]) @ self.state
        x, v, a = self.state
        x += dt * (v + dt / 2 * a)
        v += dt * (a + dt / 2 * jerk)
        a += dt * jerk
