"""Our law on its defaults against the tuned rivals, on the full conditions of the accuracy table.

    python benchmarks/comparison.py [pinocchio | mujoco]

A rough cell shows the worst of its eight runs. Exit status: 1 if our lead is short of an aim.
"""

import argparse
import math
import sys

from conditions import CASES, Case

from compliant_control.plant.offline import run_offline
from compliant_control.report.metrics import summarize
from compliant_control.scenario import changed
from compliant_control.scenario.rivals import LAWS, OWN_LAW, RIVALS

FIGURES = (
    ("force_rms_error", "Force error, N", 1.0, 4),
    ("path_rms_error", "Path error, mm", 1e3, 3),
    ("overshoot", "Overshoot, %", 100.0, 1),
)
AIMS = {"fast, 100kN/m": 10.0, "rough, 100kN/m": 3.0}
"""The best rival's force error over ours."""


def worst(case: Case, law: str) -> dict[str, float]:
    """Each figure's worst value over the runs of a case; infinite if a run faults."""
    runs = [summarize(run_offline(changed(s, {"control.law": law}))) for _, s in case.scenarios()]
    return {key: max(r[key] if r["completed"] else math.inf for r in runs) for key, *_ in FIGURES}


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("engine", nargs="?", default="pinocchio", choices=["pinocchio", "mujoco"])
    engine = parser.parse_args().engine
    results = {
        f"{case.condition}, {case.words[-1]}": {law: worst(case, law) for law in LAWS}
        for case in CASES
        if (case.table, case.engine) == ("main", engine)
    }
    for key, heading, scale, decimals in FIGURES:
        print_row(heading, *results)
        print_row(*["---"] * (1 + len(results)))
        for law in LAWS:
            values = (scale * case[law][key] for case in results.values())
            print_row(f"`{law}`", *(f"{x:.{decimals}f}".replace("inf", "fault") for x in values))
        print()
    met = True
    for name, case in results.items():
        errors = {law: figures["force_rms_error"] for law, figures in case.items()}
        best = min(RIVALS, key=errors.__getitem__)
        lead = errors[best] / errors[OWN_LAW]
        aim = f", aim {AIMS[name]:g}" if name in AIMS else ""
        print(f"{name}: {best} has {lead:.1f} times our force error{aim}")
        met &= lead >= AIMS.get(name, 0.0)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
