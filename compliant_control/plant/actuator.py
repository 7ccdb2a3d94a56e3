"""The stage between the drive and the engine: a motor, and an elastic gearbox for each joint.

    the motor's torque    t τ̇ₘ = τ − τₘ
    the gearbox           τⱼ = K (θ + e − q) + D (θ̇ + ė − v)          e = a sin(N θ + φ)
    the rotor             B θ̈ = τₘ − (1 + e′) τⱼ − friction
    friction              (F + μ |τⱼ|) (1 + (b − 1) exp(−(θ̇/vₛ)²)) sign θ̇ + Fᵥ θ̇

θ is the rotor's angle over the gear ratio, and e the transmission error. The engine applies τⱼ to
the links. A rotor at rest sticks until the torque on it passes the breakaway friction. Under
position commands τₘ is the servo's: see servo.py.

The damper would make a light link unstable in an explicit step, so it acts on the velocity that
the link has `IMPLICIT` seconds later. To an engine that is a small armature.
"""

import math

import numpy as np

from compliant_control.errors import ScenarioError
from compliant_control.kernels import Array, Struct, clip, kernel
from compliant_control.model.arm import Arm
from compliant_control.plant.arm_classes import Hardware
from compliant_control.plant.servo import Servo, make_servo, servo_torque
from compliant_control.scenario import Scenario

IMPLICIT = 1.25e-4
"""Seconds. No step of a geared arm is longer."""
STRIBECK_SPEED = 0.005
"""vₛ, rad/s, over which friction falls from breakaway to sliding."""
PHASE_STEP = 2.4
"""rad from one joint's φ to the next, so that no two are alike."""
WIND_UP_ITERATIONS = 20
"""Of the fixed point for the rotors' first angles, on which the transmission error depends."""


class Actuator(Struct):
    """In chain order. On a rigid arm it passes the torque straight on."""

    geared: bool
    armature: Array  # What the engine adds to the diagonal of M.
    pace: float  # Steps a second that resolve the gearboxes.
    inertia: Array  # B
    stiffness: Array  # K
    damping: Array  # D
    coulomb: Array  # F
    viscous: Array
    breakaway: float  # b
    load_friction: float  # μ
    error: Array  # a
    ripples: Array  # N
    lag: float  # t
    servo: Servo

    angle: Array  # θ
    speed: Array
    motor_torque: Array  # τₘ, with the gravity that the driver adds.
    joint_torque: Array  # τⱼ, at the velocity with which the step began.
    ratio: Array  # 1 + e′
    last_v: Array


def make_actuator(scenario: Scenario, arm: Arm, start: Array, weight: Array) -> Actuator:
    """At rest at `start`, with each spring wound up by the `weight` that it carries."""
    hardware = Hardware(scenario)
    geared = hardware.is_geared
    inertia = hardware.rotor_inertia(arm)
    if geared and not inertia.all():
        raise ScenarioError(
            f"{arm.source}: plant.gearbox.stiffness needs a rotor behind each spring. Give "
            "plant.rotor_inertia, above zero, or choose a plant.arm."
        )
    stiffness = hardware.per_joint(arm, "gearbox.stiffness", -2) if geared else np.zeros(arm.size)
    damping = hardware.value("gearbox.damping_time") * stiffness
    actuator = Actuator(
        geared=geared,
        armature=IMPLICIT * damping if geared else inertia,
        pace=_pace(arm, start, inertia, stiffness, damping) if geared else 0.0,
        inertia=inertia,
        stiffness=stiffness,
        damping=damping,
        coulomb=hardware.per_joint(arm, "gearbox.friction", -1),
        viscous=hardware.per_joint(arm, "gearbox.viscous", -2),
        breakaway=hardware.value("gearbox.breakaway"),
        load_friction=hardware.value("gearbox.load_friction"),
        error=hardware.per_joint(arm, "gearbox.transmission_error", 1),
        ripples=hardware.per_joint(arm, "gearbox.ripples", -1),
        lag=hardware.value("gearbox.torque_lag"),
        servo=make_servo(scenario, arm, start, start, weight),
        angle=np.array(start),
        speed=np.zeros(arm.size),
        motor_torque=np.array(weight),
        joint_torque=np.array(weight),
        ratio=np.ones(arm.size),
        last_v=np.zeros(arm.size),
    )
    for _ in range(WIND_UP_ITERATIONS if geared else 0):
        error = [transmission_error(actuator, i)[0] for i in range(arm.size)]
        actuator.angle[:] = start + weight / stiffness - error
    reported = actuator.angle if hardware.value("encoders.side") == "motor" else start
    actuator.servo = make_servo(scenario, arm, actuator.angle, reported, weight)
    return actuator


def _pace(arm: Arm, start: Array, inertia: Array, stiffness: Array, damping: Array) -> float:
    links = arm.mass_matrix(start) + np.diag(IMPLICIT * damping - arm.rotor_inertia)
    inverse_inertia = np.diag(np.linalg.pinv(links)) + 1 / inertia
    resonance = 2 * np.sqrt(stiffness * inverse_inertia).max()
    return float(max(1 / IMPLICIT, resonance, 2 * (damping / inertia).max()))


@kernel
def transmission_error(a: Actuator, joint: int) -> tuple[float, float]:
    """e and e′."""
    phase = a.ripples[joint] * a.angle[joint] + PHASE_STEP * joint
    return a.error[joint] * math.sin(phase), a.error[joint] * a.ripples[joint] * math.cos(phase)


@kernel
def drive_links(a: Actuator, q: Array, v: Array, dt: float) -> None:
    """Begin a step: set `joint_torque`, for links whose positions in mid-step are q."""
    for i in range(len(q)):
        a.angle[i] += dt / 2 * a.speed[i]
        error, slope = transmission_error(a, i)
        a.ratio[i] = 1 + slope
        twist = a.angle[i] + error - q[i]
        a.joint_torque[i] = a.stiffness[i] * twist + a.damping[i] * (a.ratio[i] * a.speed[i] - v[i])
        a.last_v[i] = v[i]


@kernel
def turn_rotors(a: Actuator, torque: Array, v: Array, dt: float) -> None:
    """End the step, in which the motors were asked for `torque` and the links reached v."""
    alpha = dt / (a.lag + dt)
    for i in range(len(v)):
        if a.servo.present:
            a.motor_torque[i] = servo_torque(a.servo, i, a.angle[i], a.speed[i], a.inertia[i], dt)
        else:
            a.motor_torque[i] += alpha * (torque[i] - a.motor_torque[i])
        carried = a.joint_torque[i] - a.armature[i] * (v[i] - a.last_v[i]) / dt
        bound = a.coulomb[i] + a.load_friction * abs(carried)
        if abs(a.speed[i]) < 4 * STRIBECK_SPEED:
            bound *= 1 + (a.breakaway - 1) * math.exp(-((a.speed[i] / STRIBECK_SPEED) ** 2))
        momentum = a.inertia[i] * a.speed[i] + dt * (a.motor_torque[i] - a.ratio[i] * carried)
        momentum -= clip(momentum, -dt * bound, dt * bound)
        a.speed[i] = momentum / (a.inertia[i] + dt * a.viscous[i])
        a.angle[i] += dt / 2 * a.speed[i]
