"""The gains. A scenario's are bandwidths in 1/s, so that they carry from arm to arm."""

import math

import numpy as np

from compliant_control.errors import ScenarioError
from compliant_control.kernels import Array, Matrix, Struct
from compliant_control.scenario import Scenario

UNKNOWN_DELAY = 0.0015
"""Seconds of delay that the defaults allow for, beyond what the scenario states."""
UNTOLD_LAG = 0.004
"""Seconds of torque lag and transport that a geared arm is taken to have, if none are stated."""
UNTOLD_SERVO_LAG = 0.1
"""The same for a driver that takes positions."""
STIFFEST_ARM = 5e5
"""N/m. What such an arm, its tool and the part are taken for together, until they touch."""
FORCE_GAIN = 0.65
"""ω_f times the lag of such an arm,"""
MODE_LAG = 0.015
"""to which its first mode adds so many seconds."""
HIGHEST_FORCE_GAIN = 1.2
"""The most that a scenario may make of it."""
VELOCITY_LAG = 0.002
"""Seconds by which a real driver's velocities are taken to be late."""
BRAKING = 1.6
"""The time constant of braking, times ω."""
REJECTION = 7.5
"""1/s, of the r̄ that the servo cancels."""
ERROR_BANDWIDTH = 125.0
"""1/s, of the force that the law for geared arms feeds back."""
HIGHEST = {"motion_bandwidth": 0.3, "normal_damping": 0.9, "observer_bandwidth": 0.5}
"""Each gain times the latency, beyond which the loop is close to unstable."""
GEARINGS = ("unknown", "rigid", "geared")
"""What an arm may be taken for."""
UNKNOWN, RIGID, GEARED = range(len(GEARINGS))


class Gains(Struct):
    """The three bandwidths that a scenario may set."""

    motion: float  # ω
    normal: float  # kᵥ
    observer: float  # kₒ


class ServoGains(Struct):
    """Those of the feedback in joint space, for an arm that is not known to be rigid."""

    rotor: Array  # B, as told or guessed.
    latency: float  # T
    pace: float  # What the delay leaves of every bandwidth.
    defaults: Gains  # The scenario's gains scale the servo by their ratio to these.
    damping: Matrix  # D
    stiffness: Array  # ωₖ for each joint.


def driver_delay(scenario: Scenario) -> float:
    """Seconds from a measurement until the command that answers it takes effect."""
    untold = UNTOLD_SERVO_LAG if scenario.driver.takes_positions else 1 / scenario.control.rate
    return untold if scenario.driver.delay is None else scenario.driver.delay


def latency(scenario: Scenario) -> float:
    """The loop's whole delay: the driver's, half a period of holding, and an allowance."""
    return driver_delay(scenario) + 0.5 / scenario.control.rate + UNKNOWN_DELAY


def geared_latency(scenario: Scenario) -> float:
    """The same for an arm with gearboxes, whose motors and velocities lag as well."""
    untold = UNTOLD_LAG if scenario.driver.delay is None else 0.0
    return driver_delay(scenario) + untold + 0.5 / scenario.control.rate + VELOCITY_LAG


def sensor_lag(scenario: Scenario) -> float:
    """Seconds by which the filtered wrench is older than the joint states, as far as is known."""
    period = 1 / scenario.control.rate
    sensor = scenario.sensor
    return sensor.delay + period / math.expm1(2 * math.pi * sensor.filter * period)


def position_latency(scenario: Scenario) -> float:
    """The same from a commanded position to the filtered force that it causes."""
    return latency(scenario) + scenario.sensor.delay + 1 / (2 * np.pi * scenario.sensor.filter)


def force_bandwidth(scenario: Scenario) -> float:
    """ω_f under position commands. The arm's first mode bounds it, however short the lag is."""
    delay = position_latency(scenario)
    given = scenario.control.force_bandwidth
    if given is not None and given > HIGHEST_FORCE_GAIN / delay * (1 + 1e-9):
        raise ScenarioError(
            f"{scenario.source}: control.force_bandwidth is {given:g}, which this driver.delay "
            f"cannot keep stable. Use {HIGHEST_FORCE_GAIN / delay:.3g} at most."
        )
    return given or FORCE_GAIN / (delay + MODE_LAG)


def default_gains(scenario: Scenario) -> Gains:
    """They cost the same phase at any rate and delay."""
    scale = min(0.003 / latency(scenario), 1.0)
    if scenario.driver.takes_positions:  # Only the braking depends on them.
        scale = min(float(np.min(scenario.limits.joint_acceleration)) / 10, 1.0)
    return Gains(motion=40 * scale, normal=150 * scale, observer=40 * scale)


def make_gains(scenario: Scenario) -> Gains:
    """The scenario's gains, or else the defaults."""
    control = scenario.control
    defaults = default_gains(scenario)
    for name, highest in HIGHEST.items():
        gain = getattr(control, name)
        most = highest / latency(scenario)
        if gain is not None and scenario.driver.takes_positions:
            raise ScenarioError(
                f"{scenario.source}: control.{name} is a gain of the torque laws. With "
                "driver.interface: position, remove it, and set control.force_bandwidth if need be."
            )
        if gain is not None and gain > most * (1 + 1e-9):
            raise ScenarioError(
                f"{scenario.source}: control.{name} is {gain:g}, which this control.rate and "
                f"driver.delay cannot keep stable. Use {most:.3g} at most."
            )
    return Gains(
        motion=control.motion_bandwidth or defaults.motion,
        normal=control.normal_damping or defaults.normal,
        observer=control.observer_bandwidth or defaults.observer,
    )
