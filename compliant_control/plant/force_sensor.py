"""The simulated force sensor: a linear map of the load on the tool, plus bias and noise.

    reading = sign · Xᵀ (W + G g) + bias

W is the contact wrench and g is gravity, both in the tool frame. G is the first three columns of
the tool's spatial inertia, and X takes a twist from the sensor's frame to the tool's. The sensor
reads the tool's weight, not its inertial force. That mass is already part of the arm, through the
URDF or `robot.payload_mass`, so it adds nothing to the dynamics here.
"""

from typing import Any, TypeVar

import numpy as np
import pinocchio as pin

from compliant_control.kernels import Array, Matrix, Struct, kernel
from compliant_control.kernels.linalg import inner
from compliant_control.kernels.vec import Vec, as_vec, store, unrotate
from compliant_control.model.arm import Arm
from compliant_control.plant.world import World, contact_wrench
from compliant_control.scenario import Scenario

NOISE_LEVER = 0.03
"""Moment noise over force noise, in metres."""

Value = TypeVar("Value")


class ForceSensor(Struct):
    wrench: Array
    inputs: Array  # W, then g.
    response: Matrix  # sign · Xᵀ [I G]
    bias: Array
    noise: Array  # The standard deviation of each axis.
    gravity: Vec


def make_force_sensor(scenario: Scenario, arm: Arm) -> ForceSensor:
    plant, told = scenario.plant, scenario.sensor
    sign = 1 if _either(plant.sensor_sign, told.sign) == "on_tool" else -1
    center = np.array(_either(plant.tool_center, told.tool_center))
    tool = pin.Inertia(_either(plant.tool_mass, told.tool_mass), center, np.zeros((3, 3)))
    load = np.hstack([np.eye(6), tool.matrix()[:, :3]])
    return ForceSensor(
        wrench=np.zeros(6),
        inputs=np.zeros(9),
        response=np.ascontiguousarray(sign * _mounting(scenario, arm).action.T @ load),
        bias=np.array(_either(plant.sensor_bias, told.bias)),
        noise=plant.force_noise * np.repeat([1.0, NOISE_LEVER], 3),
        gravity=as_vec(scenario.robot.gravity),
    )


@kernel
def sense(sensor: ForceSensor, world: World, normal: Vec, noise: Array) -> None:
    """Take a reading. `noise` starts with six draws of unit variance."""
    force, moment = contact_wrench(world, normal)
    store(sensor.inputs, 0, unrotate(world.rotation, force))
    store(sensor.inputs, 3, unrotate(world.rotation, moment))
    store(sensor.inputs, 6, unrotate(world.rotation, sensor.gravity))
    for i in range(6):
        exact = inner(sensor.response[i], sensor.inputs)
        sensor.wrench[i] = exact + sensor.bias[i] + sensor.noise[i] * noise[i]


def _mounting(scenario: Scenario, arm: Arm) -> Any:
    """The sensor's true pose in the tool frame."""
    plant, told = scenario.plant, scenario.sensor
    link = arm.frame_in_tool(told.frame, "sensor.frame") if told.frame else pin.SE3.Identity()
    axes, origin = link.rotation @ _turned(told.rpy), link.act(np.array(told.position))
    return pin.SE3(
        axes if plant.sensor_rpy is None else _turned(plant.sensor_rpy),
        origin if plant.sensor_position is None else np.array(plant.sensor_position),
    )


def _turned(rpy: tuple[float, ...]) -> Any:
    roll, pitch, yaw = (pin.exp3(turn) for turn in np.diag(rpy))
    return yaw @ pitch @ roll


def _either(true: Value | None, told: Value) -> Value:
    return told if true is None else true
