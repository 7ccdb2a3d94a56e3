"""Tunes each rival law for the conditions of the comparison, with the same seeded search.

    python benchmarks/tune_rivals.py [--budget N] [LAW ...]

Prints the gains that are the defaults in compliant_control/scenario/rivals.py.
"""

import argparse

import numpy as np
from conditions import CASES

from compliant_control.comparison.tuning import cost, search_ranges, tune
from compliant_control.scenario import Scenario, changed
from compliant_control.scenario.rivals import RIVALS

START = {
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
VARIANTS = {"nominal": 0, "fast": 0, "100kN/m": 0, "1kN/m": 6, "1MN/m": 5}
"""For each condition, the one of its runs that is tuned on. They mix mass errors and offsets."""


def tuning_scenarios() -> list[Scenario]:
    """Each condition on pinocchio, the hardest first. The slow ones go over a part of the lap."""
    scenarios = []
    for case in CASES:
        if (case.table, case.engine) == ("main", "pinocchio"):
            variant = VARIANTS[case.words[-1] if case.condition == "rough" else case.condition]
            laps = {"nominal": 0.3, "fast": 1.0, "rough": 0.6}[case.condition]
            scenarios.append(changed(list(case.scenarios())[variant][1], {"path.laps": laps}))
    return scenarios[::-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("laws", nargs="*", metavar="LAW", help=f"of {', '.join(RIVALS)}")
    parser.add_argument("--budget", type=int, default=100, help="trials for each law")
    arguments = parser.parse_args()
    if unknown := set(arguments.laws) - set(RIVALS):
        parser.error(f"{', '.join(unknown)}: choose from {', '.join(RIVALS)}")
    scenarios = tuning_scenarios()
    for law in arguments.laws or RIVALS:
        ranges = search_ranges(getattr(scenarios[0].control, law))
        start = {f"control.{law}": {name: START[name] for name in ranges}}
        gains = tune(law, [changed(s, start) for s in scenarios], arguments.budget)
        tuned = {"control.law": law, f"control.{law}": gains}
        mean = sum(cost(changed(s, tuned)) for s in scenarios) / len(scenarios)
        bound = [name for name, value in gains.items() if np.isclose(value, ranges[name]).any()]
        print(f"{law}: {gains}  # cost {mean:.3f}; on a bound: {bound or 'none'}", flush=True)


if __name__ == "__main__":
    main()
