"""The Stewart platform's residual motion under both laws, and the room left at a stroke fault.

    python benchmarks/stewart_platform.py

Exit status 1 if a held case passes 2 % or a third of the baseline's, or a leg meets its end stop.
"""

import sys
from typing import Any

from compliant_control import load_scenario
from compliant_control.applications.stewart_platform import Mechanism
from compliant_control.applications.stewart_platform.report import baseline, residual
from compliant_control.offline import run_offline
from compliant_control.plant.run import Run

HELD: dict[str, dict[str, Any]] = {
    "as shipped": {},
    "seed 1, payload -10 %": {"plant.seed": 1, "application.plant.payload_scale": 0.9},
    "seed 3, 6 ms delay": {"plant.seed": 3, "plant.delay": 0.006, "driver.delay": 0.006},
}
SHOWN: dict[str, dict[str, Any]] = {
    "peak sensitivity 2": {"application.peak_sensitivity": 2},
    "seed 2, 50 kg payload": {"plant.seed": 2, "application.payload_mass": 50},
    "pose noise of 1 mm": {f"plant.swell.{k}_noise": 1e-3 for k in ("position", "orientation")},
}


def run(settings: dict[str, Any]) -> Run:
    return run_offline(load_scenario("stewart_platform", settings))


def compare(name: str, settings: dict[str, Any]) -> bool:
    ours = run(settings)
    own, other = residual(ours) or float("nan"), residual(baseline(ours)) or float("nan")
    print(f"{name:<24}{own:>10.3%}{other:>10.3%}{other / own:>8.1f}", flush=True)
    return ours.completed and own <= min(0.02, other / 3)


def room(seed: int) -> float:
    """Metres from the end stop, in a swell too high for the legs."""
    ended = run({"plant.seed": seed, "plant.swell.translation": 0.3})
    legs, strokes = Mechanism(ended.scenario), ended.telemetry["positions"]
    left = min(legs.upper - strokes.max(), strokes.min() - legs.lower)
    return left if ended.fault == "stroke_limit" else -1.0


if __name__ == "__main__":
    print(f"{'':<24}{'residual':>10}{'baseline':>10}{'ratio':>8}")
    met = [compare(*case) for case in HELD.items()]
    for case in SHOWN.items():
        compare(*case)
    least = min(map(room, range(5)))
    print(f"Least room at stroke_limit, of 5 swells: {1e3 * least:.1f} mm")
    sys.exit(0 if all(met) and least > 0 else 1)
