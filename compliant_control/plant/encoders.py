"""What the driver reports of the joints: filtered, noisy, rounded, and perhaps wrapped."""

import math

import numpy as np

from compliant_control.kernels import Array, Indices, Struct, kernel
from compliant_control.model.arm import Arm
from compliant_control.plant.arm_classes import Hardware
from compliant_control.plant.drive import period_ns
from compliant_control.plant.world import World
from compliant_control.scenario import Scenario

VELOCITIES = ("measured", "differenced", "none")
MEASURED, DIFFERENCED, NO_VELOCITIES = range(len(VELOCITIES))


class Encoders(Struct):
    """The settings and the filters' states of all the joints' encoders."""

    positions: Array  # As reported, in the order of `joint_names`.
    velocities: Array
    order: Indices
    q: Array  # What they are fixed to: links, rotors or the command. From here, in chain order.
    v: Array
    wrap: Array  # The angle at ± which each wraps; 0 if it does not.
    period: float
    step: float
    noise: float
    velocity_noise: float
    velocity_source: int
    standstill: float
    position_memory: float  # The pole of a first-order low-pass.
    velocity_memory: float
    filtered_q: Array
    filtered_v: Array
    last_reading: Array  # NaN before the first.


def make_encoders(scenario: Scenario, arm: Arm, world: World) -> Encoders:
    """Encoders on the side of the gearboxes that the scenario says."""
    hardware = Hardware(scenario)
    period = period_ns(scenario) * 1e-9
    on_motor = world.actuator.geared and hardware.value("encoders.side") == "motor"
    q = world.actuator.angle if on_motor else world.q
    if scenario.driver.takes_positions and scenario.plant.servo.echoes:
        world.torque[:] = world.q  # The command until the first one comes.
        q = world.torque
    lag = hardware.value("encoders.lag")
    velocity_lag = hardware.value("encoders.velocity_lag")
    return Encoders(
        positions=np.zeros(arm.size),
        velocities=np.zeros(arm.size),
        order=arm.order,
        q=q,
        v=world.actuator.speed if on_motor else world.v,
        wrap=2 * math.pi * scenario.plant.wraps_positions * arm.revolute,
        period=period,
        step=hardware.value("encoders.step"),
        noise=hardware.value("encoders.noise"),
        velocity_noise=hardware.value("velocity_noise"),
        velocity_source=VELOCITIES.index(hardware.value("encoders.velocities")),
        standstill=hardware.value("encoders.standstill"),
        position_memory=lag / (lag + period),
        velocity_memory=velocity_lag / (velocity_lag + period),
        filtered_q=q.copy(),
        filtered_v=np.zeros(arm.size),
        last_reading=np.full(arm.size, np.nan),
    )


@kernel
def read_encoders(e: Encoders, position_noise: Array, velocity_noise: Array) -> None:
    """Take a reading. The noises are draws of unit variance, one for each joint."""
    for i, j in enumerate(e.order):
        e.filtered_q[j] = e.q[j] + e.position_memory * (e.filtered_q[j] - e.q[j])
        q = e.filtered_q[j] + e.noise * position_noise[j]
        if e.step > 0:
            q = e.step * math.floor(q / e.step + 0.5)
        v = e.v[j]
        if e.velocity_source == DIFFERENCED:
            v = 0.0 if math.isnan(e.last_reading[j]) else (q - e.last_reading[j]) / e.period
        e.last_reading[j] = q
        e.filtered_v[j] = v + e.velocity_memory * (e.filtered_v[j] - v)

        wrap = e.wrap[j]
        e.positions[i] = (q + wrap) % (2 * wrap) - wrap if 0 < wrap < abs(q) else q
        if e.velocity_source == NO_VELOCITIES:
            e.velocities[i] = math.nan
        elif abs(e.filtered_v[j]) < e.standstill:
            e.velocities[i] = 0.0
        else:
            e.velocities[i] = e.filtered_v[j] + e.velocity_noise * velocity_noise[j]
