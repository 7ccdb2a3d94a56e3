"""Geared scenarios through the two nodes over DDS in real time, beside the same offline.

    python benchmarks/real_time.py

Give it an idle machine. Exit status 1 if a run fails, or a median error is over 20 % above offline.
"""

import sys
from typing import Any

import numpy as np
from conditions import score
from geared import print_row

from compliant_control import load_scenario
from compliant_control.offline import run_offline
from compliant_control.ros.simulation import run_nodes
from compliant_control.scenario import Scenario

SCENARIOS = {
    "`geared_six_joint`, 500 Hz": ("geared_six_joint", {}),
    "The same at 1 kHz": ("geared_six_joint", {"control.rate": 1000}),
    "`geared`, 1 kHz": ("geared", {}),
}
RUNS = 3
MOST_RATIO = 1.2
ERRORS = {"force_rms_error": 1.0, "path_rms_error": 1e3}


def over_dds(scenario: Scenario) -> dict[str, Any]:
    """The figures, with the simulated time over the wall clock's."""
    run = run_nodes(scenario)
    time = run.telemetry["time"]
    pace = (time[-1] - time[0]) / np.nansum(run.timing["period"][1:])
    return score(run) | {"pace": pace, "missed": run.missed_cycles / len(time)}


def compare(name: str, scenario: Scenario) -> bool:
    offline = score(run_offline(scenario))
    runs = [over_dds(scenario) for _ in range(RUNS)]
    if faults := [str(run["fault"]) for run in runs if not run["completed"]]:
        print_row(name, ", ".join(faults))
        return False
    median = {key: np.median([run[key] for run in runs]) for key in (*ERRORS, "pace", "missed")}
    pairs = (f"{unit * median[key]:.2f}, {unit * offline[key]:.2f}" for key, unit in ERRORS.items())
    print_row(name, *pairs, f"{median['pace']:.3f}", f"{median['missed']:.2%}")
    return all(median[key] <= MOST_RATIO * offline[key] for key in ERRORS)


if __name__ == "__main__":
    print_row("Over DDS, and offline", "Force, N", "Path, mm", "Over real time", "Missed cycles")
    print_row(*["---"] * 5)
    met = [compare(name, load_scenario(*source)) for name, source in SCENARIOS.items()]
    sys.exit(int(not all(met)))
