"""The force error on a swaying base, with and without the base's measurement.

    python benchmarks/moving_base.py

Each row is the worst of three swells. Exit status 1 if a measured base faults or passes 1 N RMS.
"""

import math
import sys

from conditions import Loop

from compliant_control import load_scenario
from compliant_control.scenario import changed

MOST = 1.0
SEEDS = range(3)
TENTH = {"plant.swell.translation": 0.002, "plant.swell.rotation": 0.002}
CASES = {
    "no swell": (True, {"robot.base_moves": False}),
    "measured at 200 Hz": (True, {}),
    "measured at 50 Hz": (True, {"plant.swell.rate": 50}),
    "not measured": (False, {}),
    "not measured, slow rise": (False, {"plant.swell.rise_time": 10}),
    "a tenth, measured": (True, TENTH),
    "a tenth, not measured": (False, TENTH),
}


def run(measured: bool, settings: dict[str, float], seed: int) -> tuple[float, float, str | None]:
    """The RMS error while sliding, the peak force, and the fault."""
    truth = load_scenario("swaying_base", settings | {"plant.seed": seed})
    loop = Loop(truth if measured else changed(truth, {"robot.base_moves": False}), truth)
    loop.until(lambda: loop.controller.completed or loop.command.fault)
    error = loop.force_error() if "slide" in loop.phases else math.nan
    return error, loop.peak_force, loop.command.fault


if __name__ == "__main__":
    print(f"{'':<24}{'RMS (N)':>9}{'peak (N)':>10}  faults")
    good = True
    for name, (measured, settings) in CASES.items():
        errors, peaks, faults = zip(*(run(measured, settings, s) for s in SEEDS), strict=True)
        error = max((e for e in errors if not math.isnan(e)), default=math.nan)
        named = ", ".join(filter(None, faults))
        print(f"{name:<24}{error:>9.2f}{max(peaks):>10.1f}  {named or 'none'}", flush=True)
        good = good and (not measured or (error <= MOST and not named))
    sys.exit(0 if good else 1)
