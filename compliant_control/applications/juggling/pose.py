"""What a scenario must have for juggling, and the pose that holds the paddle level."""

import numpy as np

from compliant_control.applications.juggling.impact import UP
from compliant_control.applications.juggling.laws import closed_loop, impact_gain, is_stable
from compliant_control.applications.juggling.settings import Juggling
from compliant_control.errors import ScenarioError
from compliant_control.kernels import Array, as_vec
from compliant_control.model.arm import Arm
from compliant_control.model.inverse_kinematics import finish, seeds, solve
from compliant_control.scenario import Scenario

settings_of = Juggling.of


def ready_pose(scenario: Scenario, arm: Arm) -> Array:
    """The joint positions that hold the paddle level at the centre."""
    settings = settings_of(scenario)
    _check(scenario, settings, arm)
    first = arm.middle if arm.posture is None else arm.posture
    for seed in seeds(arm, first, 20):
        q = finish(solve(arm, as_vec(settings.center), UP, seed))
        if q is not None:
            return q
    raise ScenarioError(
        f"{scenario.source}: the arm cannot hold the paddle level at application.center, "
        f"{list(settings.center)}. Move that into its reach, or give robot.posture."
    )


def _check(scenario: Scenario, settings: Juggling, arm: Arm) -> None:
    if not arm.aligns_tool:
        raise ScenarioError(
            f"{scenario.source}: juggling takes five joints to place and tilt the paddle, and the "
            f"arm has {arm.size}. Check robot.urdf and robot.joints."
        )
    if np.any(scenario.robot.gravity[:2]) or scenario.robot.gravity[2] > -0.1:
        raise ScenarioError(
            f"{scenario.source}: juggling needs robot.gravity along −z. Give the URDF a level root."
        )
    e = settings.restitution
    if not is_stable(closed_loop(e, impact_gain(e, settings.gain))):
        raise ScenarioError(
            f"{scenario.source}: with application.gain {settings.gain:g}, an error in height never "
            "dies out. Choose a gain between 0 and 2."
        )
