"""A momentum observer: estimates the torque d that the model misses.

    M v̇ + h = τ + JᵀW + d          ṙ = kₒ (d − r)

Each cycle's impulse M Δv is set against the torque that was applied over it, so no acceleration is
measured. r is the law's integral action, and is bounded.

`baseline` is what r was while all was known to be well. A contact that the sensor does not report
shows as r − baseline.
"""

import numpy as np

from compliant_control.kernels import Array, Matrix, Struct, assign, clip, inner, kernel, low_pass
from compliant_control.model.dynamics import Dynamics

BOUND = 0.5
"""r stays within this share of the torque limit, plus the arm's own weight."""


class Observer(Struct):
    """In chain order, and N·m or N."""

    disturbance: Array  # r
    baseline: Array
    bound: Array
    sent: Matrix  # The torques on their way through the driver, as a ring.
    oldest: int = 0
    explained: Array  # M v̇ + h − JᵀW over the last cycle: τ + d.
    missed: Array  # d, by the last cycle alone.
    last_v: Array
    last_gravity: Array
    last_load: Array  # h − JᵀW, one cycle ago.
    primed: bool = False  # The last cycle's values are good.


def make_observer(torque_limit: Array, delay_cycles: int) -> Observer:
    """One that has seen nothing, behind a driver that is so many cycles late."""
    n = len(torque_limit)
    return Observer(
        disturbance=np.zeros(n),
        baseline=np.zeros(n),
        bound=BOUND * torque_limit,
        sent=np.zeros((delay_cycles + 1, n)),
        explained=np.zeros(n),
        missed=np.zeros(n),
        last_v=np.zeros(n),
        last_gravity=np.zeros(n),
        last_load=np.zeros(n),
    )


@kernel
def observe(o: Observer, d: Dynamics, contact_torque: Array, bandwidth: float, dt: float) -> None:
    """Update r. `contact_torque` is JᵀW, unfiltered. A bandwidth of zero holds r as it is."""
    change = d.v - o.last_v
    part = low_pass(bandwidth, dt) if o.primed else 0.0
    for i, h in enumerate(d.bias):
        load = h - contact_torque[i]
        o.explained[i] = inner(d.mass[i], change) / dt + (load + o.last_load[i]) / 2
        o.last_load[i] = load
        o.missed[i] = o.explained[i] - o.sent[o.oldest, i]
        r = o.disturbance[i]
        bound = o.bound[i] + abs(d.gravity[i])
        o.disturbance[i] = clip(r + part * (o.missed[i] - r), -bound, bound)
    assign(o.last_v, d.v)
    o.primed = True


@kernel
def note_sent(o: Observer, torque: Array, first: bool) -> None:
    """Put a torque, gravity included, on its way. The first one stands for all before it."""
    for _ in range(len(o.sent) if first else 1):
        assign(o.sent[o.oldest], torque)
        o.oldest = (o.oldest + 1) % len(o.sent)


@kernel
def correct_sent(o: Observer, torque: Array) -> None:
    """Replace the newest torque on its way by the one that the driver really got."""
    assign(o.sent[(o.oldest + len(o.sent) - 1) % len(o.sent)], torque)


@kernel
def follow_gravity(o: Observer, gravity: Array, past: Array) -> None:
    """Carry a past r on to this cycle's pose: the part that is an error of weight scales."""
    least = 0.01 * inner(o.bound, o.bound)
    heavier = inner(past, o.last_gravity) / max(inner(o.last_gravity, o.last_gravity), least)
    for i in range(len(past)):
        past[i] += clip(heavier, -0.5, 0.5) * (gravity[i] - o.last_gravity[i])


@kernel
def trust(o: Observer, gravity: Array, bandwidth: float, dt: float) -> None:
    """Let the baseline follow r, and gravity."""
    part = low_pass(bandwidth, dt)
    follow_gravity(o, gravity, o.baseline)
    for i in range(len(o.baseline)):
        o.baseline[i] += part * (o.disturbance[i] - o.baseline[i])
    assign(o.last_gravity, gravity)
