"""Our law on its defaults against the tuned baselines, on geared arms and on the rigid one.

    python benchmarks/comparison.py [geared | pinocchio | mujoco]

`geared` runs the draws of geared.py on which no law was tuned. An engine runs the full conditions
of the rigid accuracy table on it, where a rough cell shows the worst of its eight runs.
"""

import argparse
import logging
import math
from multiprocessing import Pool

import numpy as np
from conditions import CASES, CLASSES, Case
from geared import DRAWS, measure, print_row, select

from compliant_control.offline import run_offline
from compliant_control.report.metrics import summarize
from compliant_control.scenario import changed
from compliant_control.scenario.baselines import BASELINES, LAWS, OWN_LAW

FIGURES = (
    ("force_rms_error", "Force error, N", 1.0, 4),
    ("path_rms_error", "Path error, mm", 1e3, 3),
    ("overshoot", "Overshoot, %", 100.0, 1),
)
FIRST_UNSEEN = 5
"""The first draw of the sweep that neither our search nor tune_baselines.py has run."""


def on_geared_arms() -> None:
    trials = select([], range(FIRST_UNSEEN, DRAWS + 1))
    classes = np.array([trial.arm_class for trial in trials])
    print_row("Law", *CLASSES, "All", "Over ours", "Path, mm", "Peak", "Faults", "Passed")
    print_row(*["---"] * (7 + len(CLASSES)))
    errors = {}
    for law in LAWS:
        measure(trials[0], {"control.law": law})  # Compiles the kernels once, for all processes.
        with Pool() as pool:
            runs = pool.starmap(measure, [(trial, {"control.law": law}) for trial in trials], 1)
        force, path, peak, completed, passed = (
            np.array([run[key] for run in runs])
            for key in ("force_rms_error", "path_rms_error", "peak", "completed", "passed")
        )
        errors[law] = force
        both = np.isfinite(force) & np.isfinite(errors[OWN_LAW])
        print_row(
            f"`{law}`",
            *(f"{np.median(force[classes == name]):.2f}" for name in CLASSES),
            f"{np.median(force):.2f}",
            f"{np.median(force[both] / errors[OWN_LAW][both]):.2f}",
            f"{1e3 * np.median(path):.2f}",
            f"{peak.max():.2f}",
            str(np.sum(~completed)),
            f"{passed.sum()} of {len(runs)}",
        )


def worst(case: Case, law: str) -> dict[str, float]:
    """Each figure's worst value over the runs of a case; infinite if a run faults."""
    runs = [summarize(run_offline(changed(s, {"control.law": law}))) for _, s in case.scenarios()]
    return {key: max(r[key] if r["completed"] else math.inf for r in runs) for key, *_ in FIGURES}


def on_the_rigid_arm(engine: str) -> None:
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
    for name, case in results.items():
        errors = {law: figures["force_rms_error"] for law, figures in case.items()}
        best = min(BASELINES, key=errors.__getitem__)
        print(f"{name}: {best} has {errors[best] / errors[OWN_LAW]:.2f} times our force error")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    choices = ["geared", "pinocchio", "mujoco"]
    parser.add_argument("plant", nargs="?", default="geared", choices=choices)
    plant = parser.parse_args().plant
    logging.disable(logging.WARNING)
    if plant == "geared":
        on_geared_arms()
    else:
        on_the_rigid_arm(plant)


if __name__ == "__main__":
    main()
