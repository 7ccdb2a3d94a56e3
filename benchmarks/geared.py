"""The main job on arms with gearboxes, over a seeded sweep, against what is required.

    python benchmarks/geared.py                    the table
    python benchmarks/geared.py ur told --runs     each run of the rows with all these words

Each class of arm runs with its encoders before and after the gearbox: once as it is, and once for
each draw of the sweep. Exit status: 0 if every run passes, 1 if not, 2 for a wrong word.
"""

import argparse
import logging
import math
import sys
from dataclasses import dataclass
from itertools import product
from multiprocessing import Pool
from typing import Any

import numpy as np
from conditions import CLASSES, SANDER, SIDES, MissingArm, geared, score, told

from compliant_control.errors import CompliantControlError, suggest
from compliant_control.offline import run_offline
from compliant_control.scenario import Scenario, changed, parse_assignments

ROWS = {
    "rate": ("Only the rate", 1.5, 1.5e-3),
    "told": ("Also rotor inertia and delay", 0.8, 1.5e-3),
    "sander": ("The same, with a sander running", 0.8, 1.5e-3),
}
"""What the scenario gives, and the force and path errors that are required, in N and m."""
HIGHEST_PEAK = 1.5
"""Times the target."""
DRAWS = 12


@dataclass(frozen=True)
class Trial:
    row: str
    arm_class: str
    side: str
    draw: int

    def scenario(self) -> Scenario:
        plant = geared(self.arm_class, self.side, SANDER if self.row == "sander" else {}, self.draw)
        return plant if self.row == "rate" else told(plant)


def measure(trial: Trial, overrides: dict[str, Any]) -> dict[str, Any]:
    """The errors, which are infinite after a fault, and whether the run passed."""
    figures = score(run_offline(changed(trial.scenario(), overrides)))
    if not figures["completed"]:
        figures |= {"force_rms_error": math.inf, "path_rms_error": math.inf}
    _, most_force, most_path = ROWS[trial.row]
    passed = (
        figures["force_rms_error"] <= most_force
        and figures["path_rms_error"] <= most_path
        and figures["peak"] <= HIGHEST_PEAK
    )
    return figures | {"passed": passed}


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def report(label: str, arm: str, results: list[dict[str, Any]]) -> None:
    force, path, peak = (
        np.array([result[key] for result in results])
        for key in ("force_rms_error", "path_rms_error", "peak")
    )
    faults = [str(result["fault"]) for result in results if not result["completed"]]
    print_row(
        label,
        arm,
        f"{np.median(force):.2f}",
        f"{force.max():.2f}",
        f"{1e3 * path.max():.2f}",
        f"{peak.max():.2f}",
        ", ".join(f"{faults.count(name)} {name}" for name in sorted(set(faults))) or "none",
        f"{sum(result['passed'] for result in results)} of {len(results)}",
    )


def select(words: list[str], draws: range) -> list[Trial]:
    known = [*ROWS, *CLASSES, *SIDES]
    for word in set(words) - set(known):
        raise CompliantControlError(f"No run has the word {word}. {suggest(word, known)}")
    choices = ([w for w in group if w in words] or group for group in (ROWS, CLASSES, SIDES))
    return [Trial(*names) for names in product(*choices, draws)]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("words", nargs="*", help="a row, a class of arm, or a side")
    parser.add_argument("--draws", type=int, default=DRAWS, help="for each class and side")
    parser.add_argument("--first", type=int, default=0, help="the first draw; 0 is the class")
    parser.add_argument("--runs", action="store_true", help="show each run")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    try:
        draws = range(arguments.first, arguments.first + max(arguments.draws, 0) + 1)
        trials = select(arguments.words, draws)
        overrides = parse_assignments(arguments.set)
        measure(trials[0], overrides)  # Compiles the kernels once, for all processes.
        with Pool() as pool:
            results = pool.starmap(measure, [(trial, overrides) for trial in trials], 1)
    except (MissingArm, CompliantControlError) as error:
        parser.error(str(error))
    if overrides:
        print(f"Not the benchmark's conditions: {overrides}")
    worst = ("worst", "Path, worst, mm", "Peak over target")
    print_row("The scenario gives", "Arm", "Force, median, N", *worst, "Faults", "Passed")
    print_row(*["---"] * 8)
    groups: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for trial, result in zip(trials, results, strict=True):
        groups.setdefault((trial.row, trial.arm_class), []).append(result)
        if arguments.runs:
            report(trial.row, f"{trial.arm_class} {trial.side} {trial.draw}", [result])
    for (row, arm_class), group in groups.items():
        report(ROWS[row][0], arm_class, group)
    passed = sum(result["passed"] for result in results)
    print(f"{passed} of {len(results)} runs passed ({passed / len(results):.0%}).")
    return 0 if passed == len(results) else 1


if __name__ == "__main__":
    sys.exit(main())
