"""The base's motion, from odometry and an IMU that may be noisy and slower than the loop.

Each quantity is carried forward by its measured rate, and drawn towards its own measurement. No
sensor gives the angular acceleration, so a third-order tracker takes it from the angular velocity.
"""

import math

import numpy as np
import pinocchio as pin

from compliant_control.applications.stewart_platform.dynamics import BaseMotion
from compliant_control.kernels import Array, low_pass

POSE = 5.0
"""1/s, at which the pose is drawn to the odometry. Low, as the twist carries it well."""
VELOCITY = 20.0
"""1/s, the same for the linear velocity, which the accelerometer carries."""
SPIN = 60.0
"""1/s, of the angular velocity's tracker. High, as nothing measures its rate."""


class BaseFilter:
    """A complementary filter. Call `advance` and then `correct` in each cycle."""

    def __init__(self, gravity: Array) -> None:
        self._gravity = gravity
        self._pose = pin.SE3.Identity()
        self._rates = np.zeros((3, 6))
        """The twist and its first two derivatives."""
        self._odometry_age = self._imu_age = math.inf

    @property
    def silence(self) -> float:
        """Seconds since the quieter of the two sensors was heard."""
        return max(self._odometry_age, self._imu_age)

    @property
    def motion(self) -> BaseMotion:
        """The estimate. Its arrays are overwritten in place."""
        return BaseMotion(self._pose, self._rates[0], self._rates[1])

    def advance(self, dt: float) -> None:
        """Carry the estimate forward by its own rates."""
        twist, acceleration, jerk = self._rates
        self._pose = self._pose * pin.exp6(dt * (twist + dt / 2 * acceleration))
        twist += dt * acceleration
        acceleration += dt * jerk
        self._odometry_age += dt
        self._imu_age += dt

    def halt(self) -> None:
        """Take the base for still, as the best guess once its measurements have ended."""
        self._rates[:] = 0.0

    def correct(self, motion: Array) -> None:
        """Take in a `motion` row. A part that is not finite is no news."""
        odometry = motion[:13]
        force = motion[13:]
        if self._odometry_age > 0 and _sound(odometry) and 0.5 < odometry[3:7] @ odometry[3:7] < 2:
            self._take_odometry(odometry)
        if self._odometry_age < math.inf and _sound(force):
            self._imu_age = 0.0
            twist = self._rates[0]
            gravity = self._gravity @ self._pose.rotation
            self._rates[1, :3] = force + gravity - pin.skew(twist[3:]) @ twist[:3]

    def _take_odometry(self, odometry: Array) -> None:
        turn = pin.Quaternion(odometry[3:7].copy()).normalized()
        pose = pin.SE3(turn, odometry[:3].copy())
        dt = self._odometry_age
        rates = self._rates
        self._odometry_age = 0.0
        if dt == math.inf:
            self._pose = pose
            rates[0] = odometry[7:]
            return
        gap = pin.log6(self._pose.actInv(pose)).vector
        self._pose = self._pose * pin.exp6(low_pass(POSE, dt) * gap)
        gap = odometry[7:] - rates[0]
        rates[0, :3] += low_pass(VELOCITY, dt) * gap[:3]
        s = low_pass(SPIN, dt)  # These gains put all three poles at 1 − s.
        rates[:, 3:] += np.outer((1 - (1 - s) ** 3, s * s * (3 - s) / dt, s**3 / dt**2), gap[3:])


def _sound(values: Array) -> bool:
    return bool(abs(values).max() < 1e8)
