"""Friction and ripple under torque commands, from the strokes in which the arm was not shaken."""

from dataclasses import dataclass

import numpy as np
import pinocchio as pin

from compliant_control.control.gains import driver_delay
from compliant_control.identification.elastic import Elastic
from compliant_control.identification.friction import Friction, FrictionFit, Motion
from compliant_control.identification.log import Log
from compliant_control.identification.ripple import Ripple, RippleFit
from compliant_control.kernels import Matrix
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario

CUTOFF = 22.0
"""Hz, which is above the ripple of the fastest stroke."""
SLOW = 2.5
"""Hz, which is below that of the slowest."""
SAMPLING = 60.0
"""Hz, to which the log is then thinned."""


@dataclass(frozen=True)
class Losses:
    """What the calm strokes show. There is no ripple without a model of the joints."""

    friction: Friction
    ripple: Ripple | None


def fit_losses(
    log: Log, calm: list[slice], elastic: Elastic | None, scenario: Scenario, arm: Arm
) -> Losses:
    """From the strokes in which the arm was not shaken."""
    motion, angles = _motion(log, calm, elastic, scenario, arm)
    scale = arm.rated_torque
    rotor = elastic.spread.rotor if elastic else 0.02 * scale
    fit = FrictionFit(arm.model, arm.tool_in_joint, motion, scale, rotor)
    friction = fit.solve()
    if elastic is None or elastic.first_mode is None:
        return Losses(friction, None)
    if elastic.side == "link":  # By now the load is known better than from the URDF.
        angles = motion.q + elastic.joints.compliance * friction.load
    ripple = RippleFit(motion, angles, elastic, friction, arm).solve()
    return Losses(fit.solve(ripple.explained), ripple)


def _motion(
    log: Log, calm: list[slice], elastic: Elastic | None, scenario: Scenario, arm: Arm
) -> tuple[Motion, Matrix]:
    """The links' motion with the torque that the rotors leave for it, and the motors' angles."""
    q = angles = log.smooth(log.q, CUTOFF)
    delay = elastic.delay if elastic else driver_delay(scenario)
    torque = log.delayed(log.smooth(log.command, CUTOFF), delay + log.period / 2)
    if scenario.driver.adds_gravity:
        torque += [arm.gravity_torque(pose) for pose in q]
    if elastic:
        joints = elastic.joints
        lag = float(np.median(joints.damping_time))
        if elastic.side == "link":
            data = arm.model.createData()
            states = zip(q, log.rate(q), log.bend(q), strict=True)
            carried = np.array([pin.rnea(arm.model, data, *state).copy() for state in states])
            angles = q + joints.compliance * log.delayed(carried, lag)
        torque -= joints.rotor * log.bend(angles)
        if elastic.side == "motor":
            q = angles - joints.compliance * log.delayed(torque, lag)
    step = max(int(1 / (SAMPLING * log.period)), 1)
    rows = np.concatenate([np.arange(stroke.start, stroke.stop, step) for stroke in calm])
    slow = log.smooth(log.q, SLOW)
    signals = (q, log.rate(slow), log.bend(q), log.bend(slow), torque)
    return Motion(step * log.period, *(signal[rows] for signal in signals)), angles[rows]
