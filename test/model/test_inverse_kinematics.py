"""Inverse kinematics, checked by forward kinematics."""

import numpy as np
import pytest
from support.arms import ARMS, arm_scenario

from compliant_control.kernels import Vec, as_vec
from compliant_control.model.arm import Arm
from compliant_control.model.inverse_kinematics import finish, seeds, solve


@pytest.mark.parametrize("name", ARMS)
def test_reachable_poses_are_found_within_the_limits(name):
    arm, random = Arm(arm_scenario(name)), np.random.default_rng(2)
    half_range = np.minimum((arm.upper - arm.lower) / 2, np.pi)
    for _ in range(10):
        goal = arm.tool_pose(arm.middle + half_range * random.uniform(-0.8, 0.8, arm.size))
        position, axis = as_vec(goal.translation), as_vec(goal.rotation[:, 2])
        tries = (finish(solve(arm, position, axis, seed)) for seed in seeds(arm, arm.middle, 20))
        q = next(q for q in tries if q is not None)
        assert np.all((arm.lower < q) & (q < arm.upper))
        assert arm.tool_pose(q).translation == pytest.approx(position, abs=1e-5)
        if arm.aligns_tool:
            assert arm.tool_pose(q).rotation[:, 2] == pytest.approx(axis, abs=1e-4)


def test_a_near_goal_stays_on_the_branch_of_the_seed():
    arm, seed = Arm(arm_scenario("three_joint")), np.array([0.2, 0.4, -3.0])
    goal = as_vec(arm.tool_pose(seed + 0.1).translation)
    assert finish(solve(arm, goal, None, seed)) == pytest.approx(seed + 0.1, abs=1e-4)


def test_a_goal_out_of_reach_gives_none_after_yielding_each_iteration():
    arm = Arm(arm_scenario("three_joint"))
    far = Vec(3.0, 0.0, 0.5)
    assert finish(solve(arm, far, None, arm.middle)) is None
    assert len(list(solve(arm, far, None, arm.middle, iterations=7))) == 7


def test_seeds_begin_with_the_given_one_and_repeat():
    arm = Arm(arm_scenario("six_joint"))
    first, again = (np.array(list(seeds(arm, np.ones(6), 5))) for _ in range(2))
    assert np.array_equal(first, again)
    assert np.array_equal(first[0], np.ones(6))
    assert len(np.unique(first, axis=0)) == 5
