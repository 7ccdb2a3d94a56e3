"""A base that sways on six axes, and the sensor that measures it.

Position, roll, pitch and yaw are each a seeded sum of sines, whose amplitudes fall as 1/f. The
swell rises smoothly from rest, where the base's frame is the world's.
"""

import math
from typing import NamedTuple

import numpy as np
import pinocchio as pin

from compliant_control.kernels import Array, Matrix, Vec
from compliant_control.model.base import Base
from compliant_control.plant.drive import period_ns
from compliant_control.scenario import Scenario

WAVES = 5
"""Sines on each axis."""


class BaseState(NamedTuple):
    """The base's frame in the world. Every vector is in the world's axes."""

    position: Array
    rotation: Matrix  # The base's axes, as columns.
    velocity: Array
    angular_velocity: Array
    acceleration: Array  # Classical, of the frame's origin, without gravity.
    angular_acceleration: Array

    def write(self, base: Base) -> None:
        """Hand it to the kernels."""
        base.rotation[:] = self.rotation
        base.position = Vec(*self.position.tolist())
        base.velocity, base.angular_velocity, base.acceleration, base.angular_acceleration = (
            Vec(*vector.tolist()) for vector in self[2:]
        )


class Swell:
    """The motion that `plant.swell` and `plant.seed` describe."""

    def __init__(self, scenario: Scenario) -> None:
        swell = scenario.plant.swell
        self._random = np.random.default_rng([scenario.plant.seed, WAVES])
        # The band's ends are exact. The waves between differ by axis, so that nothing repeats.
        places = np.tile(np.linspace(0, 1, WAVES), (6, 1))
        places[:, 1:-1] += self._random.uniform(-0.4, 0.4, (6, WAVES - 2)) / (WAVES - 1)
        self._rates = 2 * math.pi * swell.lowest * (swell.highest / swell.lowest) ** places
        self._phases = self._random.uniform(0, 2 * math.pi, (6, WAVES))
        shape = 1 / self._rates
        rms = np.repeat([swell.translation, swell.rotation], 3)
        amplitudes = shape * (rms * math.sqrt(2) / np.linalg.norm(shape, axis=1))[:, None]
        self._weights = np.array([amplitudes * (1j * self._rates) ** k for k in range(3)])
        self._rise_time = swell.rise_time
        self._period = period_ns(scenario) * 1e-9
        self._every = max(1, round(scenario.control.rate / swell.rate)) if swell.rate else 1
        self._gravity = np.array(scenario.robot.gravity)
        self._noise = np.array(
            [
                [swell.position_noise],
                [swell.orientation_noise],
                [swell.velocity_noise],
                [swell.gyro_noise],
                [swell.accelerometer_noise],
            ]
        )

    def at(self, time: float) -> BaseState:
        """The true motion."""
        waves = np.exp(1j * (self._rates * time + self._phases))
        x, dx, ddx = (self._weights * waves).imag.sum(axis=2)
        if time < self._rise_time:
            e, de, dde = _rise(max(time, 0.0), self._rise_time)
            x, dx, ddx = e * x, e * dx + de * x, e * ddx + 2 * de * dx + dde * x
        axes = pin.rpy.computeRpyJacobian(x[3:], pin.WORLD)
        turning = pin.rpy.computeRpyJacobianTimeDerivative(x[3:], dx[3:], pin.WORLD)
        return BaseState(
            position=x[:3],
            rotation=pin.rpy.rpyToMatrix(x[3:]),
            velocity=dx[:3],
            angular_velocity=axes @ dx[3:],
            acceleration=ddx[:3],
            angular_acceleration=axes @ ddx[3:] + turning @ dx[3:],
        )

    def measure(self, cycle: int, motion: Array, state: BaseState | None = None) -> None:
        """Write a cycle's 16 noisy numbers into `motion`, or NaN where no measurement is due.

        Position, orientation (x, y, z, w), then in the base's axes: velocity, angular velocity and
        specific force. `state` is that cycle's, if the caller has it already.
        """
        if cycle % self._every:
            motion[:] = math.nan
            return
        state = state or self.at(cycle * self._period)
        noise = self._noise * self._random.standard_normal((5, 3))
        vectors = np.array([state.velocity, state.angular_velocity, state.acceleration])
        vectors[2] -= self._gravity
        motion[:3] = state.position + noise[0]
        motion[3:7] = pin.Quaternion(state.rotation @ pin.exp3(noise[1])).coeffs()
        motion[7:] = (vectors @ state.rotation + noise[2:]).ravel()


def _rise(time: float, duration: float) -> tuple[float, float, float]:
    """The minimum-jerk step from 0 to 1, and its two derivatives."""
    s = time / duration
    return (
        s**3 * (10 - 15 * s + 6 * s * s),
        30 * (s * (1 - s)) ** 2 / duration,
        60 * s * (1 - s) * (1 - 2 * s) / duration**2,
    )
