"""The ball's state and restitution, from noisy positions.

A Kalman filter follows the flight. The three axes share one covariance. Where the estimate meets
the measured paddle it rebounds by the impact model, and its velocity becomes doubtful. By the next
impact the flight is well known, and tells what the restitution of the last one really was.
"""

from compliant_control.applications.juggling.impact import Ball, Paddle, rebound
from compliant_control.applications.juggling.settings import Juggling
from compliant_control.kernels import ZERO, Vec, clip, dot, norm

UNKNOWN_SPEED = 3.0
"""m/s, the standard deviation at first sight."""
IMPACT_DOUBT = 0.05
"""The share of an impact's change of velocity that is in doubt."""
WANDER = 1e-4
"""m²/s³, the density of the accelerations that the model lacks."""
GATE = 7.0
"""Standard deviations beyond which a position is an outlier."""
MOST_OUTLIERS = 3
"""So many in a row are the truth, and the filter starts again."""
LEAST_BOUNCE = 0.4
"""m/s. A slower impact is not counted, and teaches nothing."""
LEAST_LEARNING = 0.2
"""The least weight of the newest bounce in the restitution, so that it follows a change."""
LEAST_SIGHTINGS = 5
"""Positions that it takes to know the ball's velocity."""


class Tracker:
    """A Kalman filter on the ball. Call `predict` each cycle, and `correct` at each sighting."""

    def __init__(self, settings: Juggling, gravity: float) -> None:
        self._settings = settings
        self._gravity = gravity
        self._noise = max(settings.ball_noise, 2e-4) ** 2
        self.ball = Ball(ZERO, ZERO)
        self.restitution = settings.restitution
        self.bounces = self.sightings = 0
        self.unseen = 0.0
        """Seconds since the last position that was believed."""
        self._covariance = (0.0, 0.0, 0.0)  # Of position, of both, of velocity.
        self._outliers = self._lessons = 0
        self._impact: tuple[Ball, Paddle] | None = None
        self._flight = 0.0

    @property
    def ready(self) -> bool:
        """Whether the ball has been seen often enough to act on its estimate."""
        return self.sightings >= LEAST_SIGHTINGS

    def predict(self, paddle: Paddle, dt: float) -> None:
        """Fly on by `dt`, and rebound if the ball has entered the paddle."""
        self.unseen += dt
        if not self.sightings:
            return
        self._flight += dt
        ball = self.ball = self.ball.after(dt, self._gravity)
        pp, pv, vv = self._covariance
        self._covariance = (pp + dt * (2 * pv + dt * vv), pv + dt * vv, vv + dt * WANDER)
        depth = self._settings.ball_radius - paddle.distance(ball)
        within = 0 < depth < self._settings.ball_radius
        if within and paddle.off_center(ball) < self._settings.paddle_radius:
            self._bounce(paddle, depth)

    def correct(self, position: Vec) -> None:
        """Take in a measured position. An outlier is skipped, unless many come in a row."""
        pp, pv, vv = self._covariance
        innovation = position - self.ball.position
        spread = pp + self._noise
        if self.sightings and norm(innovation) < GATE * spread**0.5:
            position_gain = pp / spread
            velocity_gain = pv / spread
            self.ball = Ball(
                self.ball.position + position_gain * innovation,
                self.ball.velocity + velocity_gain * innovation,
            )
            self._covariance = (
                pp - position_gain * pp,
                pv - position_gain * pv,
                vv - velocity_gain * pv,
            )
            self.sightings += 1
        elif self.sightings and self._outliers < MOST_OUTLIERS:
            self._outliers += 1
            return
        else:
            self.ball = Ball(position, ZERO)
            self.sightings = 1
            self._impact = None
            self._covariance = (self._noise, 0.0, UNKNOWN_SPEED**2)
        self._outliers = 0
        self.unseen = 0.0

    def _bounce(self, paddle: Paddle, depth: float) -> None:
        closing = paddle.closing_speed(self.ball)
        if closing <= 0:
            return
        if closing > LEAST_BOUNCE:
            late = min(depth / closing, 0.01)
            self._learn()
            before = self.ball.after(-late, self._gravity)
            self.ball = rebound(before, paddle, self.restitution).after(late, self._gravity)
            self._impact = (before, paddle)
            self._flight = late
            self.bounces += 1
        else:
            lifted = Ball(self.ball.position + depth * paddle.normal, self.ball.velocity)
            self.ball = rebound(lifted, paddle, self.restitution)
            self._impact = None
        pp, pv, vv = self._covariance
        doubt = IMPACT_DOUBT * (1 + self.restitution) * closing
        self._covariance = (pp + self._noise * min(closing, 1.0) ** 2, pv, vv + doubt**2)

    def _learn(self) -> None:
        if self._impact is None or not self._settings.learns_restitution:
            return
        before, paddle = self._impact
        left = self.ball.after(-self._flight, self._gravity)
        kick = dot(paddle.normal, left.velocity - before.velocity)
        found = clip(kick / paddle.closing_speed(before) - 1, 0.1, 1.0)
        self._lessons += 1
        self.restitution += max(1 / self._lessons, LEAST_LEARNING) * (found - self.restitution)
