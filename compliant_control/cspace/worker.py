"""The planner in a process of its own: OMPL and coal keep the interpreter's lock as they work."""

from compliant_control.child_process import ChildProcess, serve
from compliant_control.control.planning import Plan, PlanRequest
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario
from compliant_control.task.described import make_surface


class Worker(ChildProcess):
    """One thread at a time may ask. The process ends when its parent does."""

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(__name__)
        self._scenario = scenario

    def plan(self, question: PlanRequest) -> Plan:
        """A trajectory, or a sentence that says why there is none. It may block for seconds."""
        try:
            return self.ask((self._scenario, question))
        except ChildProcessError:
            return "The planner's process ended without an answer; see the log."


def main() -> None:
    """The child's side."""
    from compliant_control.cspace.planner import ObstaclePlanner

    planner = None

    def plan(question: tuple[Scenario, PlanRequest]) -> Plan:
        nonlocal planner
        scenario, request = question
        planner = planner or ObstaclePlanner(scenario, Arm(scenario), make_surface(scenario))
        return planner.plan(request)

    serve(plan)


if __name__ == "__main__":
    main()
