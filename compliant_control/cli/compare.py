"""The verb `compare`: the same task under each control law."""

import json
from argparse import ArgumentParser, Namespace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from compliant_control.cli.output import output_folder
from compliant_control.cli.progress import Progress
from compliant_control.cli.verb import Outcome, Verb, add_scenario_arguments, chosen_scenario
from compliant_control.errors import CompliantControlError

if TYPE_CHECKING:
    from compliant_control.plant.run import Run
    from compliant_control.scenario import Scenario

Gains = dict[str, dict[str, float]]


def add_arguments(parser: ArgumentParser) -> None:
    """Add the scenario and --tune."""
    add_scenario_arguments(parser)
    parser.add_argument(
        "--tune",
        type=int,
        metavar="N",
        help="first tune each baseline for this scenario, in N runs each; 50 is a fair start",
    )


def compare(arguments: Namespace) -> Outcome:
    """It succeeds if the scenario's own law completes. Any other that faults is only a row."""
    import yaml

    from compliant_control.comparison.page import page, table_text
    from compliant_control.report.files import write_new
    from compliant_control.report.metrics import summarize
    from compliant_control.scenario import changed

    if arguments.tune is not None and arguments.tune < 1:
        raise CompliantControlError(f"--tune is {arguments.tune}. Give 1 run or more, such as 50.")
    scenario = changed(chosen_scenario(arguments), {"control.learn_file": None})
    if "surface" not in scenario.kind.needs:
        raise CompliantControlError(
            f"{scenario.source}: compare is for an arm on a surface. Try an application with sim."
        )
    source = Path(scenario.source)
    with output_folder(arguments.out, f"{source.stem}-compare") as folder, Progress() as progress:
        tuned = _tune(scenario, arguments.tune, progress) if arguments.tune else {}
        runs = _run(scenario, tuned, progress)
        laws = {law: summarize(run) for law, run in runs.items()}
        remark = (
            f"Each baseline was tuned for this scenario, in {arguments.tune} runs."
            if tuned
            else "The baselines were not tuned for this scenario: --tune 50 does that."
        )
        texts = {
            "comparison.html": page(source.name, runs, laws, remark),
            "comparison.json": json.dumps({"laws": laws}, indent=2) + "\n",
        }
        if tuned:
            texts["gains.yaml"] = yaml.safe_dump({"control": tuned}, sort_keys=False)
        report, _, *gains = write_new(folder, texts)
    lines = [table_text(laws), remark, *(f"Gains: {file}" for file in gains), f"Report: {report}"]
    data = {"laws": laws, "report": str(report.resolve())} | ({"gains": tuned} if tuned else {})
    return Outcome(runs[scenario.control.law].completed, data, "\n".join(lines))


def _tune(scenario: "Scenario", budget: int, progress: Progress) -> Gains:
    from compliant_control.comparison.tuning import tune

    baselines = scenario.laws[1:]
    trials = count()

    def tried() -> None:
        done = next(trials)
        progress(done / (budget * len(baselines)), f"tune {baselines[done // budget]}")

    return {law: tune(law, [scenario], budget, tried) for law in baselines}


def _run(scenario: "Scenario", tuned: Gains, progress: Progress) -> "dict[str, Run]":
    from compliant_control.recording.offline import simulate_offline
    from compliant_control.scenario import changed

    laws = scenario.laws

    def run(law: str) -> "Run":
        return simulate_offline(
            changed(scenario, {"control": {"law": law, **tuned}}),
            lambda part, _: progress((laws.index(law) + part) / len(laws), law),
        )

    return {law: run(law) for law in laws}


VERB = Verb("compare", "Run a task under each control law, and compare.", add_arguments, compare)
