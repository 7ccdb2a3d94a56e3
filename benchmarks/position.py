"""The main job under position commands, over a seeded sweep, and beside the tuned baselines.

    python benchmarks/position.py [--draws N] [--runs] [--set KEY=VALUE]     the sweep
    python benchmarks/position.py --tune 50                                  the baselines

Each arm runs with its encoders before and after the gearbox: once as it is, and once for each draw.
Each baseline is tuned on the very run that it is scored on. Exit status 1 if a figure is missed.
"""

import argparse
import logging
import math
import sys
from itertools import product
from multiprocessing import Pool
from typing import Any

from conditions import ROWS, SIDES, WAVES, derivatives, positioned, score
from geared import DRAWS, HIGHEST_PEAK, print_row, report

from compliant_control.comparison.tuning import tune
from compliant_control.offline import run_offline
from compliant_control.scenario import Scenario, changed, parse_assignments
from compliant_control.scenario.baselines import POSITION_LAWS

REQUIRED = {"ur_500": 0.7, "ur_125": 1.6, "panda_100": 1.9}
"""The force error, N."""
WITHIN = 1.1
"""Ours over the best baseline's."""


def measure(scenario: Scenario, most: float = math.inf) -> dict[str, Any]:
    """The errors, which are infinite after a fault, and whether the run passed."""
    run = run_offline(scenario)
    figures = score(run)
    if not run.completed:
        figures |= {"force_rms_error": math.inf, "path_rms_error": math.inf}
    smooth = max(derivatives(run)) < 1 + 1e-6
    passed = figures["force_rms_error"] <= most and figures["peak"] <= HIGHEST_PEAK and smooth
    return figures | {"passed": passed}


def tuned_error(scenario: Scenario, law: str, budget: int) -> float:
    """A law's force error on its best gains. Ours is not tuned."""
    gains = {} if law == POSITION_LAWS[0] else {law: tune(law, [scenario], budget)}
    return measure(changed(scenario, {"control": {"law": law, **gains}}))["force_rms_error"]


def sweep(draws: int, overrides: dict[str, Any], shows_runs: bool) -> bool:
    worst = ("worst", "Path, worst, mm", "Peak over target")
    print_row("Arm", "Required, N", "Force, median, N", *worst, "Faults", "Passed")
    print_row(*["---"] * 8)
    passed = True
    for row in ROWS:
        trials = list(product(SIDES, range(draws + 1)))
        jobs = [(positioned(row, side, overrides, draw), REQUIRED[row]) for side, draw in trials]
        with Pool() as pool:
            results = pool.starmap(measure, jobs, 1)
        for (side, draw), result in zip(trials, results, strict=True) if shows_runs else ():
            report(f"{row} {side} {draw}", "", [result])
        report(row, str(REQUIRED[row]), results)
        passed = passed and all(result["passed"] for result in results)
    return passed


def compare(budget: int, overrides: dict[str, Any]) -> bool:
    print_row("Arm", "Part", *(f"`{law}`" for law in POSITION_LAWS), "Ours over the best")
    print_row(*["---"] * 6)
    passed = True
    for row, (part, relief) in product(ROWS, {"smooth": {}, "wavy": WAVES}.items()):
        scenario = positioned(row, overrides=relief | overrides)
        with Pool() as pool:
            errors = pool.starmap(
                tuned_error, [(scenario, law, budget) for law in POSITION_LAWS], 1
            )
        ratio = errors[0] / min(errors[1:])
        print_row(row, part, *(f"{error:.2f}" for error in errors), f"{ratio:.2f}")
        passed = passed and ratio <= WITHIN
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--draws", type=int, default=DRAWS, help="for each arm and side")
    parser.add_argument("--runs", action="store_true", help="show each run")
    parser.add_argument("--tune", type=int, metavar="N", help="runs for each baseline")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    overrides = parse_assignments(arguments.set)
    measure(positioned("panda_100"))  # Compiles the kernels once, for all processes.
    if arguments.tune:
        return int(not compare(arguments.tune, overrides))
    return int(not sweep(arguments.draws, overrides, arguments.runs))


if __name__ == "__main__":
    sys.exit(main())
