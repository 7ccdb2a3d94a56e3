"""Where the simulated arm stands at first: near the start of its path, posed as a person would."""

from compliant_control.cspace.job import plan_job
from compliant_control.cspace.start import Start
from compliant_control.errors import ScenarioError
from compliant_control.kernels import Array, Vec
from compliant_control.model.arm import Arm
from compliant_control.plant.world import true_surface
from compliant_control.scenario import Scenario
from compliant_control.task.described import make_surface
from compliant_control.task.path import waypoint_at


def start_positions(scenario: Scenario, arm: Arm) -> Array:
    """`plant.start` in chain order, or else a pose from which the whole job can be run."""
    if scenario.plant.start is not None:
        return arm.per_joint(scenario.plant.start, "plant.start")
    surface = make_surface(scenario)
    job = plan_job(scenario, arm, surface)
    start = Start(scenario, arm, surface, job)
    if start.stuck_at is not None:
        task = "reach the start of the path" if start.first is None else "follow the path"
        raise _unreachable(scenario, task, start.stuck_at)
    if (q := start.beside(true_surface(scenario))) is None:
        position = waypoint_at(job.strokes[0].path, 0.0).position
        raise _unreachable(scenario, "rise above the start of the path", position)
    return q


def _unreachable(scenario: Scenario, task: str, position: Vec) -> ScenarioError:
    return ScenarioError(
        f"{scenario.source}: the arm cannot {task}, at [{position.x:.3f}, {position.y:.3f}, "
        f"{position.z:.3f}], within its joint limits. Move the surface and the path into its "
        "reach (metres, in the URDF's root frame), or give robot.posture or plant.start."
    )
