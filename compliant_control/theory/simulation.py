"""Integrates a closed loop by the fourth-order Runge–Kutta method, as chapter 8 does."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from compliant_control.errors import CompliantControlError
from compliant_control.kernels import Array, Matrix
from compliant_control.theory.closed_loop import ClosedLoop
from compliant_control.theory.symbolic import Formula, Values, ca


@dataclass(frozen=True)
class Trajectory:
    """The states of a closed loop, at times in seconds."""

    time: Array
    states: Matrix  # A row (q, p, e) for each time.

    @property
    def q(self) -> Matrix:
        """The joint positions, a row for each time."""
        return np.hsplit(self.states, 4)[0]

    @property
    def p(self) -> Matrix:
        """The momenta, a row for each time."""
        return np.hsplit(self.states, 4)[1]

    def of(self, signal: Formula) -> Matrix:
        """A function of the loop, such as `loop.force_control`, with a row for each time."""
        return np.array([signal(t, x) for t, x in zip(self.time, self.states, strict=True)])


def simulate(
    loop: ClosedLoop,
    start: tuple[Values, Values],
    duration: float,
    rate: float,
    every: int = 1,
    progress: Callable[[int], object] = lambda steps: None,
) -> Trajectory:
    """From `start` = (q, p), at `rate` steps a second. Keeps, and reports, each `every` steps."""
    if not (0 < duration < np.inf and 0 < rate < np.inf and every >= 1):
        raise CompliantControlError(
            f"Give a positive duration, rate and every, not {duration}, {rate} and {every}."
        )
    loop.method.check(*start)
    advance = _runge_kutta(loop, 1 / rate).fold(every)
    time = np.arange(max(round(duration * rate / every), 1) + 1) * every / rate
    states = np.zeros((len(time), loop.x.numel()))
    states[0, : 2 * loop.plant.size] = np.concatenate(start)
    for k, t in enumerate(time[:-1]):
        states[k + 1] = advance(states[k], t + np.arange(every)[None] / rate).full().ravel()
        if not np.isfinite(states[k + 1]).all():
            raise CompliantControlError(
                f"The simulation diverged after {t:.4g} s. Raise the rate, lower the gains, or "
                "keep the path away from states where the constraints are not allowable."
            )
        progress(every)
    return Trajectory(time, states)


def _runge_kutta(loop: ClosedLoop, h: float) -> Any:
    t = loop.t
    x = loop.x
    f = ca.Function("rate", [t, x], [loop.x_dot], {"cse": True})
    k1 = f(t, x)
    k2 = f(t + h / 2, x + h / 2 * k1)
    k3 = f(t + h / 2, x + h / 2 * k2)
    k4 = f(t + h, x + h * k3)
    return ca.Function("step", [x, t], [x + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4)])
