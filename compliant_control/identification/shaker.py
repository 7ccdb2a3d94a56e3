"""Shakes all joints at once while they slide, each with a broadband signal of its own.

The signal starts faint, and grows until a joint's velocity wavers by a set share of its steady
speed. The joint then never stops, so its friction stays out of the response.
"""

import numpy as np

from compliant_control.control.output.effort import torque_rate
from compliant_control.kernels import Array, Matrix
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario

LOWEST = 4.0
"""Hz."""
HIGHEST = 70.0
"""Hz, or a sixth of the rate."""
HIGHEST_POSITION = 30.0
"""Hz, or a quarter of the rate, for an arm that takes positions."""
LENGTH = 18.0
"""Seconds after which the signal repeats: more than the arm is shaken for."""
CREST = 2.5
"""Its peak over its RMS."""
WAVER = 0.2
"""The RMS of the velocity that it is to cause, over the steady speed."""
TORQUE_SHARE = 0.1
"""Of the torque limit, at its peak."""
RATE_SHARE = 0.6
"""Of the limits on the torque's rate, or on acceleration and jerk."""
FORCE_SHARE = 0.15
"""Of the force that counts as a collision: the RMS that the tool's inertia may show as."""
GROWTH = 3.0
"""1/s, at which the signal grows or fades."""
FAINTEST = 0.3
"""The share that it sets out with, of what would do for a joint without a rotor."""
LISTENING = 0.05
"""Seconds over which the wavering is measured, between two changes of the size."""


def band(scenario: Scenario, rate: float) -> tuple[float, float]:
    """The lowest and the highest frequency of the signal, in Hz, at that rate of cycles."""
    if scenario.driver.takes_positions:
        return LOWEST, min(HIGHEST_POSITION, rate / 4)
    return LOWEST, min(HIGHEST, rate / 6)


class Shaker:
    """The signal is a torque, or an offset for an arm that takes positions."""

    def __init__(self, scenario: Scenario, arm: Arm, collision_force: float) -> None:
        self._rate = rate = scenario.control.rate
        self._positional = scenario.driver.takes_positions
        self._signal = _multisine(scenario, arm.size, -1.5 if self._positional else 0.25)
        slopes = [np.abs(np.diff(self._signal, k, axis=0)).max(axis=0) * rate**k for k in range(4)]
        limits = scenario.limits
        if self._positional:
            acceleration = arm.per_joint(limits.joint_acceleration, "limits.joint_acceleration")
            jerk = arm.per_joint(limits.joint_jerk, "limits.joint_jerk")
            self._most = RATE_SHARE * np.minimum(acceleration / slopes[2], jerk / slopes[3])
        else:
            by_rate = RATE_SHARE * torque_rate(scenario, arm) / slopes[1]
            self._most = np.minimum(TORQUE_SHARE * arm.torque_limit / slopes[0], by_rate)
        self._most_force = FORCE_SHARE * collision_force
        self._size = np.zeros(arm.size)
        self._heard = np.zeros((max(round(LISTENING * rate), 8), arm.size + 3))
        self._cycle = 0

    def prime(self, inverse_inertia: Array, speed: Array) -> None:
        """Choose the first size, for joints that slide at `speed`."""
        lowest = 2 * np.pi * LOWEST
        enough = WAVER * speed * (1 / lowest if self._positional else 3 * lowest / inverse_inertia)
        self._size = np.minimum(FAINTEST * enough, self._most / 2)

    def shake(self, velocities: Array, force: tuple[float, ...], speed: Array) -> Array:
        """The next sample, given by how much the joints' velocities are off, and the force."""
        heard = self._heard[self._cycle % len(self._heard)]
        heard[:-3] = velocities
        heard[-3:] = force
        self._cycle += 1
        if self._cycle % len(self._heard) == 0:
            self._adjust(speed)
        return np.array(self._size * self._signal[self._cycle % len(self._signal)])

    def _adjust(self, speed: Array) -> None:
        spread = self._heard.std(axis=0) + 1e-12
        room = np.minimum(WAVER * speed / spread[:-3], self._most_force / spread[-3:].max())
        step = GROWTH * len(self._heard) / self._rate
        self._size = np.minimum(self._size * np.clip(room, 0.2, 3.0) ** step, self._most)


def _multisine(scenario: Scenario, joints: int, slope: float) -> Matrix:
    """Columns of unit RMS whose amplitudes go as frequency ** slope, with their peaks cut down."""
    samples = 2 * round(LENGTH * scenario.control.rate / 2)
    hertz = np.fft.rfftfreq(samples, 1 / scenario.control.rate)
    lowest, highest = band(scenario, scenario.control.rate)
    sizes = ((hertz >= lowest) & (hertz <= highest)) * np.maximum(hertz, lowest) ** slope
    phases = np.random.default_rng(0).uniform(0, 2 * np.pi, (joints, len(hertz)))
    for _ in range(6):
        signal = np.fft.irfft(sizes * np.exp(1j * phases))
        signal /= signal.std()
        phases = np.angle(np.fft.rfft(signal.clip(-CREST, CREST)))
    return np.ascontiguousarray(signal.T)
