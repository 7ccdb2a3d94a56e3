"""Learning on the wavy part, over the seeded sweeps of position.py and geared.py.

    python benchmarks/learning.py parts     eight parts of one lap, with a file between them
    python benchmarks/learning.py laps      eight laps in one run
    python benchmarks/learning.py long      200 laps in one run

`parts` has the sensor of the class, which reads 1 % too much and drifts by 1 N a minute, and is
tared before each part. Learning cannot know of either, so the other two have a sensor without them.
The unlearnt error is that of the first pass. Exit status 1 if a run misses its figure.
"""

import argparse
import logging
import sys
from itertools import product
from multiprocessing import Pool
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from conditions import CLASSES, ROWS, SIDES, WAVES, geared, lap_errors, positioned, told
from geared import print_row

from compliant_control.kernels import Array
from compliant_control.learning.file import load
from compliant_control.offline import run_offline
from compliant_control.scenario import Scenario, changed

REQUIRED = {"ur_500": 10, "ur_125": 5, "panda_100": 5} | dict.fromkeys(CLASSES, 2)
"""The unlearnt error over that of the eighth pass."""
PASSES = 8
LONG = 200


def scenario_of(arm: str, side: str, draw: int) -> Scenario:
    settings = WAVES | {"control.learn": True}
    if arm in ROWS:
        return positioned(arm, side, settings, draw)
    return told(geared(arm, side, settings, draw))


def errors_of(kind: str, arm: str, side: str, draw: int) -> Array:
    """The force error of each pass. It is infinite from a fault on."""
    scenario = scenario_of(arm, side, draw)
    if kind != "parts":
        laps = LONG if kind == "long" else PASSES
        return _laps(
            changed(scenario, {"path.laps": laps, "plant.sensor": {"drift": 0, "gain": 1}})
        )
    with TemporaryDirectory() as folder:
        scenario = changed(scenario, {"control.learn_file": Path(folder, "learnt.npz")})
        errors = [_laps(changed(scenario, {"plant.seed": seed}))[0] for seed in range(PASSES)]
        load(scenario)  # Waits for the last write.
    return np.array(errors)


def _laps(scenario: Scenario) -> Array:
    run = run_offline(scenario)
    errors = np.nan_to_num(lap_errors(run), nan=np.inf)
    errors[-1] = errors[-1] if run.completed else np.inf
    return errors


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("kind", choices=["parts", "laps", "long"])
    parser.add_argument("--arm", action="append", choices=list(REQUIRED), help="default: all")
    parser.add_argument("--draws", type=int, default=5, help="for each arm and side")
    parser.add_argument("--first", type=int, default=0, help="the first draw; 0 is the class")
    parser.add_argument("--runs", action="store_true", help="show each run")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    long = arguments.kind == "long"
    last = (
        ("Last, median", "Worst after the eighth, over unlearnt")
        if long
        else ("Factor, median", "least")
    )
    print_row("Arm", "Unlearnt, median, N", "Eighth, median", "worst", *last, "Passed")
    print_row(*["---"] * 7)
    all_passed = True
    for arm in arguments.arm or REQUIRED:
        run_offline(scenario_of(arm, SIDES[0], 0))  # Compiles the kernels, for all processes.
        draws = range(arguments.first, arguments.first + max(arguments.draws, 0) + 1)
        jobs = [(arguments.kind, arm, *job) for job in product(SIDES, draws)]
        with Pool() as pool:
            errors = np.array(pool.starmap(errors_of, jobs, 1))
        for job, row in zip(jobs, errors, strict=True) if arguments.runs else ():
            print(*job[1:], *row[:PASSES].round(2), *row[PASSES:][23::24].round(2), file=sys.stderr)
        first = errors[:, 0]
        eighth = errors[:, PASSES - 1]
        if long:
            worst = errors[:, PASSES:].max(axis=1) / first
            passed = worst < 1
            cells = (f"{np.median(errors[:, -1]):.2f}", f"{worst.max():.2f}")
        else:
            passed = first / eighth >= REQUIRED[arm]
            cells = (f"{np.median(first / eighth):.1f}", f"{np.min(first / eighth):.1f}")
        figures = (f"{x:.2f}" for x in (np.median(first), np.median(eighth), eighth.max()))
        print_row(arm, *figures, *cells, f"{passed.sum()} of {len(passed)}")
        all_passed = all_passed and passed.all()
    return int(not all_passed)


if __name__ == "__main__":
    sys.exit(main())
