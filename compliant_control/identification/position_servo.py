"""What a log under position commands shows: the lag, the servo's response, and the first mode.

At a steady speed the arm trails its command by the whole lag. The servo is then taken for a dead
time and a low-pass that add up to that, and a mode is a peak in what they leave of the response.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.ndimage import median_filter
from scipy.optimize import minimize_scalar
from scipy.signal import find_peaks

from compliant_control.identification.log import Log
from compliant_control.identification.spectra import Spectra
from compliant_control.kernels import Array

SETTLED = 0.4
"""The share of a stroke after which the arm has caught up with its speed."""
ECHO = 0.1
"""The share of the shaking within which a position is an earlier command itself."""
LEAST_PEAK = 0.12
"""Of the response over the servo's, less one, that counts as a mode,"""
CLEAR = 3.0
"""if it is so many times the noise."""
LINK_PEAK = 2.2
"""A peak so high is that of the links. The motors only feel them."""


@dataclass(frozen=True)
class PositionServo:
    """Times are in seconds."""

    lags: Array
    """Of each joint."""
    echoes: bool
    """The positions are earlier commands."""
    time_constant: float = 0.0
    first_mode: float | None = None
    """In Hz."""
    side: str | None = None

    @property
    def delay(self) -> float:
        """The whole lag."""
        return float(np.median(self.lags))

    def response(self, hertz: Array) -> Any:
        """From a command to its position, without the modes."""
        s = 2j * np.pi * hertz
        return np.exp(-s * (self.delay - self.time_constant)) / (1 + self.time_constant * s)


def joint_lags(log: Log, calm: list[slice]) -> Array:
    """Each joint's, in seconds. An offset and a sag are allowed for."""
    rows = np.concatenate([np.r_[s][int(SETTLED * (s.stop - s.start)) :] for s in calm])
    speed = log.rate(log.smooth(log.command, 5.0))[rows]
    behind = (log.command - log.q)[rows]
    return np.array(
        [
            np.linalg.lstsq(np.column_stack([v, q, q**0]), gap, rcond=None)[0][0]
            for v, q, gap in zip(speed.T, log.command[rows].T, behind.T, strict=True)
        ]
    )


def fit_position_servo(log: Log, lags: Array, spectra: Spectra | None) -> PositionServo:
    """Without spectra, only the lag is known."""
    earlier = log.delayed(log.command, log.period * round(float(np.median(lags)) / log.period))
    shaking = log.command - log.smooth(log.command, 3.0)
    echoes = bool((log.q - earlier).std() < ECHO * shaking.std())
    if spectra is None or echoes:
        return PositionServo(lags, echoes)
    own = np.diagonal(spectra.response(), axis1=1, axis2=2)

    def misfit(time_constant: float) -> float:
        model = PositionServo(lags, echoes, time_constant).response(spectra.hertz)
        return float(np.abs(own - model[:, None]).mean(axis=0).min())

    most = max(float(np.median(lags)), 1e-3)
    best = minimize_scalar(misfit, bounds=(0, most), method="bounded").x
    servo = PositionServo(lags, echoes, float(best))
    return PositionServo(lags, echoes, servo.time_constant, *_first_mode(spectra, servo))


def _first_mode(spectra: Spectra, servo: PositionServo) -> tuple[float | None, str | None]:
    """Its frequency, and the side of the encoders. The windows' two halves show the noise."""
    plain = servo.response(spectra.hertz)[:, None, None]
    half = len(spectra.poses) // 2
    noise = (spectra.response(slice(half)) - spectra.response(slice(half, None))) / plain / 2
    beyond = spectra.response() / plain - np.eye(len(servo.lags))
    size, floor = (np.abs(np.linalg.eigvals(x)).max(axis=1) for x in (beyond, noise))
    least = np.maximum(CLEAR * median_filter(floor, 9), LEAST_PEAK)
    for line in find_peaks(size, height=least, prominence=0.25 * size)[0]:
        near = slice(line - 1, line + 2)
        hertz = np.average(spectra.hertz[near], weights=size[near] ** 4)
        return float(hertz), "link" if size[line] > LINK_PEAK else "motor"
    return None, None
