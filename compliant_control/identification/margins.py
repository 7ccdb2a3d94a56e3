"""The stability margins of the controller's gains, on the arm as it was measured.

They are read from the characteristic loci: the eigenvalues of the open loop's matrix. So they hold
for a change of gain or of phase that is the same in all joints.
"""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from compliant_control.control.arm_signals import SERVO_OBSERVER
from compliant_control.control.gains import (
    REJECTION,
    VELOCITY_LAG,
    driver_delay,
    force_bandwidth,
    make_gains,
)
from compliant_control.control.laws.height_loop import SMOOTHING, default_gains
from compliant_control.control.laws.servo import SLOW_BANDWIDTH, SLOW_DAMPING
from compliant_control.control.supervision.gain_schedule import STIFFNESS, make_schedule
from compliant_control.identification.elastic import Elastic
from compliant_control.identification.position_servo import PositionServo
from compliant_control.kernels import Array
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario

LINES = 500
"""Frequencies, from 0.2 Hz to half the rate."""
LEAST = (1.3, 15.0)
"""The margins of gain and of phase below which the user is warned."""
AMPLE = {"motor": (1.5, 18.0), "link": (2.0, 18.0)}
"""Those that a raised gain must keep. With encoders at the links, they change with the pose."""
SERVO_GAINS = (1.8, 1.5, 1.25, 1.0, 0.8, 0.6)


@dataclass(frozen=True)
class Margins:
    """Of one loop."""

    loop: str
    gains: dict[str, Any]
    """Their values, by name and unit."""
    hertz: Array
    loci: Any
    """A column for each."""
    gain: float
    """The factor by which the gains may rise; infinite if any will do."""
    phase: float
    """Degrees."""

    @property
    def are_slim(self) -> bool:
        """Whether the arm may ring."""
        return self.gain < LEAST[0] or self.phase < LEAST[1]


def torque_margins(elastic: Elastic, velocity_lag: float | None, scenario: Scenario) -> Margins:
    """Of the feedback on the joints' motion in free space, with the observer."""
    arm = Arm(scenario)
    hertz = _frequencies(scenario)
    s = 2j * np.pi * hertz[:, None, None]
    velocity = s / (1 + (VELOCITY_LAG if velocity_lag is None else velocity_lag) * s)
    mass = elastic.mass + np.diag(arm.rotor_inertia)
    gains = make_gains(scenario)
    if elastic.first_mode is None:
        loop = "the rigid law"
        feedback = mass * (2 * gains.motion * velocity + gains.motion**2)
        observer = _low_pass(gains.observer, s)
        values = {"Motion bandwidth (1/s)": gains.motion, "Observer (1/s)": gains.observer}
    else:
        loop = "the joint servo"
        schedule, servo = make_schedule(scenario, arm)
        rate = STIFFNESS * servo.pace * gains.motion / servo.defaults.motion
        shaping = 1 + SLOW_DAMPING * _low_pass(SLOW_BANDWIDTH * servo.pace, s)
        feedback = np.diag(schedule.nominal) * (shaping * velocity + rate)
        rejection = REJECTION * servo.pace * gains.observer / servo.defaults.observer
        observer = _low_pass(rejection, s) * _low_pass(SERVO_OBSERVER * servo.pace, s)
        values = {
            "Servo damping (N·m·s/rad)": schedule.nominal[arm.order].tolist(),
            "Servo stiffness (N·m/rad)": (rate * schedule.nominal[arm.order]).tolist(),
        }
    sent = np.exp(-s * (driver_delay(scenario) + 1 / scenario.control.rate))
    law = (feedback + observer * mass * s * velocity) / (1 - observer * sent)
    return read_margins(loop, values, hertz, law @ elastic.response(hertz))


def choose_servo_gain(elastic: Elastic, velocity_lag: float | None, scenario: Scenario) -> float:
    """The highest that leaves ample margins. It is below 1 only if that cures slim ones."""
    for gain in SERVO_GAINS:
        trial = replace(scenario, control=replace(scenario.control, servo_gain=gain))
        margins = torque_margins(elastic, velocity_lag, trial)
        least = AMPLE[elastic.side] if gain > 1 else LEAST
        if margins.gain >= least[0] and margins.phase >= least[1]:
            return gain
    return 1.0


def position_margins(servo: PositionServo, scenario: Scenario) -> Margins:
    """Of the force loop, once it knows the contact's stiffness, and without its prediction."""
    hertz = _frequencies(scenario)
    s = 2j * np.pi * hertz
    w = force_bandwidth(scenario)
    gain, integral = default_gains(w, 1.0)[-2:]
    law = (gain + integral / s) / s
    filters = _low_pass(SMOOTHING * w, s) * _low_pass(2 * np.pi * scenario.sensor.filter, s)
    loop = law * filters * np.exp(-s * scenario.sensor.delay) * servo.response(hertz)
    return read_margins("the force loop", {"Force bandwidth (1/s)": w}, hertz, loop[:, None, None])


def read_margins(name: str, gains: dict[str, Any], hertz: Array, loop: Any) -> Margins:
    """`loop` has the open loop's matrix for each frequency."""
    loci = np.linalg.eigvals(loop)
    for last, now in pairwise(loci):
        now[:] = now[linear_sum_assignment(np.abs(np.log(now / last[:, None])))[1]]
    logs = np.log(-loci)  # Zero at the critical point.
    size = logs.real
    angle = logs.imag
    steps = np.angle(loci[1:] / loci[:-1])
    falls = (angle[:-1] > 0) & (angle[:-1] + steps <= 0)
    at_half_turn = (
        size[:-1][falls] - np.diff(size, axis=0)[falls] * angle[:-1][falls] / steps[falls]
    )
    crosses = size[:-1] * size[1:] <= 0
    share = size[:-1][crosses] / np.diff(size, axis=0)[crosses]
    at_unity = np.abs(angle[:-1][crosses] - share * steps[crosses])
    gain = float(np.exp(-at_half_turn.max(initial=-np.inf)))
    return Margins(name, gains, hertz, loci, gain, math.degrees(at_unity.min(initial=np.pi)))


def _frequencies(scenario: Scenario) -> Array:
    return np.geomspace(0.2, scenario.control.rate / 2, LINES)


def _low_pass(bandwidth: float, s: Any) -> Any:
    return bandwidth / (s + bandwidth)
