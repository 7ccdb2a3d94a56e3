"""`identify` over the seeded sweep: what it finds, and the main job with what it found.

    python benchmarks/identification.py                  the tables
    python benchmarks/identification.py ur link --runs   each run that has all these words
    python benchmarks/identification.py --tx40 FOLDER    friction from the log of a Stäubli TX40

The controller is told only the rate. Exit status: 0 if every run passes, 1 if not, 2 for bad input.
"""

import argparse
import logging
import math
import sys
from itertools import product
from multiprocessing import Pool
from pathlib import Path
from typing import Any

import numpy as np
from conditions import CLASSES, SIDES, MissingArm, geared, score
from geared import DRAWS, HIGHEST_PEAK, print_row
from support.identified import TX40_COULOMB, TX40_VISCOUS, errors, tx40_friction
from support.position import ROWS, positioned

from compliant_control.errors import CompliantControlError, suggest
from compliant_control.offline import identify_offline, run_offline
from compliant_control.scenario import changed

MOST_FORCE = 0.5
MOST_PATH = 4e-4
"""N and m, of the job."""
MOST_ERROR = 0.2
"""Of rotor inertia and friction."""
Trial = tuple[str, str, int]
Result = dict[str, Any]


def measure(name: str, side: str, draw: int) -> Result:
    """The errors of what was found and, under torque commands, of the job."""
    scenario = (positioned if name in ROWS else geared)(name, side, None, draw)
    if name in ROWS:
        lag = scenario.plant.servo.lag or scenario.driver.delay
        scenario = changed(scenario, {"plant.servo.lag": lag, "driver.delay": None})
    identification = identify_offline(scenario)
    if identification.settings is None:
        raise CompliantControlError(f"{name} {side} {draw}: {identification.problem}")
    findings = identification.findings
    q = identification.rows["positions"]
    result = errors(scenario, findings)
    result |= {"seconds": identification.elapsed, "degrees": np.degrees(np.abs(q - q[0]).max())}
    result["found"] = max(result["delay"], result.get("rotor", 0) / MOST_ERROR) <= 1
    if name in ROWS:
        return result
    job = score(run_offline(changed(scenario, findings.flat)))
    force, path = (
        job[f"{k}_rms_error"] if job["completed"] else math.inf for k in ("force", "path")
    )
    return result | {
        "found": result["found"] and result["friction"] <= MOST_ERROR,
        "force": force,
        "path": path,
        "peak": job["peak"],
        "passed": force <= MOST_FORCE and path <= MOST_PATH and job["peak"] <= HIGHEST_PEAK,
    }


def print_found(groups: dict[str, list[Result]]) -> None:
    heads = ("Delay, cycles", "Rotor, %", "Friction, %", "First mode, %", "Side right")
    print_row("Arm", *heads, "Seconds", "Degrees", "Passed")
    print_row(*["---"] * 9)
    for label, results in groups.items():
        modes = [result for result in results if math.isfinite(result["mode"])]
        print_row(
            label,
            worst(results, "delay", 1, 2),
            *(worst(results, key, 100, 1) for key in ("rotor", "friction")),
            worst(modes, "mode", 100, 1),
            count(modes, "side"),
            *(worst(results, key, 1, 1) for key in ("seconds", "degrees")),
            count(results, "found"),
        )


def print_job(groups: dict[str, list[Result]]) -> None:
    print_row("Arm", "Force, median, N", "worst", "Path, worst, mm", "Peak over target", "Passed")
    print_row(*["---"] * 6)
    for label, results in groups.items():
        if "force" in results[0]:
            print_row(
                label,
                f"{np.median([result['force'] for result in results]):.2f}",
                worst(results, "force", 1, 2),
                worst(results, "path", 1e3, 2),
                worst(results, "peak", 1, 2),
                count(results, "passed"),
            )


def print_tx40(folder: Path) -> bool:
    pairs = zip(tx40_friction(folder), (TX40_COULOMB, TX40_VISCOUS), strict=True)
    print_row("Friction", *(f"Joint {joint}" for joint in range(1, 5)))
    print_row(*["---"] * 5)
    passed = True
    for name, (ours, theirs) in zip(("Coulomb", "Viscous"), pairs, strict=True):
        print_row(name, *(f"{a:.2f} ({a / b - 1:+.1%})" for a, b in zip(ours, theirs, strict=True)))
        passed = passed and np.abs(ours / theirs - 1).max() <= 0.1
    return bool(passed)


def worst(results: list[Result], key: str, scale: float, decimals: int) -> str:
    values = [result[key] for result in results if key in result]
    return f"{scale * max(values):.{decimals}f}" if values else ""


def count(results: list[Result], key: str) -> str:
    return f"{sum(result[key] for result in results)} of {len(results)}"


def select(words: list[str], draws: range) -> list[Trial]:
    groups = ([*CLASSES, *ROWS], list(SIDES))
    known = [*groups[0], *groups[1]]
    for word in set(words) - set(known):
        raise CompliantControlError(f"No run has the word {word}. {suggest(word, known)}")
    names, sides = ([word for word in group if word in words] or group for group in groups)
    return list(product(names, sides, draws))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("words", nargs="*", help="an arm, or a side")
    parser.add_argument("--draws", type=int, default=DRAWS, help="for each arm and side")
    parser.add_argument("--first", type=int, default=0, help="the first draw; 0 is the class")
    parser.add_argument("--runs", action="store_true", help="show each run")
    parser.add_argument("--jobs", type=int, help="processes; default: one for each core")
    parser.add_argument("--tx40", type=Path, metavar="FOLDER", help="with its CSV files and URDF")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    try:
        if arguments.tx40:
            return 0 if print_tx40(arguments.tx40) else 1
        draws = range(arguments.first, arguments.first + max(arguments.draws, 0) + 1)
        trials = select(arguments.words, draws)
        results = [measure(*trials[0])]  # Compiles the kernels once, for all processes.
        with Pool(arguments.jobs) as pool:
            results += pool.starmap(measure, trials[1:], 1)
    except (MissingArm, CompliantControlError, OSError) as error:
        parser.error(str(error))
    groups: dict[str, list[Result]] = {}
    for trial, result in zip(trials, results, strict=True):
        label = " ".join(map(str, trial)) if arguments.runs else f"`{trial[0]}`"
        groups.setdefault(label, []).append(result)
    print_found(groups)
    print()
    print_job(groups)
    return 0 if all(result["found"] and result.get("passed", True) for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
