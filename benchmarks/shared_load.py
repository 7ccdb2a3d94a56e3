"""The errors of a gripped load's path and squeeze, on the plant's truth.

    python benchmarks/shared_load.py

Exit status 1 if a run faults, or passes 1 mm or 2 % of the squeeze's target, RMS.
"""

import sys
from typing import Any

from compliant_control import load_scenario
from compliant_control.offline import run_offline
from compliant_control.report.metrics import summarize

CONDITIONS: dict[str, dict[str, Any]] = {
    "Load 10 % heavier": {},
    "Load 10 % lighter": {"application.plant.mass_scale": 0.9},
    "At 0.5 m/s": {"path.speed": 0.5},
    "Arms 10 % heavier too": {"plant.mass_scale": 1.1},
    "Joint friction of 0.5 N·m": {"plant.joint_friction": 0.5},
    "6 ms of delay": {"plant.delay": 0.006, "driver.delay": 0.006},
}


def measure(name: str, settings: dict[str, Any]) -> tuple[str, bool]:
    scenario = load_scenario(name, settings)
    summary = summarize(run_offline(scenario))
    if not summary["completed"]:
        return str(summary["fault"]), False
    path, force = summary["path_rms_error"], summary["force_rms_error"] / scenario.force.peak
    return f"{1e3 * path:.3f} mm, {100 * force:.2f} %", path <= 1e-3 and force <= 0.02


if __name__ == "__main__":
    print("| RMS error of path and squeeze | One arm | Two arms |\n|---|---|---|")
    passed = True
    for condition, settings in CONDITIONS.items():
        one, two = (measure(name, settings) for name in ("gripped_load", "shared_load"))
        print(f"| {condition} | {one[0]} | {two[0]} |", flush=True)
        passed &= one[1] and two[1]
    sys.exit(not passed)
