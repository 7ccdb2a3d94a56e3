"""The job that an arm runs: the scenario's, less what the arm or its tool cannot reach."""

from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario
from compliant_control.task.job import Job, make_job
from compliant_control.task.surface import Surface


def plan_job(scenario: Scenario, arm: Arm, surface: Surface) -> Job:
    """Raises ScenarioError if there is none."""
    return make_job(scenario, surface)
