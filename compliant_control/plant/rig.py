"""All that surrounds a physics engine: the drive before it, the sensors and the truth after it."""

import numpy as np

from compliant_control.kernels import Array, Matrix, Struct, kernel, load, norm, store
from compliant_control.model.arm import Arm
from compliant_control.plant.drive import Drive, make_drive, pass_on, period_ns
from compliant_control.plant.encoders import Encoders, make_encoders, read_encoders
from compliant_control.plant.force_sensor import ForceSensor, make_force_sensor, sense
from compliant_control.plant.servo import aim
from compliant_control.plant.truth import (
    AXIS,
    CONTACT,
    FORCE,
    HEADING,
    NORMAL,
    PEAK_FORCE,
    POSITION,
    SPEED,
    TIME,
    TRUTH_WIDTH,
)
from compliant_control.plant.world import World, contact_now, make_world, power_tool
from compliant_control.scenario import Scenario

NOISE_ROWS = 1024
"""Cycles for which noise is drawn at once, to spare each cycle a call into NumPy."""


class Rig(Struct):
    """All the plant's state that the kernels read and write."""

    world: World
    drive: Drive
    force_sensor: ForceSensor
    encoders: Encoders
    noise: Matrix  # Draws of unit variance, a row a cycle: six for the wrench, one for each joint.
    position_noise: Matrix  # The same for the positions.
    truth: Array
    period_ns: int
    cycle: int = 0


def make_rig(scenario: Scenario, arm: Arm, start: Array) -> Rig:
    """The arm at rest at `start`, with a drive that holds it there until the first command."""
    world = make_world(scenario, arm, start)
    actuator = world.actuator
    holding = 0 * actuator.motor_torque if world.adds_gravity else actuator.motor_torque
    if actuator.servo.present:
        holding = actuator.servo.goal - actuator.servo.wound_up
        world.torque[:] = holding
    return Rig(
        world=world,
        drive=make_drive(scenario, arm.order, holding),
        force_sensor=make_force_sensor(scenario, arm),
        encoders=make_encoders(scenario, arm, world),
        noise=np.zeros((NOISE_ROWS, 6 + arm.size)),
        position_noise=np.zeros((NOISE_ROWS, arm.size)),
        truth=np.zeros(TRUTH_WIDTH),
        period_ns=period_ns(scenario),
    )


@kernel
def begin_cycle(rig: Rig) -> None:
    """Give the motors the command that is due."""
    pass_on(rig.drive, rig.world.torque)
    if rig.world.actuator.servo.present:
        aim(rig.world.actuator.servo, rig.world.torque)
    rig.world.peak_force = 0.0
    rig.cycle += 1


@kernel
def read_out(rig: Rig) -> None:
    """Write the sensors' readings and the truth for the present instant."""
    world = rig.world
    row = rig.cycle % NOISE_ROWS
    world.time = rig.truth[TIME] = rig.cycle * rig.period_ns * 1e-9
    normal, lever = contact_now(world)
    if world.tool.present:
        power_tool(world, normal)
    sense(rig.force_sensor, world, normal, rig.noise[row])
    read_encoders(rig.encoders, rig.position_noise[row], rig.noise[row, 6:])
    rig.truth[FORCE] = world.normal_force
    rig.truth[PEAK_FORCE] = world.peak_force
    store(rig.truth, POSITION, world.position)
    store(rig.truth, NORMAL, normal)
    store(rig.truth, AXIS, load(world.rotation.T[2], 0))
    store(rig.truth, HEADING, load(world.rotation.T[0], 0))
    store(rig.truth, CONTACT, world.position + lever)
    rig.truth[SPEED] = norm(world.velocity)
