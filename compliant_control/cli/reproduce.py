"""The verb `reproduce`: the simulations and figures of the dissertation's chapter 8."""

from argparse import Namespace
from typing import TYPE_CHECKING, Any

from compliant_control.cli.output import output_folder
from compliant_control.cli.progress import Progress
from compliant_control.cli.verb import Outcome, Verb

if TYPE_CHECKING:
    from compliant_control.theory.chapter8 import Chapter8


def reproduce(arguments: Namespace) -> Outcome:
    """Run both simulations and draw them. It succeeds if every check value agrees."""
    with output_folder(arguments.out, "chapter8") as folder, Progress() as progress:
        progress(0.0, "brackets")
        from compliant_control.report.chapter8 import headline, page, step_note, verdict
        from compliant_control.report.files import write_new
        from compliant_control.theory import chapter8

        result = chapter8.reproduce(progress)
        progress(0.98, "figures")
        (path,) = write_new(folder, {"chapter8.html": page(result)})
    lines = [
        verdict(result),
        *(f"  {label:<20}{value}, {remark}" for label, value, remark in headline(result)),
        step_note(result),
        f"Figures 8.1 to 8.26: {path}",
    ]
    data = {**_summary(result), "report": str(path.resolve())}
    return Outcome(all(check.agrees for check in result.checks), data, "\n".join(lines))


def _summary(result: "Chapter8") -> dict[str, Any]:
    return {
        "example_2": {
            "force_control_start": result.open_loop.force_control[0, 0],
            "force_control_end": result.open_loop.force_control[-1, 0],
            "final_position_error": result.feedback.position_errors[-1],
            "drift": result.open_loop.position_errors.max(),
            "drift_single_precision": result.single_precision.position_errors.max(),
            "steps_per_second": result.open_loop.rate,
        },
        "checks": [
            {"name": c.name, "reference": c.reference, "value": c.ours, "agrees": c.agrees}
            for c in result.checks
        ],
    }


VERB = Verb(
    "reproduce",
    "Run the dissertation's chapter 8, and draw its figures.",
    lambda _: None,
    reproduce,
)
