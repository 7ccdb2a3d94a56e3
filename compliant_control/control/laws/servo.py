"""Feedback in joint space, for an arm that is not known to be rigid.

    τ = D (Δv + κ Δv̄) + K Δq − r̄          K = ωₖ D

Δq and Δv are the errors from the reference, Δv̄ is Δv low-passed, and r̄ the observer's r low-passed.

κ adds damping below the arm's first mode, where the whole arm moves. D and K are the mode's: see
supervision/gain_schedule.py.
"""

from compliant_control.control.arm_signals import ArmDemand, ArmEstimate, ArmMode
from compliant_control.control.gains import REJECTION, ServoGains
from compliant_control.control.phases import FAULT, HOLD
from compliant_control.control.signals import JointCommand
from compliant_control.kernels import Array, Struct, assign, inner, kernel, low_pass, times

SLOW_DAMPING = 2.1
"""κ"""
SLOW_BANDWIDTH = 20.0
"""1/s, of Δv̄."""
MOVING = 0.004
"""rad/s from which a joint's r counts in full."""


class Servo(Struct):
    """Its one state, besides the r̄ of the demand."""

    slow_error: Array  # Δv̄
    shaped: Array  # Room for Δv + κ Δv̄.


@kernel
def reject(
    r: Array, mode: ArmMode, estimate: ArmEstimate, command: JointCommand, demand: ArmDemand
) -> None:
    """Let r̄ follow r, as far as each joint moves. Friction that has just been learnt leaves r̄.

    The r of a joint that sticks is only what its friction happens to hold. Following it would make
    the joint hunt, and leave it with a wrong torque as it sets off.
    """
    bandwidth = REJECTION * mode.servo.pace * mode.gains.observer / mode.servo.defaults.observer
    part = low_pass(bandwidth, estimate.clock.dt)
    for i in range(len(r)):
        demand.rejected[i] += estimate.friction_change[i] * command.friction_direction[i]
        speed = max(abs(demand.velocity[i]), abs(estimate.slow_v[i]))
        moving = 1.0 if mode.phase in (HOLD, FAULT) else min((speed / MOVING) ** 2, 1.0)
        if not estimate.weighing:
            demand.rejected[i] += part * moving * (r[i] - demand.rejected[i])


@kernel
def expect(planned: Array, unbalanced: Array, estimate: ArmEstimate, demand: ArmDemand) -> None:
    """Note the acceleration that the demand should bring about, given what r̄ lacks of r."""
    assign(demand.acceleration, planned)
    for j, column in enumerate(estimate.dynamics.inverse_mass):
        torque = unbalanced[j] + estimate.disturbance[j] - demand.rejected[j]
        for i, response in enumerate(column):
            demand.acceleration[i] += response * torque


@kernel
def damper_torque(servo: Servo, gains: ServoGains, velocity_error: Array, dt: float) -> Array:
    """D (Δv + κ Δv̄)."""
    part = low_pass(SLOW_BANDWIDTH * gains.pace, dt)
    shaped = servo.shaped
    for i in range(len(shaped)):
        servo.slow_error[i] += part * (velocity_error[i] - servo.slow_error[i])
        shaped[i] = velocity_error[i] + SLOW_DAMPING * servo.slow_error[i]
    return times(gains.damping, shaped)


@kernel
def spring_torque(gains: ServoGains, position_error: Array, joint: int) -> float:
    """One joint's part of K Δq."""
    torque = 0.0
    for j, error in enumerate(position_error):
        torque += gains.damping[joint, j] * gains.stiffness[j] * error
    return torque


@kernel
def damping_along(gains: ServoGains, motion: Array) -> float:
    """The force that resists a steady unit speed, where the joints then move by `motion`."""
    power = 0.0
    for i, v in enumerate(motion):
        power += v * inner(gains.damping[i], motion)
    return (1 + SLOW_DAMPING) * power
