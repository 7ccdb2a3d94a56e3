"""The simulated force sensor: a linear map of the load on the tool, with the flaws of a real one.

    reading = gain · sign · Xᵀ (W + G g) + bias + drift · t

That is filtered, made noisy, sampled at the sensor's own rate, and delayed.

W is the contact wrench and g is gravity, both in the tool frame. G is the first three columns of
the tool's spatial inertia, and X takes a twist from the sensor's frame to the tool's. The sensor
reads the tool's weight, not its inertial force. That mass is already part of the arm, through the
URDF or `robot.payload_mass`, so it adds nothing to the dynamics here.
"""

import math
from typing import Any, TypeVar

import numpy as np
import pinocchio as pin

from compliant_control.kernels import (
    Array,
    Matrix,
    Struct,
    Vec,
    as_vec,
    assign,
    inner,
    kernel,
    store,
    unrotate,
)
from compliant_control.model.arm import Arm
from compliant_control.plant.arm_classes import Hardware
from compliant_control.plant.world import World, contact_wrench
from compliant_control.scenario import Scenario

NOISE_LEVER = 0.03
"""Moment noise over force noise, in metres."""

Value = TypeVar("Value")


class ForceSensor(Struct):
    """The sensor's linear map, and the states of its filter and its delay."""

    wrench: Array
    inputs: Array  # W, then g.
    response: Matrix  # gain · sign · Xᵀ [I G]
    bias: Array
    noise: Array  # The standard deviation of each axis.
    gravity: Vec
    drift: Array  # Of each axis, in a second.
    memory: float  # The pole of the first-order low-pass.
    filtered: Array
    sample: Array
    every: int  # Cycles from one sample to the next.
    line: Matrix  # A ring of samples, one longer than the delay.
    cycle: int = 0


def make_force_sensor(scenario: Scenario, arm: Arm) -> ForceSensor:
    """The sensor as `plant` has it, and otherwise as the controller is told."""
    plant = scenario.plant
    told = scenario.sensor
    sign = 1 if _either(plant.sensor_sign, told.sign) == "on_tool" else -1
    center = np.array(_either(plant.tool_center, told.tool_center))
    tool = pin.Inertia(_either(plant.tool_mass, told.tool_mass), center, np.zeros((3, 3)))
    load = np.hstack([np.eye(6), tool.matrix()[:, :3]])
    hardware = Hardware(scenario)
    rate = scenario.control.rate
    gain = sign * hardware.value("sensor.gain")
    return ForceSensor(
        wrench=np.zeros(6),
        inputs=np.zeros(9),
        response=np.ascontiguousarray(gain * _mounting(scenario, arm).action.T @ load),
        bias=np.array(_either(plant.sensor_bias, told.bias)),
        noise=hardware.value("force_noise") * np.repeat([1.0, NOISE_LEVER], 3),
        gravity=as_vec(scenario.robot.gravity),
        drift=hardware.value("sensor.drift") * np.repeat([1.0, 0.0], 3),
        memory=math.exp(-2 * math.pi * hardware.value("sensor.filter") / rate),
        filtered=np.zeros(6),
        sample=np.zeros(6),
        every=max(round(rate / hardware.value("sensor.rate")), 1),
        line=np.zeros((round(hardware.value("sensor.delay") * rate) + 1, 6)),
    )


@kernel
def sense(sensor: ForceSensor, world: World, normal: Vec, noise: Array) -> None:
    """Take a reading. `noise` starts with six draws of unit variance."""
    force, moment = contact_wrench(world, normal)
    store(sensor.inputs, 0, unrotate(world.rotation, force))
    store(sensor.inputs, 3, unrotate(world.rotation, moment))
    store(sensor.inputs, 6, unrotate(world.rotation, sensor.gravity))
    first = sensor.cycle == 0
    memory = 0.0 if first else sensor.memory
    for i in range(6):
        exact = inner(sensor.response[i], sensor.inputs)
        sensor.filtered[i] = exact + memory * (sensor.filtered[i] - exact)
        if sensor.cycle % sensor.every == 0:
            bias = sensor.bias[i] + sensor.drift[i] * world.time
            sensor.sample[i] = sensor.filtered[i] + bias + sensor.noise[i] * noise[i]
    size = len(sensor.line)
    for age in range(size if first else 1):
        assign(sensor.line[(sensor.cycle + age) % size], sensor.sample)
    sensor.cycle += 1
    assign(sensor.wrench, sensor.line[sensor.cycle % size])


def _mounting(scenario: Scenario, arm: Arm) -> Any:
    """The sensor's true pose in the tool frame."""
    told = scenario.sensor
    link = arm.frame_in_tool(told.frame, "sensor.frame") if told.frame else pin.SE3.Identity()
    rpy = scenario.plant.sensor_rpy
    return pin.SE3(
        link.rotation @ _turned(told.rpy) if rpy is None else _turned(rpy),
        np.array(_either(scenario.plant.sensor_position, link.act(np.array(told.position)))),
    )


def _turned(rpy: tuple[float, ...]) -> Any:
    roll, pitch, yaw = (pin.exp3(turn) for turn in np.diag(rpy))
    return yaw @ pitch @ roll


def _either(true: Value | None, told: Value) -> Value:
    return told if true is None else true
