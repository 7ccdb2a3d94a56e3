"""How the cost of the inertia algorithms grows with the joints, as ratios to pinocchio in one run.

    python benchmarks/inertia.py

The peer of M(q) is crba. That of Ω is J M⁻¹ Jᵀ from crba, pinocchio's Jacobian and a dense solve.
Exit status 1 if a result differs from its peer's by more than 1e-10 of the largest element.
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from timeit import Timer

import numpy as np
import pinocchio as pin

from compliant_control.theory.inertia import METHODS, inverse_operational_inertia
from compliant_control.theory.inertia_links import links_of

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))
from support.chains import mass_matrix, random_chain, tip_mobility

SIZES = (3, 7, 16, 32, 64, 128, 256)
TOLERANCE = 1e-10


def seconds(call: Callable[[], object]) -> float:
    """The least of many short timings, which other work on the machine disturbs least."""
    timer = Timer(call)
    number = max(1, int(5e-4 / timer.timeit(1)))
    return min(timer.repeat(15, number)) / number


def measure(size: int) -> dict[str, tuple[float, float, float]]:
    """For each algorithm: its time, its peer's, and their relative difference."""
    rng = np.random.default_rng(size)
    model, q = random_chain(size, rng), rng.uniform(-2, 2, size)
    links, state = links_of(model), (model, model.createData(), q)
    crba = seconds(partial(pin.crba, *state)), mass_matrix(*state)
    dense = seconds(partial(tip_mobility, *state)), tip_mobility(*state)
    peers = dict.fromkeys(METHODS, crba) | {inverse_operational_inertia: dense}
    return {
        method.__name__: (
            seconds(partial(method, links, q)),
            peer,
            np.abs(method(links, q) - expected).max() / np.abs(expected).max(),
        )
        for method, (peer, expected) in peers.items()
    }


def main() -> int:
    results = [measure(size) for size in SIZES]
    print(f"{'time over the peer; joints:':<30}", *(f"{n:>6}" for n in SIZES), " growth   error")
    worst = 0.0
    for name in results[0]:
        ours, peer, error = np.array([result[name] for result in results]).T
        growth = np.log(ours[-1] / ours[-3]) / np.log(SIZES[-1] / SIZES[-3])
        ratios = (f"{ratio:>6.1f}" for ratio in ours / peer)
        print(f"{name:<30}", *ratios, f"  n^{growth:.1f}  {error.max():.0e}")
        worst = np.maximum(worst, error.max())
    crba = (result[METHODS[0].__name__][1] * 1e6 for result in results)
    print(f"{'crba, µs':<30}", *(f"{time:>6.1f}" for time in crba))
    return 0 if worst <= TOLERANCE else 1


if __name__ == "__main__":
    sys.exit(main())
