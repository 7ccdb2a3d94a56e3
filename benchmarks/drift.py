"""The geared arms of the sweep slide on, told only the rate, while their sensor drifts.

    python benchmarks/drift.py

The drift is 1 N a minute on each axis, with the other sign in every second draw. Exit status 1
unless each run ends in `sensor_drift`, before twice the target and 40 mm from the surface.
"""

import logging
import sys
from collections import Counter
from multiprocessing import Pool

import numpy as np
from conditions import CLASSES, Loop
from geared import DRAWS, Trial, print_row, select

from compliant_control.scenario import changed

MOST_FORCE = 2.0
MOST_CLIMB = 0.04


def drift(trial: Trial) -> tuple[str | None, float, float, float]:
    """The fault, its minute, the peak force over the target, and how far the tool has climbed."""
    settings = {"path.laps": 1e6, "plant.sensor.drift": (-1) ** trial.draw / 60}
    scenario = changed(trial.scenario(), settings)
    loop = Loop(scenario).into_slide()
    force, climb = loop.worst_until_fault()
    return loop.command.fault, loop.plant.time / 60, force / scenario.force.peak, climb


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    trials = select(["rate"], range(DRAWS + 1))
    Loop(trials[0].scenario())  # Compiles the kernels once, for all processes.
    print_row("Arm", "Faults", "After, minutes", "Peak over target", "Over 2 ×", "Climb, mm")
    print_row(*["---"] * 6)
    met = True
    for arm in CLASSES:
        with Pool() as pool:
            runs = pool.map(drift, [trial for trial in trials if trial.arm_class == arm], 1)
        faults, minutes, peaks, climbs = zip(*runs, strict=True)
        names = ", ".join(f"{count} `{name}`" for name, count in Counter(faults).most_common())
        after = f"{min(minutes):.1f} to {max(minutes):.1f}"
        over = np.count_nonzero(np.array(peaks) >= MOST_FORCE)
        print_row(
            f"`{arm}`", names, after, f"{max(peaks):.2f}", str(over), f"{1e3 * max(climbs):.0f}"
        )
        met = met and set(faults) == {"sensor_drift"} and not over and max(climbs) < MOST_CLIMB
    sys.exit(int(not met))
