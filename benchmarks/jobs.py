"""The shipped jobs over a seeded sweep: on their own arm, and on one of each class.

    python benchmarks/jobs.py [--draws N] [--runs] [NAME ...]

Each arm runs with its encoders before and after the gearbox: once as it is, and once for each draw.
A run's force error is that of its worst stroke, over all of the slide.
"""

import argparse
import logging
import math
from itertools import product
from multiprocessing import Pool

import numpy as np
from conditions import CLASSES, SIDES, by_stroke, degrees, shipped, sliding_truth
from geared import print_row

from compliant_control.offline import run_offline
from compliant_control.report.metrics import summarize

REQUIRED = {"sanding": 1.0, "sanding_position": 1.0, "deburring": 1.0, "ultrasound": 0.3}
"""The force error, N."""
HELD = {"deburring": ("axis", [0, 0, -1]), "ultrasound": ("heading", [-1, 0, 0])}
"""The direction that must stay within a degree."""


def measure(name: str, arm: str | None, side: str, draw: int) -> tuple[float, ...]:
    """The force error, the peak over the target, the coverage or angle, and 1 if all are met."""
    run = run_offline(shipped(name, arm, side, draw))
    if not run.completed:
        print(f"{name} {arm} {side} {draw}: {run.fault}")
        return math.nan, math.nan, math.nan, 0.0
    error, peak = by_stroke(run).max(axis=0)
    if name in HELD:
        column, wanted = HELD[name]
        other = degrees(sliding_truth(run)[column], wanted).max()
        return error, peak, other, float(error <= REQUIRED[name] and other <= 1)
    other = 100 * summarize(run)["coverage"]
    return error, peak, other, float(error <= REQUIRED[name] and peak <= 1.5 and other >= 95)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", default=list(REQUIRED))
    parser.add_argument("--draws", type=int, default=4)
    parser.add_argument("--runs", action="store_true", help="print each run")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    worst = ("worst", "Peak over target", "Coverage or angle, worst")
    print_row("Job", "Arm", "As it is, N", "Median, N", *worst, "Faults", "Met")
    print_row(*["---"] * 9)
    for name, arm in product(arguments.names, (None, *CLASSES)):
        trials = [(name, arm, *trial) for trial in product(SIDES, range(arguments.draws + 1))]
        with Pool() as pool:
            results = pool.starmap(measure, trials, 1)
        for trial, result in zip(trials, results, strict=True) if arguments.runs else ():
            print(*trial, np.round(result, 2))
        errors, peaks, others, met = np.array(results).T
        other = f"{np.nanmax(others):.2f}°" if name in HELD else f"{np.nanmin(others):.1f} %"
        figures = (errors[0], np.nanmedian(errors), np.nanmax(errors), np.nanmax(peaks))
        counts = (str(np.isnan(errors).sum()), f"{met.sum():.0f} of {len(met)}")
        print_row(f"`{name}`", arm or "shipped", *(f"{x:.2f}" for x in figures), other, *counts)


if __name__ == "__main__":
    main()
