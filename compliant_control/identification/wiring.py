"""Checks that each command moves its own joint, before any large move relies on that.

Each joint is nudged in turn, by a torque or an offset that grows until something moves by a
milliradian. The inverse of an inertia is positive definite, so of all the ways to pair commands
with joints, the right one has the largest product of the answers, whatever the inertias are.

An arm whose commands are mixed up may fall before it can be nudged. Then the commands that it had
are paired with the torques that its motion shows.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pinocchio as pin
from scipy.optimize import linear_sum_assignment, nnls

from compliant_control.identification.log import FEWEST, Log
from compliant_control.kernels import Array, Matrix
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario

FAINT = 0.02
"""The share of a nudge's largest answer below which all answers count alike."""
CLEARER = 6.0
"""The ratio by which another pairing must be better, for each joint that it changes."""
BETTER_FIT = 4.0
"""The ratio by which it must explain a fall better."""
ASTRAY = 0.002
"""rad off its command at which a joint that takes positions has left it."""
MOST_ROWS = 80
"""Of a fall, which is judged between two steps."""


def pair_answers(answers: Matrix) -> list[int] | None:
    """The joint that each command moves, if that is not its own. A row for each nudge."""
    sizes = np.abs(answers)
    scores = np.log(np.maximum(sizes / (sizes.max(axis=1, keepdims=True) + 1e-12), FAINT))
    joints = linear_sum_assignment(-scores)[1]
    wrong = np.flatnonzero(joints != np.arange(len(joints)))
    gain = np.sum(scores[wrong, joints[wrong]] - scores[wrong, wrong])
    return joints.tolist() if len(wrong) and gain > len(wrong) * np.log(CLEARER) else None


def pair_fall(rows: Any, scenario: Scenario, arm: Arm) -> list[int] | None:
    """The same, from the last rows of an arm that has left its place."""
    sound = np.isfinite(rows["positions"]).all() and (np.diff(rows["time"]) > 0).all()
    if scenario.driver.takes_positions and sound:
        chain = np.argsort(arm.order)
        misfits = _position_misfits(rows["positions"][:, chain], rows["torque"][-1, chain])
    elif sound and len(rows) >= FEWEST:
        misfits = _torque_misfits(Log.of(rows[:: 1 + len(rows) // MOST_ROWS], arm), scenario, arm)
    else:
        return None
    own = np.diag_indices(arm.size)
    misfits[own] /= BETTER_FIT
    joints = linear_sum_assignment(misfits)[1]
    return joints.tolist() if misfits[own[0], joints].sum() < misfits[own].sum() / 2 else None


def describe(joints: Sequence[int], scenario: Scenario, arm: Arm) -> str:
    """What a wrong pairing is, and the setting that mends it."""
    moved = {arm.chain[command]: arm.chain[joint] for command, joint in enumerate(joints)}
    swaps = ", ".join(f"that for {ours} moves {its}" for ours, its in moved.items() if ours != its)
    order = ", ".join(
        moved.get(name, name) for name in scenario.driver.command_joints or arm.joint_names
    )
    return (
        f"The joint order of the commands seems wrong: {swaps}. Read the order from the driver's "
        "controller. If it agrees, "
        f"set driver.command_joints: [{order}]."
    )


def _position_misfits(q: Matrix, command: Array) -> Matrix:
    """Small where a joint that has left its own command is on its way to another's."""
    moved = q[-1] - q[0]
    wanted = command[:, None] - q[0]
    astray = np.abs(q[-1] - command) > ASTRAY
    heads_for = (wanted * moved > 0) & (np.abs(wanted) > np.abs(moved) / 2)
    own = np.eye(len(moved), dtype=bool)
    return np.where(astray, np.where(own, 2 * BETTER_FIT, ~heads_for), ~own)


def _torque_misfits(log: Log, scenario: Scenario, arm: Arm) -> Matrix:
    """By how much each command's impulse misses each joint's, with any rotor and friction."""
    data = arm.model.createData()
    v = log.rate(log.q)
    states = zip(log.q, v, log.rate(v), strict=True)
    needed = np.array([pin.rnea(arm.model, data, *state).copy() for state in states])
    if scenario.driver.adds_gravity:
        needed -= [arm.gravity_torque(q) for q in log.q]

    def summed(signal: Matrix) -> Matrix:
        return np.array(signal.cumsum(axis=0).cumsum(axis=0) * log.period**2)

    coasting = np.outer(log.time, np.ones(arm.size))
    losses = np.stack([log.q - log.q[0], summed(np.tanh(v / 0.01)), coasting, -coasting], axis=2)
    shown = summed(needed).T
    return np.array(
        [
            [nnls(losses[:, joint], sent - shown[joint])[1] for joint in range(arm.size)]
            for sent in summed(log.command).T
        ]
    )
