"""The true arm and ball. An impact is located in time, and the step is cut there.

Over a step the joints' acceleration is that at its midpoint, and the ball flies its parabola, so
the gap between the two is a smooth function of time whose root is the impact.
"""

import numpy as np
import pinocchio as pin
from scipy.optimize import brentq

from compliant_control.applications.juggling.impact import Ball, Paddle, rebound
from compliant_control.applications.juggling.settings import Juggling
from compliant_control.kernels import Array, Matrix, Vec, as_vec, cross
from compliant_control.model.arm import Arm
from compliant_control.plant.friction import make_friction, rub
from compliant_control.plant.world import true_model
from compliant_control.scenario import Scenario

RESTING = 0.05
"""m/s. A slower impact is plastic, which ends the infinite series of ever smaller bounces."""
COUNTED = 0.4
"""m/s. A slower impact is no bounce."""


class World:
    """The true state of arm, paddle and ball. Joints are in chain order."""

    def __init__(self, scenario: Scenario, settings: Juggling, arm: Arm, start: Array) -> None:
        self._arm = arm
        self._settings = settings
        self._model = true_model(scenario, arm)
        self._data = self._model.createData()
        self._rotors = np.diag(arm.rotor_inertia)
        friction = arm.per_joint(scenario.plant.joint_friction, "plant.joint_friction")
        self._friction = make_friction(friction) if friction.any() else None
        self._restitution = settings.plant.restitution or settings.restitution
        self.gravity = -scenario.robot.gravity[2]
        self.q = start.copy()
        self.v, self._acceleration = np.zeros((2, arm.size))
        self._inverse_mass = np.eye(arm.size)
        first = as_vec(np.add(settings.center, settings.plant.drop))
        self.ball = Ball(first + Vec(0.0, 0.0, settings.ball_radius), as_vec(settings.plant.throw))
        self.paddle = self._paddle_after(0.0)[0]
        self.time = 0.0
        self.bounces = 0
        self.last_impact = np.nan

    def step(self, torque: Array, dt: float) -> None:
        """Hold the torque for `dt` seconds, through an impact if there is one."""
        self._accelerate(torque, dt)
        radius = self._settings.ball_radius
        paddle = self._paddle_after(dt)[0]
        ball = self.ball.after(dt, self.gravity)
        was_above = self.paddle.distance(self.ball) > radius / 2
        over = was_above and paddle.off_center(ball) <= self._settings.paddle_radius
        if not over or paddle.distance(ball) >= radius:
            self._coast(dt)
            self.paddle = paddle
            return
        flying = self._gap_after(0.0) > 1e-9
        until = brentq(self._gap_after, 0.0, dt, xtol=1e-14) if flying else 0.0
        self._coast(until)
        self._collide()
        self._coast(dt - until)
        self.paddle = self._paddle_after(0.0)[0]
        depth = radius - self.paddle.distance(self.ball)
        if depth > 0:  # It lies on the paddle.
            self.ball = Ball(self.ball.position + depth * self.paddle.normal, self.ball.velocity)

    def _accelerate(self, torque: Array, dt: float) -> None:
        v = self.v + dt / 2 * self._acceleration
        pin.computeAllTerms(self._model, self._data, self.q + dt / 4 * (self.v + v), v)
        upper = np.triu(self._data.M)
        self._inverse_mass = np.linalg.inv(upper + np.triu(upper, 1).T + self._rotors)
        self._acceleration = self._inverse_mass @ (torque - self._data.nle)
        if self._friction is not None:
            v = self.v + dt * self._acceleration
            rub(self._friction, self._inverse_mass, 0.0, dt, v)
            self._acceleration = (v - self.v) / dt

    def _joints_after(self, t: float) -> tuple[Array, Array]:
        change = t * self._acceleration
        return self.q + t * (self.v + change / 2), self.v + change

    def _paddle_after(self, t: float) -> tuple[Paddle, Matrix]:
        q, v = self._joints_after(t)
        pose, jacobian = self._arm.tool_pose_and_jacobian(q)
        twist = (jacobian @ v).tolist()
        place = Vec(*pose.translation.tolist()), Vec(*pose.rotation[:, 2].tolist())
        return Paddle(*place, Vec(*twist[:3]), Vec(*twist[3:])), jacobian

    def _gap_after(self, t: float) -> float:
        ball = self.ball.after(t, self.gravity)
        return self._paddle_after(t)[0].distance(ball) - self._settings.ball_radius

    def _coast(self, t: float) -> None:
        self.q, self.v = self._joints_after(t)
        self.ball = self.ball.after(t, self.gravity)
        self.time += t

    def _collide(self) -> None:
        paddle, jacobian = self._paddle_after(0)
        ball = self.ball
        mass = self._settings.plant.mass
        lever = cross(ball.position - paddle.position, paddle.normal)
        row = np.array([*paddle.normal, *lever]) @ jacobian
        response = self._inverse_mass @ row
        closing = paddle.closing_speed(ball)
        restitution = self._restitution if closing > RESTING else 0.0
        self.ball = rebound(ball, paddle, restitution, mass * float(row @ response))
        self.v -= mass * np.dot(self.ball.velocity - ball.velocity, paddle.normal) * response
        if closing > COUNTED:
            self.bounces += 1
            self.last_impact = self.time
