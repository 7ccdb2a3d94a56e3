"""An arm on a moving base, against pinocchio's own model of it on a free flyer."""

import numpy as np
import pinocchio as pin
import pytest
from support.arms import ARMS, arm_scenario
from support.free_flyer import floating, floating_state

from compliant_control.model.arm import Arm
from compliant_control.model.base import carry, make_base
from compliant_control.model.dynamics import derive, make_dynamics
from compliant_control.plant.swell import BaseState


@pytest.mark.parametrize("name", ARMS)
def test_torque_and_tool_motion_are_those_of_a_free_flyer(name):
    arm = Arm(arm_scenario(name, overrides={"robot.payload_mass": 0.7, "robot.joint_offsets": 0.1}))
    random = np.random.default_rng(3)
    position, turn, *rates = random.normal(size=(6, 3))
    state, base = BaseState(position, pin.exp3(turn), *rates), make_base(arm.model, True)
    state.write(base)
    d, evaluate = make_dynamics(arm)
    d.q[:], d.v[:], a = random.uniform(-1.5, 1.5, (3, arm.size))
    evaluate()
    derive(d)
    carry(d, base)

    model, tool = floating(arm)
    data, full = model.createData(), floating_state(state, d.q, d.v, a)
    torque = pin.rnea(model, data, *full)[6:] + arm.rotor_inertia * a
    assert d.mass @ a + d.bias == pytest.approx(torque, abs=1e-9)
    pin.forwardKinematics(model, data, *full)
    pose, axes = pin.updateFramePlacement(model, data, tool), pin.LOCAL_WORLD_ALIGNED
    assert np.array(d.position) == pytest.approx(pose.translation)
    assert d.rotation == pytest.approx(pose.rotation)
    twist = pin.getFrameVelocity(model, data, tool, axes).vector
    assert np.r_[d.velocity, d.angular_velocity] == pytest.approx(twist)
    assert d.jacobian @ d.v + np.r_[d.carried_velocity, d.carried_spin] == pytest.approx(twist)
    acceleration = pin.getFrameClassicalAcceleration(model, data, tool, axes).vector
    assert d.jacobian @ a + np.r_[
        d.bias_acceleration, d.angular_bias_acceleration
    ] == pytest.approx(acceleration)
