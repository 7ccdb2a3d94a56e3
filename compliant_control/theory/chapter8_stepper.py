"""Runge–Kutta for the two million steps of chapter 8's first run, in either precision.

`simulate` interprets the loop's formula, which would take a minute a run. Here the same formula is
written out as a function and compiled by numba. Without numba it runs as plain Python.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from compliant_control.kernels import COMPILED, Array
from compliant_control.theory.closed_loop import ClosedLoop
from compliant_control.theory.simulation import Trajectory
from compliant_control.theory.symbolic import ca

_OPERATIONS = {
    ca.OP_ADD: "w{} + w{}",
    ca.OP_SUB: "w{} - w{}",
    ca.OP_MUL: "w{} * w{}",
    ca.OP_DIV: "w{} / w{}",
    ca.OP_NEG: "-w{}",
    ca.OP_INV: "1 / w{}",
    ca.OP_SQ: "w{} ** 2",
    ca.OP_TWICE: "2 * w{}",
    ca.OP_SIN: "math.sin(w{})",
    ca.OP_COS: "math.cos(w{})",
    ca.OP_SQRT: "math.sqrt(w{})",
}


class Stepper:
    """Integrates one closed loop, any number of times."""

    def __init__(self, loop: ClosedLoop) -> None:
        self._rate = _compiled(_written_out(loop))
        self._advance = _compiled(_advance)

    def run(
        self, start: Array, times: Array, rate: int, single: bool, progress: Callable[[float], None]
    ) -> Trajectory:
        """The states at `times`, whole steps apart. `single` stores the state in 32 bits."""
        states = np.tile(start, (len(times), 1))
        steps = np.rint(times * rate).astype(int)
        for k in range(1, len(times)):
            states[k] = states[k - 1]
            self._advance(self._rate, states[k], steps[k - 1], steps[k], 1 / rate, single)
            progress(times[k] / times[-1])
        return Trajectory(times, states)


def _compiled(function: Any) -> Any:
    if not COMPILED:
        return function
    import numba

    return numba.njit(function, error_model="numpy")


def _advance(rate: Any, x: Array, first: int, last: int, h: float, single: bool) -> None:
    slope, total, probe = np.zeros((3, len(x)))
    for step in range(first, last):
        for ahead, weight in ((0.0, 1.0), (0.5, 2.0), (0.5, 2.0), (1.0, 1.0)):
            for i in range(len(x)):
                probe[i] = x[i] + ahead * h * slope[i]
            rate((step + ahead) * h, probe, slope)
            for i in range(len(x)):
                total[i] += weight * slope[i]
        for i in range(len(x)):
            moved = x[i] + h / 6 * total[i]
            x[i] = np.float32(moved) if single else moved
            total[i] = 0.0


def _written_out(loop: ClosedLoop) -> Any:
    """rate(t, x, out), with one line for each operation of the loop's formula."""
    tape = ca.Function("rate", [loop.t, loop.x], [ca.densify(loop.x_dot)], {"cse": True})
    lines = ["def rate(t, x, out):"]
    # Each value gets a name of its own: numba is slow to untangle registers that are reused.
    names: dict[int, int] = {}
    for k in range(tape.n_instructions()):
        operation = tape.instruction_id(k)
        inputs = tape.instruction_input(k)
        outputs = tape.instruction_output(k)
        if operation == ca.OP_OUTPUT:
            lines.append(f"out[{outputs[1]}] = w{names[inputs[0]]}")
            continue
        if operation == ca.OP_INPUT:
            value = f"x[{inputs[1]}]" if inputs[0] else "t"
        elif operation == ca.OP_CONST:
            value = repr(tape.instruction_constant(k))
        else:
            value = _OPERATIONS[operation].format(*(names[register] for register in inputs))
        names[outputs[0]] = k
        lines.append(f"w{k} = {value}")
    scope: dict[str, Any] = {"math": math}
    exec("\n    ".join(lines), scope)
    return scope["rate"]
