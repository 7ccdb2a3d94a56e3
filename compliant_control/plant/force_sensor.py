"""The simulated force sensor.

It reports what the environment exerts on the tool: force then moment, in the tool frame, about
its origin.
"""

import numpy as np

from compliant_control.kernels import Array, Struct, kernel
from compliant_control.kernels.vec import Vec, load, store, unrotate
from compliant_control.plant.world import World, contact_wrench
from compliant_control.scenario import Scenario

NOISE_LEVER = 0.03
"""Moment noise over force noise, in metres."""


class ForceSensor(Struct):
    wrench: Array
    force_noise: float
    moment_noise: float


def make_force_sensor(scenario: Scenario) -> ForceSensor:
    noise = scenario.plant.force_noise
    return ForceSensor(wrench=np.zeros(6), force_noise=noise, moment_noise=NOISE_LEVER * noise)


@kernel
def sense(sensor: ForceSensor, world: World, normal: Vec, noise: Array) -> None:
    """Take a reading. `noise` starts with six draws of unit variance."""
    force, moment = contact_wrench(world, normal)
    store(sensor.wrench, 0, unrotate(world.rotation, force) + sensor.force_noise * load(noise, 0))
    store(sensor.wrench, 3, unrotate(world.rotation, moment) + sensor.moment_noise * load(noise, 3))
