"""The geared arms of the sweep slide on, told only the rate, while their sensor drifts.

    python benchmarks/drift.py
    python benchmarks/drift.py --drift 0 --minutes 10

The drift is on each axis, with the other sign in every second draw. Exit status 1 unless each run
ends in `sensor_drift`, before twice the target and 40 mm from the surface. Without a drift, none
may fault.
"""

import argparse
import logging
import sys
from collections import Counter
from functools import partial
from multiprocessing import Pool
from typing import NamedTuple

from conditions import CLASSES, Loop
from geared import DRAWS, Trial, print_row, select

from compliant_control.scenario import changed

MOST_FORCE = 2.0
MOST_CLIMB = 0.04


class Outcome(NamedTuple):
    """How a run ended, and the worst of it."""

    fault: str | None
    warned: bool
    minutes: float
    peak: float  # Over the target.
    climb: float  # Metres, before the fault.


def slide(drift: float, minutes: float, trial: Trial) -> Outcome:
    """`drift` is in newtons a minute."""
    settings = {"path.laps": 1e6, "plant.sensor.drift": (-1) ** trial.draw * drift / 60}
    scenario = changed(trial.scenario(), settings)
    loop = Loop(scenario).into_slide()
    force, climb = loop.worst_until_fault(60 * minutes)
    warned = loop.controller.warning is not None
    peak = force / scenario.force.peak
    return Outcome(loop.command.fault, warned, loop.plant.time / 60, peak, climb)


def report(arm: str, runs: list[Outcome]) -> None:
    faults, warned, minutes, peaks, climbs = zip(*runs, strict=True)
    print_row(
        f"`{arm}`",
        ", ".join(f"{count} `{name}`" for name, count in Counter(faults).most_common()),
        str(sum(warned)),
        f"{min(minutes):.1f} to {max(minutes):.1f}",
        f"{max(peaks):.2f}",
        f"{1e3 * max(climbs):.0f}",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--drift", type=float, default=1.0, help="newtons a minute")
    parser.add_argument("--minutes", type=float, default=20.0, help="of each run, at most")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    trials = select(["rate"], range(DRAWS + 1))
    Loop(trials[0].scenario())  # Compiles the kernels once, for all processes.
    print_row("Arm", "Faults", "Warned", "After, minutes", "Peak over target", "Climb, mm")
    print_row(*["---"] * 6)
    expected = "sensor_drift" if options.drift else None
    met = True
    for arm in CLASSES:
        own = [trial for trial in trials if trial.arm_class == arm]
        with Pool() as pool:
            runs = pool.map(partial(slide, options.drift, options.minutes), own, 1)
        report(arm, runs)
        met = met and all(
            run.fault == expected and run.peak < MOST_FORCE and run.climb < MOST_CLIMB
            for run in runs
        )
    sys.exit(int(not met))
