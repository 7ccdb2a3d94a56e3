"""What follows a mishap in mid-slide, on every geared arm of the sweep, told only the rate.

    python benchmarks/geared_safety.py

Exit status 1 if an arm does not fault and come to rest off the surface, or a peak passes 3.
"""

import logging
import math
import sys
from collections import Counter
from multiprocessing import Pool

from bad_sensor import FAILURES, MOST
from conditions import Loop
from geared import DRAWS, Trial, print_row, select

SENSOR = {f"The sensor {name}": reads for name, (mid_slide, reads) in FAILURES.items() if mid_slide}
TRIP = "A fault is tripped"
TAKEOVER = "The guard takes over"
NO_NUMBER = "The law computes NaN"


def suffer(trial: Trial, mishap: str) -> tuple[str | None, bool, float]:
    """The fault, whether the tool ends unloaded and still, and the peak force over the target."""
    scenario = trial.scenario()
    loop = Loop(scenario).into_slide()
    if mishap == TRIP:
        loop.controller.trip("overrun")
    elif mishap == TAKEOVER:
        loop.hand_to_guard()
    elif mishap == NO_NUMBER:
        loop.controller.system.pipeline.law.loop.surface_speed = math.nan
    else:
        first = loop.plant.wrench.copy()
        loop.meddle = lambda time, q, v, wrench: (time, q, v, SENSOR[mishap](wrench, first))
    try:
        safe = bool(loop.forget().until_fault())
    except AssertionError:
        safe = False
    return loop.command.fault, safe, loop.peak_force / scenario.force.peak


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    trials = select(["rate"], range(DRAWS + 1))
    suffer(trials[0], TRIP)  # Compiles the kernels once, for all processes.
    print_row("In mid-slide", "Unloaded and still", "Peak over target", "Faults")
    print_row(*["---"] * 4)
    met = True
    for mishap in (TRIP, TAKEOVER, NO_NUMBER, *SENSOR):
        with Pool() as pool:
            runs = pool.starmap(suffer, [(trial, mishap) for trial in trials], 1)
        faults, safe, peaks = zip(*runs, strict=True)
        names = ", ".join(f"{count} `{name}`" for name, count in Counter(faults).most_common())
        print_row(mishap, f"{sum(safe)} of {len(runs)}", f"{max(peaks):.2f}", names)
        met = met and all(safe) and max(peaks) <= MOST
    sys.exit(int(not met))
