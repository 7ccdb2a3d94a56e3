"""Force error, path error and overshoot on default gains, against what is required.

    python benchmarks/accuracy.py                   the three-joint arm at 20 N, on both engines
    python benchmarks/accuracy.py arms              five arms at 15 N, on MuJoCo
    python benchmarks/accuracy.py all               both tables
    python benchmarks/accuracy.py pinocchio rough   only the rows with all these words

A rough row shows the worst of each figure over its mass errors and surface offsets.
Exit status: 0 if every row is met, 1 if one is missed or cannot run, 2 for a wrong word.
"""

import argparse
import math
import sys
from typing import Any

from conditions import CASES, FULL_FORCE_WITHIN, Case, MissingArm

from compliant_control.errors import CompliantControlError, suggest
from compliant_control.offline import run_offline
from compliant_control.report.metrics import summarize
from compliant_control.scenario import changed, parse_assignments

COLUMNS = (
    ("force_rms_error", "force, N", 1.0, 3),
    ("path_rms_error", "path, mm", 1e3, 3),
    ("overshoot", "overshoot, %", 100.0, 1),
    ("time_to_full_force", "full force, s", 1.0, 1),
)
"""A key of the summary, its heading, its scale and its decimals."""


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("words", nargs="*", help="a table, arm, engine, condition or surface")
    parser.add_argument("--variants", action="store_true", help="show each run of a rough row")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    try:
        cases, overrides = select(arguments.words), parse_assignments(arguments.set)
    except CompliantControlError as error:
        parser.error(str(error))
    if overrides:
        print(f"Not the benchmark's conditions: {overrides}")
    print_row("measured ≤ required", [heading for _, heading, _, _ in COLUMNS], "")
    met = [run_case(case, overrides, arguments.variants) for case in cases]
    print(f"{sum(met)} of {len(met)} rows met.")
    return 0 if all(met) else 1


def select(words: list[str]) -> list[Case]:
    """The cases with all these words: from the main table, unless the words lead elsewhere."""
    known = sorted({"all"} | {word for case in CASES for word in (case.table, *case.words)})
    for word in words:
        if word not in known:
            raise CompliantControlError(f"No case has the word {word}. {suggest(word, known)}")
    cases = [case for case in CASES if set(words) <= {"all", case.table, *case.words}]
    if not cases:
        raise CompliantControlError(f"No case has all of {' '.join(words)}. Leave a word out.")
    return cases if "all" in words else [case for case in cases if case.table == cases[0].table]


def run_case(case: Case, overrides: dict[str, Any], show_variants: bool) -> bool:
    label = f"{' '.join(case.words)} {case.force:g}N"
    try:
        summaries = {
            name: summarize(run_offline(changed(scenario, overrides)))
            for name, scenario in case.scenarios()
        }
    except (MissingArm, CompliantControlError) as error:
        print_row(label, [], f"NOT RUN: {error}")
        return False
    met = report(label, case, list(summaries.values()))
    if show_variants and len(summaries) > 1:
        for name, summary in summaries.items():
            report(f"    {name}", case, [summary])
    return met


def report(label: str, case: Case, summaries: list[dict[str, Any]]) -> bool:
    """Print the worst of each figure, and return whether all are met."""
    faults = sorted({str(summary["fault"]) for summary in summaries if not summary["completed"]})
    cells, met = [], not faults
    bounds = (*case.required, FULL_FORCE_WITHIN)
    for (key, _, scale, decimals), bound in zip(COLUMNS, bounds, strict=True):
        worst = max(math.inf if summary[key] is None else summary[key] for summary in summaries)
        met &= worst <= bound
        cells.append(
            f"{scale * worst:.{decimals}f} {'≤' if worst <= bound else '>'} {scale * bound:g}"
        )
    print_row(label, cells, " ".join(["pass" if met else "FAIL", *faults]))
    return met


def print_row(label: str, cells: list[str], verdict: str) -> None:
    print(f"{label:<50}{''.join(f'{cell:<15}' for cell in cells)}{verdict}".rstrip(), flush=True)


if __name__ == "__main__":
    sys.exit(main())
