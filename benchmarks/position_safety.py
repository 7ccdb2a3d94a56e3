"""What follows a pause of the driver, a false input or the guard's takeover, under positions.

    python benchmarks/position_safety.py [pauses] [stalls] [inputs] [takeover] [parts] [--runs]

Each row is the worst of the 78 arms of position.py's sweep. Each arm has its mishap at another
place on the path. Exit status 1 if a tool ends pressing, or a figure is over its bound.
"""

import argparse
import logging
import math
import sys
from collections.abc import Callable
from itertools import product
from multiprocessing import Pool
from typing import Any

import numpy as np
from conditions import FALSE_INPUTS, ROWS, SIDES, Cell, Mishap, pause, positioned, score, take_over
from geared import DRAWS, HIGHEST_PEAK, print_row

from compliant_control.offline import run_offline
from compliant_control.scenario import Scenario, changed

PAUSES = {
    "In mid-slide, at once, for 2 s": ("slide", 0.0, 2.0),
    "The same, for 0.7 s": ("slide", 0.0, 0.7),
    "In mid-slide, braking for 0.3 s, for 2 s": ("slide", 0.3, 2.0),
    "As the force rises, for 2 s": ("press", 0.0, 2.0),
    "On the way to the part, for 2 s": ("move_to_start", 0.0, 2.0),
}
"""The phase, and the seconds of braking and of standing."""
STALLS = {f"In mid-slide, for {seconds} s": ("slide", 0.0, seconds) for seconds in (0.05, 0.2, 0.4)}
"""Pauses that end before the command can be back at the arm."""
MOST_GAP = 0.005
"""rad from the arm to the command, as the driver resumes."""
MOST_PEAK = 3.0
"""Over the target."""

Figures = tuple[float, ...]


def paused(scenario: Scenario, slid: float, name: str) -> Figures:
    """The gap in mrad, and what the resumption adds to the force."""
    phase, braking, seconds = (PAUSES | STALLS)[name]
    cell = Cell(scenario).until_phase(phase).run(slid if phase == "slide" else slid / 8)
    gap, rise = pause(cell, seconds, braking)
    safe = gap < MOST_GAP and rise < scenario.force.peak and cell.truth["force"][-1] == 0
    return safe, 1e3 * gap, rise


def misled(scenario: Scenario, slid: float, name: str) -> Figures:
    """The peak force, and the tool's travel in mm."""
    mishap = Mishap(*FALSE_INPUTS[name][0])
    cell = Cell(scenario, [mishap]).until_phase("slide").run(slid).forget().begin(mishap).run(3)
    safe = bool(cell.command.fault) and cell.truth["force"][-1] == 0
    safe = safe and cell.peak_force < MOST_PEAK * scenario.force.peak
    return safe, cell.peak_force, 1e3 * cell.travel()


def taken_over(scenario: Scenario, slid: float, stiffness: float | None) -> Figures:
    """The peak force, and the seconds until the tool is free."""
    scenario = changed(scenario, {"plant.stiffness": stiffness} if stiffness else {})
    force = take_over(scenario, slid)[1]["peak_force"]
    return force[-1] == 0, force.max(), len(np.trim_zeros(force, "b")) / scenario.control.rate


def on_part(scenario: Scenario, slid: float, stiffness: float) -> Figures:
    """The force error of the whole job, and its peak over the target."""
    run = run_offline(changed(scenario, {"plant.stiffness": stiffness}))
    figures = score(run)
    error = figures["force_rms_error"] if run.completed else math.inf
    return run.completed and figures["peak"] <= HIGHEST_PEAK, error, figures["peak"]


TABLES: dict[str, tuple[Callable[..., Figures], tuple[str, ...], list[Any]]] = {
    "pauses": (paused, ("The driver pauses", "Gap, mrad", "Rise, N"), list(PAUSES)),
    "stalls": (paused, ("The driver stalls", "Gap, mrad", "Rise, N"), list(STALLS)),
    "inputs": (misled, ("In mid-slide", "Peak, N", "Travel, mm"), list(FALSE_INPUTS)),
    "takeover": (taken_over, ("Part, N/m", "Peak, N", "Free after, s"), [None, 1500]),
    "parts": (on_part, ("Part, N/m", "Force error, N", "Peak over target"), [1000, 1e6]),
}


def measure(table: str, case: Any, row: str, side: str, draw: int) -> Figures:
    return TABLES[table][0](positioned(row, side, draw=draw), 0.6 + 0.15 * draw, case)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tables", nargs="*", metavar="table", help="default: all")
    parser.add_argument("--runs", action="store_true", help="show each run that fails")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    arms = list(product(ROWS, SIDES, range(DRAWS + 1)))
    measure("takeover", None, *arms[0])  # Compiles the kernels once, for all processes.
    passed = True
    for table in arguments.tables or TABLES:
        print_row(*TABLES[table][1], "Passed")
        print_row(*["---"] * 4)
        for case in TABLES[table][2]:
            with Pool() as pool:
                runs = np.array(pool.starmap(measure, [(table, case, *arm) for arm in arms], 1))
            for arm, run in zip(arms, runs, strict=True):
                if arguments.runs and not run[0]:
                    print(*arm, *run[1:].round(2), file=sys.stderr)
            worst = (f"{figure:.2f}" for figure in runs.max(axis=0)[1:])
            print_row(str(case or "Its own"), *worst, f"{runs[:, 0].sum():.0f} of {len(arms)}")
            passed = passed and runs[:, 0].all()
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
