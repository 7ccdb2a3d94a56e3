"""Juggles with the restitution 10 % off: one long run, and then each law and some hardships.

python benchmarks/juggling.py [--bounces 1000] [--short 30]
"""

import argparse
from typing import Any

from compliant_control import load_scenario
from compliant_control.applications.juggling.report import figures
from compliant_control.offline import run_offline

TOLD = {"application.learns_restitution": False}
CASES: dict[str, dict[str, Any]] = {
    "Restitution 10 % high": {"application.plant.restitution": 0.88},
    "Impact law": {"application.law": "impact"},
    "Energy law, e not learnt": TOLD,
    "Plain mirror, e not learnt": TOLD | {"application.law": "mirror"},
    "Noise of 3 mm": {"application.ball_noise": 0.003},
    "Arm 15 % heavier, 0.5 N·m of joint friction": {
        "plant.mass_scale": 1.15,
        "plant.joint_friction": 0.5,
    },
}


def row(name: str, bounces: int, settings: dict[str, Any]) -> str:
    run = run_offline(load_scenario("juggling", settings | {"application.bounces": bounces}))
    found = figures(run)
    errors = "– | –"
    if found["apex_error"] is not None:
        errors = f"{100 * found['apex_error']:.1f} % | {1e3 * found['center_error']:.1f} mm"
    return f"| {name} | {found['bounces']} | {errors} | {run.fault or 'caught'} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bounces", type=int, default=1000, help="of the long run; 0 skips it")
    parser.add_argument("--short", type=int, default=30, help="of the others; 0 skips them")
    arguments = parser.parse_args()
    print(
        "| Case | Bounces | Worst apex error | Farthest off centre | End |\n|---|---|---|---|---|"
    )
    if arguments.bounces:
        print(row("As shipped", arguments.bounces, {}), flush=True)
    for name, settings in CASES.items() if arguments.short else ():
        print(row(name, arguments.short, settings), flush=True)
