"""A force sensor's reading to the wrench that the environment exerts on the tool.

reading = sign · (contact + weight of the tool, in the sensor's frame) + bias
"""

import numpy as np
import pinocchio as pin

from compliant_control.kernels import (
    ZERO,
    Array,
    Matrix,
    Struct,
    Vec,
    as_vec,
    cross,
    kernel,
    load,
    low_pass,
    norm,
    rotate,
    store,
    unrotate,
)
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario
from compliant_control.sensing.vibration import Vibration, make_vibration, quieten

LARGEST = 1e6
"""N or N·m beyond which a reading is no measurement."""
JITTER_BANDWIDTH = 100.0
"""1/s."""
MEAN_TIME = 0.2
"""Seconds over which the load is averaged, so that a tare takes in little noise."""


class Sensor(Struct):
    """The force/torque sensor's calibration, its filters' states, and the contact wrench."""

    reading: Array  # Force then moment, as reported.
    present: bool
    sign: float
    bias: Array
    rotation: Matrix  # The sensor's axes and origin, in the tool frame.
    origin: Vec
    weight: Vec  # Of the tool, in the root frame.
    center: Vec  # Of the tool's mass, in the tool frame.
    bandwidth: float
    period: float
    vibration: Vibration
    load: Array  # Force then moment in the tool frame, untared.

    held: Array  # The last good value of each axis, without bias and sign.
    has_axis: Array  # 1 where an axis has ever given a number.
    blind: float = 0.0  # Seconds since the last good reading.
    unchanged: float = 0.0  # Seconds for which the reading has been the same to the last bit.
    jitter: float = 0.0  # The force's recent change from one reading to the next.

    # In the tool frame: the untared load's recent mean, and the tare.
    mean_force: Vec = ZERO
    mean_moment: Vec = ZERO
    mean_count: int = 0
    tare_force: Vec = ZERO
    tare_moment: Vec = ZERO

    # The result: in the root frame, about the tool's origin.
    raw_force: Vec = ZERO
    raw_moment: Vec = ZERO
    force: Vec = ZERO
    moment: Vec = ZERO


def sensor_in_tool(scenario: Scenario, arm: Arm) -> pin.SE3:
    """The sensor's pose in the tool frame."""
    settings = scenario.sensor
    link = arm.frame_in_tool(settings.frame, "sensor.frame") if settings.frame else pin.SE3(1)
    return link * pin.SE3(pin.rpy.rpyToMatrix(*settings.rpy), np.array(settings.position))


def make_sensor(scenario: Scenario, arm: Arm, reading: Array) -> Sensor:
    """The sensor that the scenario describes. The caller overwrites `reading` each cycle."""
    settings = scenario.sensor
    pose = sensor_in_tool(scenario, arm)
    return Sensor(
        reading=reading,
        present=settings.present,
        sign=1.0 if settings.sign == "on_tool" else -1.0,
        bias=np.array(settings.bias),
        rotation=np.array(pose.rotation, order="C"),
        origin=as_vec(pose.translation),
        weight=settings.tool_mass * as_vec(scenario.robot.gravity),
        center=as_vec(settings.tool_center),
        bandwidth=2 * np.pi * settings.filter,
        period=1 / scenario.control.rate,
        vibration=make_vibration(arm.size),
        load=np.zeros(6),
        held=np.zeros(6),
        has_axis=np.zeros(6),
    )


@kernel
def read_wrench(sensor: Sensor, tool_rotation: Matrix, dt: float) -> None:
    """Take a reading. A bad one leaves the last result standing."""
    if not sensor.present:
        return
    before = load(sensor.held, 0)
    if not _hold_good_axes(sensor):
        sensor.blind += dt
        return
    sensor.blind = 0.0
    sensor.unchanged = sensor.unchanged + dt if load(sensor.held, 0) == before else 0.0
    change = norm(load(sensor.held, 0) - before)
    sensor.jitter += low_pass(JITTER_BANDWIDTH, dt) * (change - sensor.jitter)
    weight = unrotate(tool_rotation, sensor.weight)
    total = rotate(sensor.rotation, load(sensor.held, 0))
    force = total - weight
    moment = ZERO
    if sensor.has_axis[3] + sensor.has_axis[4] + sensor.has_axis[5] == 3:
        about_tool = rotate(sensor.rotation, load(sensor.held, 3)) + cross(sensor.origin, total)
        moment = about_tool - cross(sensor.center, weight)
    if sensor.vibration.watches:
        store(sensor.load, 0, force)
        store(sensor.load, 3, moment)
        quieten(sensor.vibration, sensor.load, sensor.period)
        force = load(sensor.load, 0)
        moment = load(sensor.load, 3)

    sensor.mean_count += 1
    alpha = max(1 / sensor.mean_count, low_pass(1 / MEAN_TIME, dt))
    sensor.mean_force += alpha * (force - sensor.mean_force)
    sensor.mean_moment += alpha * (moment - sensor.mean_moment)

    sensor.raw_force = rotate(tool_rotation, force - sensor.tare_force)
    sensor.raw_moment = rotate(tool_rotation, moment - sensor.tare_moment)
    alpha = low_pass(sensor.bandwidth, dt)
    sensor.force += alpha * (sensor.raw_force - sensor.force)
    sensor.moment += alpha * (sensor.raw_moment - sensor.moment)


@kernel
def tare(sensor: Sensor) -> None:
    """Take the recent mean for zero."""
    sensor.tare_force = sensor.mean_force
    sensor.tare_moment = sensor.mean_moment
    sensor.force = sensor.moment = sensor.raw_force = sensor.raw_moment = ZERO


@kernel
def _hold_good_axes(sensor: Sensor) -> bool:
    """Whether the reading is good. An axis that has never given a number is one that it lacks."""
    good = True
    for i in range(6):
        if abs(sensor.reading[i]) < LARGEST:
            sensor.held[i] = sensor.sign * (sensor.reading[i] - sensor.bias[i])
            sensor.has_axis[i] = 1.0
        elif sensor.has_axis[i]:
            good = False
    return good and sensor.has_axis[0] + sensor.has_axis[1] + sensor.has_axis[2] > 0
