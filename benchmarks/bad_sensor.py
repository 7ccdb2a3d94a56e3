"""The true peak force, over the target, when the force sensor fails.

    python benchmarks/bad_sensor.py [ARM ...]

Each figure is the worst over targets of 5, 15 and 40 N and surfaces of 3 kN/m to 1 MN/m, under the
rough condition. Exit status 1 if one passes 3, or an arm does not fault and come to rest.
"""

import sys
from itertools import product

import numpy as np
from conditions import ARMS, Loop, rough

MOST = 3.0
FAILURES = {
    "wrong sign": (False, lambda wrench, first: -wrench),
    "dead": (False, lambda wrench, first: 0 * wrench),
    "flips": (True, lambda wrench, first: -wrench),
    "turns NaN": (True, lambda wrench, first: np.nan * wrench),
    "turns zero": (True, lambda wrench, first: 0 * wrench),
    "freezes": (True, lambda wrench, first: first),
}
"""Whether it fails in mid-slide or from the start, and what the sensor then reads."""


def peak(arm: str, failure: str, target: float, stiffness: float) -> float:
    mid_slide, reads = FAILURES[failure]
    loop = Loop(rough(arm, {"force.target": target, "plant.stiffness": stiffness}))
    try:
        first = (loop.into_slide() if mid_slide else loop).plant.wrench.copy()
        loop.meddle = lambda time, q, v, wrench: (time, q, v, reads(wrench, first))
        faulted = loop.forget().until_fault()
    except AssertionError:
        return np.inf
    return loop.peak_force / target if faulted or failure == "freezes" else np.inf


if __name__ == "__main__":
    print(f"{'':<13}" + "".join(f"{name:>12}" for name in FAILURES))
    worst = 0.0
    for arm in sys.argv[1:] or ARMS:
        cases = list(product((5, 15, 40), (3e3, 1e5, 1e6)))
        peaks = [max(peak(arm, failure, *case) for case in cases) for failure in FAILURES]
        print(f"{arm:<13}" + "".join(f"{value:>12.2f}" for value in peaks), flush=True)
        worst = max(worst, *peaks)
    sys.exit(0 if worst <= MOST else 1)
