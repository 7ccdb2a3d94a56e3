"""A ball's flight, and its impact on a frictionless paddle with the normal n.

    flight    b(t) = b + ḃ t − ½ g t² ẑ
    impact    ḃ⁺ = ḃ + n j / m,      j = (1 + e) nᵀ(u − ḃ) / (1/m + Aₙ)

e is the restitution, m the ball's mass, u the velocity of the paddle where it is hit, and Aₙ the
inverse of the effective mass there. With Aₙ = 0 and n = ẑ:  ḃ⁺ = −e ḃ + (1 + e) u.
"""

import math
from typing import NamedTuple

from compliant_control.kernels import Vec, cross, dot, norm, tangent

UP = Vec(0.0, 0.0, 1.0)


class Ball(NamedTuple):
    """The centre, in the root frame."""

    position: Vec
    velocity: Vec

    def after(self, time: float, gravity: float) -> "Ball":
        """The ball after `time` seconds of free flight."""
        (x, y, z), (vx, vy, vz) = self
        rise = time * (vz - gravity * time / 2)
        return Ball(Vec(x + time * vx, y + time * vy, z + rise), Vec(vx, vy, vz - gravity * time))

    def apex(self, gravity: float) -> float:
        """The z at the top of this flight, be that past or to come."""
        return self.position.z + self.velocity.z**2 / (2 * gravity)

    def time_to_fall_to(self, z: float, gravity: float) -> float:
        """Negative if it has passed z. If it never gets so high, the time of its apex."""
        speed = math.sqrt(2 * gravity * max(self.apex(gravity) - z, 0.0))
        return (self.velocity.z + speed) / gravity


class Paddle(NamedTuple):
    """The middle of its face, in the root frame."""

    position: Vec
    normal: Vec
    velocity: Vec
    angular_velocity: Vec

    def distance(self, ball: Ball) -> float:
        """Of the ball's centre above the face."""
        return dot(self.normal, ball.position - self.position)

    def off_center(self, ball: Ball) -> float:
        """The distance along the face from its middle to the ball."""
        return norm(tangent(ball.position - self.position, self.normal))

    def closing_speed(self, ball: Ball) -> float:
        """nᵀ(u − ḃ)."""
        swing = cross(self.angular_velocity, ball.position - self.position)
        return dot(self.normal, self.velocity + swing - ball.velocity)


def rebound(ball: Ball, paddle: Paddle, restitution: float, recoil: float = 0.0) -> Ball:
    """The ball just after an impact. `recoil` is m Aₙ."""
    kick = (1 + restitution) * max(paddle.closing_speed(ball), 0.0) / (1 + recoil)
    return Ball(ball.position, ball.velocity + kick * paddle.normal)
