"""The servo of a driver that takes positions.

    the goal     t θ̇* = q_c(t − T_d) − θ*          T_d + t is the whole lag
    the motor    τ = 3ωB (θ̇* − θ̇ + ω (θ* − θ) + ω ωᵢ ∫(θ* − θ))

It runs inside the drive, on the rotors, in every step of the engine. The gearboxes bend behind it.
A command q_c reaches the low-pass as a ramp over one period.
"""

import numpy as np

from compliant_control.kernels import Array, Struct, clip, kernel
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario

USUAL_LAG = 0.035
"""Seconds, where the scenario gives none."""
BANDWIDTH = 250.0
"""ω, 1/s."""
INTEGRAL = 4.0
"""ωᵢ, 1/s. The servo takes damping from any mode below √(ω ωᵢ), so that is below all of them."""
OVERLOAD = 2.0
"""The most torque of a motor, over the rated one."""


class Servo(Struct):
    """In chain order. Under torque commands it is not `present`."""

    present: bool
    period: float
    time_constant: float  # t
    most: Array
    wound_up: Array  # θ, less what the encoders report, at the start.
    target: Array  # q_c(t − T_d)
    target_speed: Array
    goal: Array  # θ*
    integral: Array  # N·m


def servo_lag(scenario: Scenario) -> tuple[int, float]:
    """The whole cycles of the dead time, and the time constant t that makes up the lag."""
    servo = scenario.plant.servo
    told = USUAL_LAG if scenario.driver.delay is None else scenario.driver.delay
    lag = told if servo.lag is None else servo.lag
    period = 1 / scenario.control.rate
    cycles = max(int(servo.dead_time * lag / period + 1e-9) - 1, 0)
    return cycles, max(lag - (cycles + 1) * period, 0.0)


def make_servo(scenario: Scenario, arm: Arm, angle: Array, reported: Array, weight: Array) -> Servo:
    """One that holds the rotors at `angle`, where they carry `weight`."""
    return Servo(
        present=scenario.driver.takes_positions,
        period=1 / scenario.control.rate,
        time_constant=servo_lag(scenario)[1],
        most=OVERLOAD * np.maximum(arm.rated_torque, np.abs(weight)),
        wound_up=angle - reported,
        target=angle.copy(),
        target_speed=np.zeros(arm.size),
        goal=angle.copy(),
        integral=np.array(weight),
    )


@kernel
def aim(s: Servo, command: Array) -> None:
    """Begin a period, at the end of which the target is at `command`."""
    for i, position in enumerate(command):
        s.target_speed[i] = (position + s.wound_up[i] - s.target[i]) / s.period


@kernel
def servo_torque(s: Servo, i: int, angle: float, speed: float, inertia: float, dt: float) -> float:
    """Move one joint's goal on by a step, and return its motor's torque."""
    s.target[i] += s.target_speed[i] * dt
    goal_speed = (s.target[i] - s.goal[i]) / (s.time_constant + dt)
    error = s.goal[i] + goal_speed * dt / 2 - angle
    s.goal[i] += goal_speed * dt
    most = s.most[i]
    damping = 3 * BANDWIDTH * inertia
    spring = damping * BANDWIDTH * error
    s.integral[i] = clip(s.integral[i] + INTEGRAL * spring * dt, -most, most)
    return clip(damping * (goal_speed - speed) + spring + s.integral[i], -most, most)
