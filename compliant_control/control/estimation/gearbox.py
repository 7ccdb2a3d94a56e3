"""What is known of the gearboxes beforehand: their deflection, their ripple and their losses.

A link stands at q = θ + e − τⱼ / K, where θ is its motor's angle, e = a sin(N θ + φ) the
transmission error, and τⱼ the torque that the joint carries. Encoders at the motors are corrected
by that. For the link to turn evenly the motor must turn unevenly, which takes the torque

    e′ τⱼ − B e″ v²

That, any ripple of the torque itself, and the friction that grows with speed and load are the
gearbox's loss. It is predicted for the moment at which the next command acts.
"""

import math

import numpy as np

from compliant_control.control.arm_signals import ArmDemand, ArmEstimate, ArmMode
from compliant_control.control.gains import driver_delay
from compliant_control.control.phases import FAULT, HOLD
from compliant_control.control.signals import JointCommand, zeros
from compliant_control.kernels import Array, Struct, clip, kernel, low_pass
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario

LOAD_BANDWIDTH = 30.0
"""1/s, of τⱼ."""
FASTEST = 200.0
"""rad/s of ripple, above which its inertial torque is no longer made up for in full."""
MOST_LOSS = 0.1
"""The share of the torque limit to which the loss is held, as it passes the envelope by."""
MOST_DEFLECTION = 0.02
"""rad or m."""


class Gearbox(Struct):
    """In chain order."""

    present: bool  # Anything is known. If not, this costs nothing.
    at_motor: bool  # The encoders are.
    lead: float  # Seconds from a measurement to the middle of its torque.
    rotor: Array  # B
    compliance: Array  # 1 / K
    viscous: Array
    load_friction: float
    periods: Array  # N
    error: Array  # a
    phase: Array  # φ
    torque: Array
    torque_phase: Array
    limit: Array

    load: Array  # τⱼ
    deflection: Array  # τⱼ / K. It stands while the arm holds, so that the arm stays where it is.
    added_q: Array  # To what the encoders read.
    added_v: Array
    loss: Array


def make_gearbox(scenario: Scenario, arm: Arm) -> Gearbox:
    """That of the scenario's `robot`. An arm that takes positions sees to its own gearboxes."""
    robot = scenario.robot
    ripple = {
        name: arm.per_joint(value, f"robot.ripple.{name}")
        for name, value in vars(robot.ripple).items()
    }
    compliance = 1 / arm.per_joint(robot.joint_stiffness, "robot.joint_stiffness", math.inf)
    viscous = arm.per_joint(robot.viscous_friction, "robot.viscous_friction")
    known = np.any([ripple["periods"], compliance, viscous]) or robot.load_friction > 0
    return Gearbox(
        present=bool(known) and not scenario.driver.takes_positions,
        at_motor=robot.encoder_side == "motor",
        lead=driver_delay(scenario) + 0.5 / scenario.control.rate,
        rotor=arm.rotor_inertia,
        compliance=compliance,
        viscous=viscous,
        load_friction=robot.load_friction,
        limit=arm.torque_limit,
        **ripple,
        **zeros(arm.size, "load", "deflection", "added_q", "added_v", "loss"),
    )


@kernel
def to_encoders(g: Gearbox, estimate: ArmEstimate) -> None:
    """Take the last correction out of the state, which the next reading must follow on from."""
    if g.present:
        for i in range(len(g.load)):
            estimate.q[i] -= g.added_q[i]
            estimate.v[i] -= g.added_v[i]


@kernel
def to_links(
    g: Gearbox, mode: ArmMode, demand: ArmDemand, command: JointCommand, estimate: ArmEstimate
) -> None:
    """Correct the state that has just been read, and predict the loss."""
    if not (g.present and estimate.known):
        return
    part = low_pass(LOAD_BANDWIDTH, estimate.clock.dt)
    holds = mode.phase in (HOLD, FAULT)
    for i, limit in enumerate(g.limit):
        load = estimate.gravity[i] + demand.force_torque[i] - demand.rejected[i]
        if abs(load) < 2 * limit:
            g.load[i] += part * (load - g.load[i])
        if not holds:
            g.deflection[i] = clip(
                g.deflection[i] + part * (g.load[i] * g.compliance[i] - g.deflection[i]),
                -MOST_DEFLECTION,
                MOST_DEFLECTION,
            )
        angle = estimate.q[i] + (0.0 if g.at_motor else g.load[i] * g.compliance[i])
        v = demand.velocity[i]
        loss = g.viscous[i] * v + g.load_friction * abs(g.load[i]) * command.friction_direction[i]
        if g.periods[i] > 0:
            loss += _ripple_torque(g, i, angle + g.lead * v, v)
        g.loss[i] = 0.0 if math.isnan(loss) else clip(loss, -MOST_LOSS * limit, MOST_LOSS * limit)
        if g.at_motor:
            _correct(g, i, estimate)


@kernel
def _ripple_torque(g: Gearbox, i: int, angle: float, v: float) -> float:
    turned = g.periods[i] * angle
    pace = min(abs(g.periods[i] * v), FASTEST)
    by_load = g.periods[i] * g.load[i] * math.cos(turned + g.phase[i])
    by_rotor = g.rotor[i] * pace * pace * math.sin(turned + g.phase[i])
    own = g.torque[i] * math.sin(turned + g.torque_phase[i]) if g.torque[i] > 0 else 0.0
    return g.error[i] * (by_load + by_rotor) + own


@kernel
def _correct(g: Gearbox, i: int, estimate: ArmEstimate) -> None:
    g.added_q[i] = -g.deflection[i]
    if g.error[i] > 0:
        turned = g.periods[i] * estimate.q[i] + g.phase[i]
        g.added_q[i] += g.error[i] * math.sin(turned)
        g.added_v[i] = g.error[i] * g.periods[i] * math.cos(turned) * estimate.v[i]
    estimate.q[i] += g.added_q[i]
    estimate.v[i] += g.added_v[i]
