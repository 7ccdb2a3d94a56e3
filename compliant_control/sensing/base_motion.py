"""Odometry and an accelerometer, at any rates, to the base's motion in every cycle.

Between measurements the motion is carried on by its accelerations. Each measurement then corrects
it in part, so that noise does not reach the torque. What the velocity keeps missing is taken for
the accelerometer's bias, and what the angular velocity keeps missing is its acceleration.
"""

import math

from compliant_control.kernels import (
    ZERO,
    Array,
    Struct,
    Vec,
    cross,
    kernel,
    load,
    low_pass,
    norm,
    rotate,
    store,
    unit,
    within,
)
from compliant_control.model.base import Base, turned

POSITION, ORIENTATION, VELOCITY, SPIN, SPECIFIC_FORCE = 0, 3, 7, 10, 13
POSE_BANDWIDTH, VELOCITY_BANDWIDTH, SPIN_BANDWIDTH, FORCE_BANDWIDTH = 5.0, 25.0, 70.0, 150.0
FADE = 10.0
"""1/s, at which a base that is no longer measured is taken to come to rest."""
JUMP, SPEED_JUMP = 0.02, 0.3
"""m or rad, and the same a second, by which a measurement may miss its prediction."""
FASTEST, HARDEST = 5.0, 50.0
"""m/s or rad/s, and m/s², beyond which a number is no measurement."""
MOST_TURN = 0.8
"""rad from the world's axes."""


class BaseSensor(Struct):
    reading: Array  # `motion` of the telemetry row.
    timeout: float
    farthest: float  # Metres from the world's origin.
    known: bool = False  # There has been good odometry.
    jumped: bool = False  # It has just been found, or found again.
    odometry_age: float = 0.0
    force_age: float = 0.0
    acceleration: Vec = ZERO  # As the accelerometer has it, in the world's axes.
    bias: Vec = ZERO


@kernel
def read_base(sensor: BaseSensor, base: Base, dt: float) -> None:
    """Bring the base up to date. A bad measurement counts as none."""
    lost = sensor.odometry_age > sensor.timeout
    sensor.odometry_age += dt
    sensor.force_age += dt
    _predict(base, dt)
    afresh = lost or not sensor.known
    good = _is_plausible(sensor) and _correct(sensor, base, afresh)
    sensor.jumped = good and afresh
    if good:
        sensor.known, sensor.odometry_age = True, 0.0
    force = load(sensor.reading, SPECIFIC_FORCE)
    if norm(force) < HARDEST:
        measured = rotate(base.rotation, force) + base.gravity
        part = low_pass(FORCE_BANDWIDTH, sensor.force_age)
        sensor.acceleration += part * (measured - sensor.acceleration)
        sensor.force_age = 0.0
    base.acceleration = sensor.acceleration - sensor.bias
    if afresh and not good:
        left = 1 - low_pass(FADE, dt)
        base.velocity, base.angular_velocity = left * base.velocity, left * base.angular_velocity
        base.acceleration = base.angular_acceleration = ZERO


@kernel
def _predict(base: Base, dt: float) -> None:
    base.position += dt * (base.velocity + dt / 2 * base.acceleration)
    _turn(base, dt * (base.angular_velocity + dt / 2 * base.angular_acceleration))
    base.velocity += dt * base.acceleration
    base.angular_velocity += dt * base.angular_acceleration


@kernel
def _is_plausible(sensor: BaseSensor) -> bool:
    reading = sensor.reading
    sine, cosine = norm(load(reading, ORIENTATION)), reading[ORIENTATION + 3]
    return (
        norm(load(reading, POSITION)) < sensor.farthest
        and abs(sine * sine + cosine * cosine - 1) < 0.02
        and sine < math.sin(MOST_TURN / 2)
        and within(reading[VELOCITY:SPECIFIC_FORCE], FASTEST)
    )


@kernel
def _correct(sensor: BaseSensor, base: Base, afresh: bool) -> bool:
    """Take in odometry: whole if `afresh`, else in part. False if it jumps, and is left out."""
    reading, age = sensor.reading, sensor.odometry_age
    half, cosine = load(reading, ORIENTATION), reading[ORIENTATION + 3]
    axis, angle = unit(half, ZERO), 2 * math.atan2(norm(half), cosine)
    shift, turn = load(reading, POSITION) - base.position, ZERO
    speed = turned(load(reading, VELOCITY), axis, angle) - base.velocity
    spin = turned(load(reading, SPIN), axis, angle) - base.angular_velocity
    for i in range(3):
        measured = turned(Vec(1.0 * (i == 0), 1.0 * (i == 1), 1.0 * (i == 2)), axis, angle)
        if afresh:
            store(base.rotation.T[i], 0, measured)
        turn += 0.5 * cross(load(base.rotation.T[i], 0), measured)
    if afresh:
        base.position += shift
        base.velocity += speed
        base.angular_velocity += spin
        return True
    if max(norm(shift), norm(turn)) > JUMP or max(norm(speed), norm(spin)) > SPEED_JUMP:
        return False
    base.position += low_pass(POSE_BANDWIDTH, age) * shift
    _turn(base, low_pass(POSE_BANDWIDTH, age) * turn)
    base.velocity += low_pass(2 * VELOCITY_BANDWIDTH, age) * speed
    sensor.bias -= low_pass(VELOCITY_BANDWIDTH, age) ** 2 / age * speed
    base.angular_velocity += low_pass(2 * SPIN_BANDWIDTH, age) * spin
    base.angular_acceleration += low_pass(SPIN_BANDWIDTH, age) ** 2 / age * spin
    return True


@kernel
def _turn(base: Base, turn: Vec) -> None:
    axis, angle = unit(turn, ZERO), norm(turn)
    for i in range(3):
        store(base.rotation.T[i], 0, turned(load(base.rotation.T[i], 0), axis, angle))
