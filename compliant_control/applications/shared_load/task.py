"""The load's path in free space, the poses that grip it there, and what makes a task impossible."""

import numpy as np

from compliant_control.applications.shared_load.grasp import Grasp, settings_of
from compliant_control.cspace.branches import best_branch, waypoints_of
from compliant_control.errors import ScenarioError
from compliant_control.kernels import ZERO, Array, as_vec
from compliant_control.model.inverse_kinematics import Waypoint
from compliant_control.scenario import Scenario
from compliant_control.task.laying import make_path
from compliant_control.task.path import Path
from compliant_control.task.surface import PLANE, Surface


def load_path(scenario: Scenario) -> Path:
    """The path of the load's centre."""
    # A plane without a normal moves no point.
    return make_path(scenario, Surface(kind=PLANE, center=ZERO, axis=ZERO))


def objection(scenario: Scenario) -> str | None:
    """Why the task cannot be done, if the settings alone tell."""
    settings = settings_of(scenario)
    least = min(force for _, force in scenario.force.rows)
    needed = settings.mass * np.linalg.norm(scenario.robot.gravity) / (2 * settings.friction)
    if least <= needed:
        return (
            f"a squeeze of {least:g} N would drop the load: {settings.mass:g} kg at a friction of "
            f"{settings.friction:g} takes over {needed:.1f} N. Raise force.target."
        )
    unsupported = {
        "robot.coordinates: joints": scenario.robot.coordinates == "joints",
        "robot.base_moves": scenario.robot.base_moves,
        "obstacles": bool(scenario.obstacles),
        "plant.engine: mujoco": scenario.plant.engine == "mujoco",
    }
    keys = [key for key, given in unsupported.items() if given]
    return f"shared_load does not work with {keys[0]}. Remove it." if keys else None


def refuse_impossible(scenario: Scenario) -> None:
    """Raise the `objection`, if there is one."""
    if problem := objection(scenario):
        raise ScenarioError(f"{scenario.source}: {problem}")


def start_positions(scenario: Scenario, grasp: Grasp) -> Array:
    """Poses that grip the load: at the path's start, or where `plant.start` has the first arm."""
    start = scenario.plant.start
    points = [np.array(point) for point, *_ in waypoints_of(load_path(scenario))]
    if len(grasp.bases) == 1:
        axes = [np.array([0.0, 0.0, -1.0])]
        offsets = [np.zeros(3)]
    else:
        across = grasp.bases[1].translation * [1, 1, 0]
        axes = [side * across / np.linalg.norm(across) for side in (1, -1)]
        offsets = [-grasp.grip_gap / 2 * axis for axis in axes]
    poses = [] if start is None else [grasp.arm.per_joint(start, "plant.start")]
    if poses:
        points.insert(0, grasp.arm.tool_pose(poses[0]).translation - offsets[0])
    for i in range(len(poses), len(axes)):
        to_arm = grasp.bases[i].inverse()
        axis = as_vec(to_arm.rotation @ axes[i])
        waypoints = [Waypoint(as_vec(to_arm.act(point + offsets[i])), axis) for point in points]
        found = best_branch(grasp.arm, Surface(kind=PLANE, center=ZERO), waypoints)
        if len(found) < len(points):
            raise ScenarioError(
                f"{scenario.source}: arm {i + 1} cannot hold the load at "
                f"{points[len(found)].round(3).tolist()} within its joint limits. Move the path"
                f"{', or application.second_base' if i else ' into its reach'}."
            )
        poses.append(found[0])
    return np.append(poses[0], poses[1] if len(poses) > 1 else grasp.grip_gap)
