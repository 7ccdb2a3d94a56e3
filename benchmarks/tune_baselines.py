"""Tunes each baseline law for the conditions of the comparison, with the same seeded search.

    python benchmarks/tune_baselines.py [--arms rigid | geared] [--budget N] [LAW ...]

Prints the gains that are the defaults in compliant_control/scenario/baselines.py.
"""

import argparse
import logging
from itertools import product
from multiprocessing import Pool

import numpy as np
from conditions import CASES, CLASSES, SIDES, geared, told

from compliant_control.comparison.tuning import cost, first_gains, search_ranges, tune
from compliant_control.scenario import Scenario, changed
from compliant_control.scenario.baselines import BASELINES

RIGID_START = {
    "motion_bandwidth": 60.0,
    "damping": 150.0,
    "stiffness": 30.0,
    "force_gain": 1.0,
    "force_integral": 30.0,
    "force_derivative": 0.003,
    "motion_integral": 10.0,
    "accommodation": 0.5,
    "velocity_integral": 10.0,
}
"""Where every search starts, so that its result does not depend on the present defaults."""
GEARED_START = RIGID_START | {
    "damping": 1.0,
    "force_gain": 0.7,
    "force_integral": 4.0,
    "force_derivative": 0.001,
    "accommodation": 0.02,
}
"""Near our own gains. The rigid arm's are unstable here."""
VARIANTS = {"nominal": [0], "fast": [0], "100kN/m": [0], "1kN/m": [6], "1MN/m": [1, 5]}
"""For each rigid condition, those of its runs that are tuned on. They mix masses and offsets."""
LAPS = {"nominal": 0.3, "fast": 1.0, "rough": 0.6}


def rigid_scenarios() -> list[Scenario]:
    """Each condition on pinocchio, the hardest first. The slow ones go over a part of the lap."""
    scenarios = []
    for case in CASES:
        if (case.table, case.engine) == ("main", "pinocchio"):
            runs = [changed(s, {"path.laps": LAPS[case.condition]}) for _, s in case.scenarios()]
            variants = VARIANTS[case.words[-1] if case.condition == "rough" else case.condition]
            scenarios += [runs[variant] for variant in variants]
    return scenarios[::-1]


def geared_scenarios() -> list[Scenario]:
    """For each class and side: the class, told its rotors and delay, and a draw that is not."""
    scenarios = []
    part = {"path.laps": LAPS["rough"]}
    for count, (arm_class, side) in enumerate(product(CLASSES, SIDES)):
        drawn = geared(arm_class, side, part, draw=1 + count % 4)
        scenarios += [told(geared(arm_class, side, part)), drawn]
    return scenarios[::-1]


ARMS = {"rigid": (rigid_scenarios, RIGID_START), "geared": (geared_scenarios, GEARED_START)}


def report(arms: str, law: str, budget: int) -> None:
    build, start = ARMS[arms]
    scenarios = build()
    ranges = search_ranges(getattr(scenarios[0].control, law), first_gains(law, scenarios[0]))
    first = {f"control.{law}": {name: start[name] for name in ranges}}
    gains = tune(law, [changed(s, first) for s in scenarios], budget)
    tuned = {"control.law": law, f"control.{law}": gains}
    mean = sum(cost(changed(s, tuned)) for s in scenarios) / len(scenarios)
    bound = [name for name, value in gains.items() if np.isclose(value, ranges[name]).any()]
    print(f"{arms} {law}: {gains}  # cost {mean:.3f}; on a bound: {bound or 'none'}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("laws", nargs="*", metavar="LAW", help=f"of {', '.join(BASELINES)}")
    parser.add_argument("--arms", choices=list(ARMS), help="only this kind of arm")
    parser.add_argument("--budget", type=int, default=100, help="trials for each law")
    arguments = parser.parse_args()
    if unknown := set(arguments.laws) - set(BASELINES):
        parser.error(f"{', '.join(unknown)}: choose from {', '.join(BASELINES)}")
    logging.disable(logging.WARNING)
    cost(changed(rigid_scenarios()[0], {"control.law": BASELINES[0]}))  # Compiles once, for all.
    kinds = [arguments.arms] if arguments.arms else ARMS
    with Pool() as pool:
        pool.starmap(report, product(kinds, arguments.laws or BASELINES, [arguments.budget]), 1)


if __name__ == "__main__":
    main()
