"""Any scenario in one process."""

from compliant_control import Controller
from compliant_control.applications import make_plant
from compliant_control.plant.offline import Progress, Sink, run_loop
from compliant_control.plant.run import Run
from compliant_control.scenario import Scenario


def simulate(scenario: Scenario, progress: Progress | None = None, sink: Sink | None = None) -> Run:
    """Run the scenario's controller against its plant, to the end of the task."""
    return run_loop(scenario, make_plant(scenario), Controller(scenario), progress, sink)
