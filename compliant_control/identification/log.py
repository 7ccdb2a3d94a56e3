"""What an identification leaves in the telemetry, on an even grid of times and in chain order."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.ndimage import binary_closing

from compliant_control.errors import CompliantControlError
from compliant_control.kernels import Array, Matrix
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario

COLUMNS = ("time", "positions", "velocities", "wrench", "torque")
"""Of a telemetry row: all that the fit may know."""
FEWEST = 20
"""Rows, for the filters."""
REPEATS = 4
"""States in a row that a driver may send again. More are those of an arm at rest."""
STEADY = 0.6
"""Seconds: the shortest stretch at a steady speed that is of use."""


class NotIdentified(CompliantControlError):
    """The experiments were not finished, or their log allows no fit."""


def require_alike(source: str, interface: str, adds_gravity: bool, scenario: Scenario) -> None:
    """Raise unless the commands that `source` has mean what the scenario takes them for."""
    theirs = {"interface": interface, "adds_gravity": adds_gravity}
    for name, value in theirs.items():
        if value != getattr(scenario.driver, name):
            raise CompliantControlError(
                f"{source} has driver.{name}: {str(value).lower()}, and {scenario.source} has not. "
                "Give the scenario that the node runs."
            )


def log_dtype(joints: int) -> "np.dtype[Any]":
    """Names the numbers of those columns."""
    shapes = ((), (joints,), (joints,), (6,), (joints,))
    return np.dtype([(name, float, shape) for name, shape in zip(COLUMNS, shapes, strict=True)])


@dataclass(frozen=True)
class Log:
    """A row for each cycle."""

    period: float
    q: Matrix
    v: Matrix
    """As reported, or NaN."""
    wrench: Matrix
    """Likewise."""
    command: Matrix
    """The torques or the positions that were sent."""

    @staticmethod
    def of(rows: Any, arm: Arm) -> "Log":
        """From telemetry rows. Repeated stamps and gaps are bridged."""
        values = np.column_stack([rows["positions"], rows["torque"]])
        rows = rows[np.isfinite(rows["time"]) & (np.abs(values) < 1e6).all(axis=1)]
        rows = rows[np.diff(np.maximum.accumulate(rows["time"]), prepend=-np.inf) > 0]
        if len(rows) < FEWEST:
            raise NotIdentified(
                f"The log has {len(rows)} joint states with a command. Record the states and the "
                "commands, for the whole of an identification."
            )
        time = rows["time"] - rows["time"][0]
        steps = np.diff(time)
        usual = steps[steps < 1.5 * np.median(steps)]
        period = float(usual.mean())
        grid = np.arange(round(time[-1] / period) + 1) * period
        chain = np.argsort(arm.order)
        q = rows["positions"][:, chain]
        q = np.where(arm.revolute, np.unwrap(q, axis=0), q)
        changed = np.append(True, np.diff(q, axis=0).any(axis=1))
        news = changed | ~binary_closing(changed, np.ones(REPEATS + 1, bool))
        newest = np.searchsorted(time, grid + period / 2) - 1
        return Log(
            period=period,
            q=_between(time[news], q[news], grid),
            v=rows["velocities"][newest][:, chain],
            wrench=rows["wrench"][newest],
            command=rows["torque"][newest][:, chain],
        )

    @property
    def time(self) -> Array:
        """Seconds since the first row."""
        return np.arange(len(self.q), dtype=float) * self.period

    def smooth(self, signal: Matrix, cutoff: float) -> Matrix:
        """Low-passed at so many Hz, with no lag."""
        from scipy.signal import butter, sosfiltfilt  # It would slow the start of every node.

        sections = butter(4, min(2 * cutoff * self.period, 0.8), output="sos")
        return np.array(sosfiltfilt(sections, signal, axis=0))

    def rate(self, signal: Matrix) -> Matrix:
        """Its derivative."""
        return np.array(np.gradient(signal, self.period, axis=0))

    def bend(self, signal: Matrix) -> Matrix:
        """Its second derivative."""
        return np.pad(np.diff(signal, 2, axis=0), [(1, 1), (0, 0)], "edge") / self.period**2

    def delayed(self, signal: Matrix, seconds: float) -> Matrix:
        """As it was so long before."""
        from scipy.interpolate import CubicSpline

        return np.array(CubicSpline(self.time, signal)(np.clip(self.time - seconds, 0, None)))

    def strokes(self, guide: Matrix) -> list[slice]:
        """The stretches over which the positions in `guide` change at a steady speed."""
        velocity = self.rate(self.smooth(guide, 2.0))
        speed = np.linalg.norm(velocity, axis=1)
        turning = np.linalg.norm(self.rate(velocity), axis=1)
        steady = (speed > 0.05 * speed.max()) & (turning < 2.5 * speed)
        edges = np.flatnonzero(np.diff(steady, prepend=False, append=False)).reshape(-1, 2)
        return [slice(a, b) for a, b in edges.tolist() if (b - a) * self.period > STEADY]


def _between(time: Array, values: Matrix, grid: Array) -> Matrix:
    return np.column_stack([np.interp(grid, time, column) for column in values.T])
