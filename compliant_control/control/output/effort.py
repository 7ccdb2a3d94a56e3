"""The one way out for every torque: finite check, envelope, friction, blend and limits."""

import numpy as np

from compliant_control.control.faults import GRAVITY_MISMATCH
from compliant_control.control.output.envelope import Bound, Unbounded
from compliant_control.control.signals import Demand, Estimate, JointCommand, Mode
from compliant_control.kernels import Array, Struct, clip, kernel, low_pass, within
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario

DEFAULT_RATE = 50.0
"""Torque limits a second."""
BLEND = 80.0
"""1/s, at which the step between two phases' torques fades."""
CREEP = 0.001
"""rad/s over which the friction that is fed forward builds up."""
PRESLIDING = 3e-5
"""rad over which it builds up in a gearbox."""


class Effort(Struct):
    """An `Output` for a driver that takes torques."""

    envelope: Bound
    limit: Array
    most_change: Array  # From one command to the next.
    driver_adds_gravity: bool
    loss: Array  # What the gearboxes take of the torque. It is made up for, and is not in `total`.
    wanted: Array  # Room for the torque in the making.
    last: Array  # The last command.
    step: Array  # What is left of the last change of phase.
    adopted: bool = False  # The last command was another controller's, or gravity alone.

    @kernel
    def send(self, mode: Mode, estimate: Estimate, demand: Demand, command: JointCommand) -> None:
        _feed_friction_forward(mode, estimate, demand, command)
        if estimate.known:
            torque = self.wanted
            for i in range(len(torque)):
                torque[i] = demand.force_torque[i] + demand.motion_torque[i]
            if within(torque, 1e12):
                self.envelope.confine(mode, estimate, demand, torque, command)
            for i, friction in enumerate(command.friction):
                torque[i] += friction
            _limit(self, mode, estimate, torque, command)
        if mode.standing_by and estimate.informed:  # The next command is to follow on from that.
            self.adopted = True
            for i, applied in enumerate(estimate.applied):
                self.last[i] = clip(applied, -self.limit[i], self.limit[i])
                command.total[i] = self.last[i] + command.added[i]
        for i, j in enumerate(estimate.order):
            command.sent[i] = self.last[j]

    def fall_back(self, estimate: Estimate, command: JointCommand) -> None:
        """Move the last command toward gravity compensation."""
        gravity = np.nan_to_num(estimate.gravity) * (not self.driver_adds_gravity)
        goal = np.clip(gravity, -self.limit, self.limit)
        self.last += np.clip(goal - self.last, -self.most_change, self.most_change)
        command.sent[:] = self.last[estimate.order]


def torque_rate(scenario: Scenario, arm: Arm) -> Array:
    """The fastest change of each joint's torque."""
    usual = DEFAULT_RATE * arm.torque_limit
    return arm.per_joint(scenario.limits.torque_rate, "limits.torque_rate", usual)


def make_effort(
    scenario: Scenario,
    limit: Array,
    rate: Array,
    envelope: Bound | None = None,
    loss: Array | None = None,
) -> Effort:
    """For joints with these limits on the torque and on its rate. `loss` is only read."""
    return Effort(
        envelope=envelope or Unbounded(),
        limit=np.array(limit, float),
        most_change=rate / scenario.control.rate,
        driver_adds_gravity=scenario.driver.adds_gravity,
        loss=np.zeros(len(limit)) if loss is None else loss,
        wanted=np.zeros(len(limit)),
        last=np.zeros(len(limit)),
        step=np.zeros(len(limit)),
    )


@kernel
def _feed_friction_forward(
    mode: Mode, estimate: Estimate, demand: Demand, command: JointCommand
) -> None:
    """F sign(v*). A joint that sticks keeps its friction as it stops.

    The observer then need not learn what holds the joint, only to unlearn it as the joint sets off.
    """
    direction = command.friction_direction
    for i, wanted in enumerate(demand.sliding):
        v = 0.0 if np.isnan(wanted) else wanted
        direction[i] *= 1 - mode.withdrawal
        if demand.sticks:
            direction[i] = clip(direction[i] + v * estimate.command_period / PRESLIDING, -1.0, 1.0)
        part = direction[i] if demand.sticks else clip(v / CREEP, -1.0, 1.0)
        command.friction[i] = estimate.friction[i] * part


@kernel
def _limit(
    out: Effort, mode: Mode, estimate: Estimate, torque: Array, command: JointCommand
) -> None:
    """Both the command and its sum with the driver's gravity stay within the limit.

    If the torque is not finite, gravity alone is sent.
    """
    finite = within(torque, 1e12)
    known = within(estimate.gravity, 1e12)
    blends = (mode.blends or out.adopted) and command.started
    fade = 1 - low_pass(BLEND, estimate.command_period)
    command.saturated_joint = -1
    for i, limit in enumerate(out.limit):
        weight = estimate.gravity[i] if known else 0.0
        wanted = torque[i] if finite else weight
        # The driver may not add gravity after all.
        most = 2 * limit if mode.fault == GRAVITY_MISMATCH else limit
        if blends:
            out.step[i] = command.total[i] - clip(wanted, -most, most)
        out.step[i] *= fade
        wanted += out.step[i]
        added = command.added[i] = (weight if out.driver_adds_gravity else 0.0) - out.loss[i]
        sent = clip(clip(wanted, -most, most) - added, -limit, limit)
        if abs(wanted) > limit or abs(wanted - added) > limit:
            command.saturated_joint = i
        if command.started:
            sent = clip(sent, out.last[i] - out.most_change[i], out.last[i] + out.most_change[i])
        out.last[i] = sent
        command.total[i] = sent + added
    command.started = True
    out.adopted = not finite
