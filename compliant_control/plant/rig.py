"""All that surrounds a physics engine: the drive before it, the sensors and the truth after it."""

import math

import numpy as np

from compliant_control.kernels import Array, Matrix, Struct, kernel
from compliant_control.kernels.vec import norm, store
from compliant_control.model.arm import Arm
from compliant_control.plant.drive import Drive, make_drive, pass_on, period_ns
from compliant_control.plant.force_sensor import ForceSensor, make_force_sensor, sense
from compliant_control.plant.truth import (
    FORCE,
    NORMAL,
    PEAK_FORCE,
    POSITION,
    SPEED,
    TIME,
    TRUTH_WIDTH,
)
from compliant_control.plant.world import World, make_world, touch
from compliant_control.scenario import Scenario

NOISE_ROWS = 1024


class Rig(Struct):
    world: World
    drive: Drive
    force_sensor: ForceSensor
    positions: Array  # As the encoders read, in the order of `joint_names`.
    velocities: Array
    wrap: Array  # The angle at ± which each encoder wraps, in chain order; 0 if it does not.
    velocity_noise: float
    noise: Matrix  # Draws of unit variance, a row a cycle: six for the wrench, one for each joint.
    truth: Array
    period_ns: int
    cycle: int = 0


def make_rig(scenario: Scenario, arm: Arm, start: Array) -> Rig:
    world = make_world(scenario, arm, start)
    weight = scenario.plant.mass_scale * arm.gravity_torque(start)
    return Rig(
        world=world,
        drive=make_drive(scenario, arm.order, 0 * weight if world.adds_gravity else weight),
        force_sensor=make_force_sensor(scenario, arm),
        positions=np.zeros(arm.size),
        velocities=np.zeros(arm.size),
        wrap=2 * math.pi * scenario.plant.wraps_positions * arm.revolute,
        velocity_noise=scenario.plant.velocity_noise,
        noise=np.zeros((NOISE_ROWS, 6 + arm.size)),
        truth=np.zeros(TRUTH_WIDTH),
        period_ns=period_ns(scenario),
    )


@kernel
def begin_cycle(rig: Rig) -> None:
    """Give the motors the torque that is due."""
    pass_on(rig.drive, rig.world.torque)
    rig.world.peak_force = 0.0
    rig.cycle += 1


@kernel
def read_out(rig: Rig) -> None:
    """Write the sensors' readings and the truth for the present instant."""
    world, truth, noise = rig.world, rig.truth, rig.noise[rig.cycle % NOISE_ROWS]
    _, normal = touch(world.surface, world.position)
    sense(rig.force_sensor, world, normal, noise)
    for i, joint in enumerate(rig.drive.order):
        q, wrap = world.q[joint], rig.wrap[joint]
        rig.positions[i] = (q + wrap) % (2 * wrap) - wrap if 0 < wrap < abs(q) else q
        rig.velocities[i] = world.v[joint] + rig.velocity_noise * noise[6 + joint]
    truth[TIME] = rig.cycle * rig.period_ns * 1e-9
    truth[FORCE], truth[PEAK_FORCE] = world.normal_force, world.peak_force
    store(truth, POSITION, world.position)
    store(truth, NORMAL, normal)
    truth[SPEED] = norm(world.velocity)
