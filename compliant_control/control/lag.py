"""A model of a position servo: half of its lag is a delay, and the rest a first-order low-pass."""

import numpy as np

from compliant_control.kernels import Array, Matrix, Struct, assign, kernel


class Lag(Struct):
    """Several signals on their way through it."""

    given: Array  # Write each cycle's values here.
    line: Matrix
    newest: int = 0
    part: float  # Of the gap that the low-pass closes in a cycle.
    value: Array
    change: Array  # Of `value`, in the last cycle.


def make_lag(signals: int, lag: float, period: float) -> Lag:
    """For signals that are given one cycle after they were commanded."""
    left = max(lag - period, 0.0)
    cycles = int(left / 2 / period)
    return Lag(
        given=np.zeros(signals),
        line=np.zeros((cycles + 1, signals)),
        part=period / (left - cycles * period + period),
        value=np.zeros(signals),
        change=np.zeros(signals),
    )


@kernel
def settle(lag: Lag) -> None:
    """Take the given values to have stood for long."""
    for row in lag.line:
        assign(row, lag.given)
    assign(lag.value, lag.given)
    lag.change.fill(0.0)


@kernel
def pass_through(lag: Lag) -> None:
    """Move on by a cycle."""
    assign(lag.line[lag.newest], lag.given)
    lag.newest = (lag.newest + 1) % len(lag.line)
    for i, due in enumerate(lag.line[lag.newest]):
        lag.change[i] = lag.part * (due - lag.value[i])
        lag.value[i] += lag.change[i]
