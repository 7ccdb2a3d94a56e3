"""How well a run went, in a few numbers. `recording.tally` defines them."""

from typing import Any

from compliant_control.applications import part
from compliant_control.plant.run import Run, Totals
from compliant_control.recording.tally import FULL_SPEED, Tally, sliding_speed


def summarize(run: Run) -> dict[str, Any]:
    """The outcome and the errors, in SI units and ready for JSON. None: nothing to measure."""
    return {
        "completed": bool(run.completed),
        "fault": run.fault,
        "fault_message": run.fault_message,
        **totals(run).figures,
        **part(run.scenario, "report").figures(run),
        "missed_cycles": int(run.missed_cycles),
    }


def totals(run: Run) -> Totals:
    """The figures of all the run's cycles, even if its rows have been thinned."""
    if run.totals is not None:
        return run.totals
    tally = Tally(run.scenario)
    tally.add(run.telemetry, run.truth, run.timing)
    return tally.totals()


def at_full_speed(run: Run) -> Any:
    """For each row, whether it is scored."""
    speed = sliding_speed(run.telemetry)
    top = speed.max(initial=0.0) if run.totals is None else run.totals.top_speed
    return (speed > 0) & (speed >= FULL_SPEED * top)
