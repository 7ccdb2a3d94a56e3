"""The terms that kernels read, against finite differences and Lagrange's equations."""

import numpy as np
import pinocchio as pin
import pytest
from support.arms import ARMS, arm_scenario

from compliant_control.kernels import Vec
from compliant_control.model.arm import Arm
from compliant_control.model.dynamics import derive, joint_torque, make_dynamics

STEP = 1e-6


@pytest.fixture(scope="module", params=ARMS)
def state(request):
    """An arm with a payload, and its dynamics at a random state that is not their first."""
    settings = {"robot.payload_mass": 0.7, "robot.tool_offset": [0.02, -0.03, 0.1]}
    arm = Arm(arm_scenario(request.param, overrides=settings))
    dynamics, evaluate = make_dynamics(arm)
    random = np.random.default_rng(1)
    for _ in range(2):
        dynamics.q[:], dynamics.v[:] = random.uniform(-1.5, 1.5, (2, arm.size))
        evaluate()
        derive(dynamics)
    yield arm, dynamics


def rate(function, q, direction):
    return (function(q + STEP * direction) - function(q - STEP * direction)) / (2 * STEP)


def gradient(function, q):
    return np.array([rate(function, q, direction) for direction in np.eye(len(q))])


def test_the_pose_and_the_mass_are_the_arms(state):
    arm, d = state
    assert np.array(d.position) == pytest.approx(arm.tool_pose(d.q).translation)
    assert d.rotation == pytest.approx(arm.tool_pose(d.q).rotation)
    assert d.mass == pytest.approx(arm.mass_matrix(d.q))
    assert d.inverse_mass @ d.mass == pytest.approx(np.eye(arm.size), abs=1e-9)


def test_the_jacobian_is_the_derivative_of_the_pose(state):
    arm, d = state
    linear = gradient(lambda q: np.array(arm.tool_pose(q).translation), d.q)
    angular = gradient(lambda q: pin.log3(arm.tool_pose(q).rotation @ d.rotation.T), d.q)
    expected = np.hstack([linear, angular]).T
    assert d.jacobian == pytest.approx(expected, abs=1e-7)
    assert arm.tool_pose_and_jacobian(d.q)[1] == pytest.approx(expected, abs=1e-7)
    assert [*d.velocity, *d.angular_velocity] == pytest.approx(expected @ d.v, abs=1e-6)


def test_the_drift_is_the_rate_of_the_jacobian(state):
    arm, d = state
    expected = rate(lambda q: arm.tool_pose_and_jacobian(q)[1] @ d.v, d.q, d.v)
    assert [*d.bias_acceleration, *d.angular_bias_acceleration] == pytest.approx(expected, abs=1e-7)


def test_the_bias_follows_from_the_energies(state):
    arm, d = state
    data = arm.model.createData()
    gravity = gradient(lambda q: pin.computePotentialEnergy(arm.model, data, q), d.q)
    momentum_rate = rate(lambda q: arm.mass_matrix(q) @ d.v, d.q, d.v)
    kinetic = gradient(lambda q: d.v @ arm.mass_matrix(q) @ d.v / 2, d.q)
    assert d.gravity == pytest.approx(gravity, abs=1e-6)
    assert d.bias == pytest.approx(momentum_rate - kinetic + gravity, abs=1e-6)


def test_a_wrench_does_the_same_work_on_the_joints(state):
    _, d = state
    force, moment = Vec(1.0, -2.0, 3.0), Vec(0.4, 0.5, -0.6)
    power = np.dot(force, d.velocity) + np.dot(moment, d.angular_velocity)
    assert joint_torque(d, force, moment) @ d.v == pytest.approx(power)
