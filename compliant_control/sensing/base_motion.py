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

# Where each vector starts in a reading.
POSITION = 0
ORIENTATION = 3
VELOCITY = 7
SPIN = 10
SPECIFIC_FORCE = 13

POSE_BANDWIDTH = 5.0
"""1/s, of the pose's correction. It is slow, as the velocities carry the pose between."""
VELOCITY_BANDWIDTH = 25.0
"""1/s, of the critically damped observer of the velocity and the accelerometer's bias."""
SPIN_BANDWIDTH = 70.0
"""1/s, of that of the angular velocity. It is faster, as no sensor measures its derivative."""
FORCE_BANDWIDTH = 150.0
"""1/s, of the low-pass that keeps the accelerometer's noise from the torque."""
FADE = 10.0
"""1/s, at which a base that is no longer measured is taken to come to rest."""
JUMP = 0.02
"""m or rad by which a measured pose may miss its prediction."""
SPEED_JUMP = 0.3
"""m/s or rad/s by which a measured velocity may."""
FASTEST = 5.0
"""m/s or rad/s beyond which a velocity is no measurement."""
HARDEST = 50.0
"""m/s² beyond which a specific force is none."""
MOST_TURN = 0.8
"""rad from the world's axes, beyond which an orientation is none."""


class BaseSensor(Struct):
    """The state of the observer of the base's motion."""

    reading: Array  # `motion` of the measurement.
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
        sensor.known = True
        sensor.odometry_age = 0.0
    force = load(sensor.reading, SPECIFIC_FORCE)
    if norm(force) < HARDEST:
        measured = rotate(base.rotation, force) + base.gravity
        alpha = low_pass(FORCE_BANDWIDTH, sensor.force_age)
        sensor.acceleration += alpha * (measured - sensor.acceleration)
        sensor.force_age = 0.0
    base.acceleration = sensor.acceleration - sensor.bias
    if afresh and not good:
        left = 1 - low_pass(FADE, dt)
        base.velocity = left * base.velocity
        base.angular_velocity = left * base.angular_velocity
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
    sine = norm(load(reading, ORIENTATION))
    cosine = reading[ORIENTATION + 3]
    return (
        norm(load(reading, POSITION)) < sensor.farthest
        and abs(sine * sine + cosine * cosine - 1) < 0.02
        and sine < math.sin(MOST_TURN / 2)
        and within(reading[VELOCITY:SPECIFIC_FORCE], FASTEST)
    )


@kernel
def _correct(sensor: BaseSensor, base: Base, afresh: bool) -> bool:
    """Take in odometry: whole if `afresh`, else in part. False if it jumps, and is left out."""
    reading = sensor.reading
    age = sensor.odometry_age
    half = load(reading, ORIENTATION)
    axis = unit(half, ZERO)
    angle = 2 * math.atan2(norm(half), reading[ORIENTATION + 3])
    shift = load(reading, POSITION) - base.position
    turn = ZERO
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
    axis = unit(turn, ZERO)
    angle = norm(turn)
    for i in range(3):
        store(base.rotation.T[i], 0, turned(load(base.rotation.T[i], 0), axis, angle))
