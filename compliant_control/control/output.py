"""The one way out for every torque: finite check, blend, limit, rate limit."""

import numpy as np

from compliant_control.kernels import Array, Struct, assign, clip, kernel, low_pass, within
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario

DEFAULT_RATE = 50.0
"""Torque limits a second."""
BLEND = 80.0
"""1/s, at which the step between two phases' torques fades."""


class Output(Struct):
    limit: Array
    most_change: Array  # From one command to the next.
    driver_adds_gravity: bool
    command: Array  # What goes to the driver.
    total: Array  # What the motors then apply.
    step: Array  # What is left of the last change of phase.
    started: bool = False
    switching: bool = False  # The law has just changed.
    doubts_gravity: bool = False  # The driver may not add it after all.
    saturated_joint: int = -1


def make_output(scenario: Scenario, arm: Arm) -> Output:
    usual = DEFAULT_RATE * arm.torque_limit
    rate = arm.per_joint(scenario.limits.torque_rate, "limits.torque_rate", usual)
    return make_output_for(scenario, arm.torque_limit, rate)


def make_output_for(scenario: Scenario, limit: Array, rate: Array | None) -> Output:
    return Output(
        limit=np.array(limit, float),
        most_change=(DEFAULT_RATE * limit if rate is None else rate) / scenario.control.rate,
        driver_adds_gravity=scenario.driver.adds_gravity,
        command=np.zeros(len(limit)),
        total=np.zeros(len(limit)),
        step=np.zeros(len(limit)),
    )


@kernel
def send(out: Output, torque: Array, gravity: Array, dt: float) -> bool:
    """Turn a torque into the command. If it is not finite, send gravity alone and return False.

    Both the command and its sum with the driver's gravity stay within the limit.
    """
    finite, known = within(torque, 1e12), within(gravity, 1e12)
    fade = 1 - low_pass(BLEND, dt)
    out.saturated_joint = -1
    for i in range(len(torque)):
        limit, weight = out.limit[i], gravity[i] if known else 0.0
        wanted = torque[i] if finite else weight
        most_total = 2 * limit if out.doubts_gravity else limit
        if out.switching and out.started:
            out.step[i] = out.total[i] - clip(wanted, -most_total, most_total)
        out.step[i] *= fade
        wanted += out.step[i]
        added = weight if out.driver_adds_gravity else 0.0
        command = clip(clip(wanted, -most_total, most_total) - added, -limit, limit)
        if abs(wanted) > limit or abs(wanted - added) > limit:
            out.saturated_joint = i
        if out.started:
            last, most = out.command[i], out.most_change[i]
            command = clip(command, last - most, last + most)
        out.command[i], out.total[i] = command, command + added
    out.started, out.switching = True, False
    return finite


@kernel
def with_gravity(out: Output, command: Array, gravity: Array) -> Array:
    """What the motors apply for a command."""
    return command + gravity if out.driver_adds_gravity else command.copy()


@kernel
def adopt(out: Output, command: Array, gravity: Array) -> None:
    """Take another's command for the last one sent, so that the next follows on from it."""
    for i in range(len(command)):
        out.command[i] = clip(command[i], -out.limit[i], out.limit[i])
    assign(out.total, with_gravity(out, out.command, gravity))
    out.switching = True
