"""What a course asks of the joints as the tool slides: speeds, and torques with the contact's."""

from dataclasses import dataclass

import numpy as np
import pinocchio as pin

from compliant_control.cspace.course import Course, traced_length
from compliant_control.kernels import Array, Matrix
from compliant_control.model.arm import Arm
from compliant_control.task.job import Stroke
from compliant_control.task.path import Path
from compliant_control.task.speed_limit import SPEED_SHARE

SLOWEST = 1e-4
"""m/s, the least speed along the path, so that the time to each station is finite."""


@dataclass(frozen=True)
class Demands:
    """A row for each station."""

    stations: Course
    velocities: Matrix
    tool_speeds: Array
    torques: Matrix
    """Magnitudes of M v̇ + h − JᵀW, with friction in W, or with no W if that takes more."""
    unloaded: Matrix
    """The part of those that holds the arm's own weight."""


def demands_of(arm: Arm, stroke: Stroke, stations: Course, friction: float) -> Demands:
    """It takes two stations at least."""
    path = stroke.path
    s = stations.s
    q = stations.q
    speed = _speeds(path, s, stroke.speed)
    times = np.append(0, np.cumsum(2 * np.diff(s) / (speed[1:] + speed[:-1])))
    slopes = np.gradient(q, s, axis=0) * (not path.stays)
    v = slopes * speed[:, None]
    a = np.gradient(v, times, axis=0)
    data = arm.model.createData()
    moving = np.array(
        [pin.rnea(arm.model, data, *state).copy() for state in zip(q, v, a, strict=True)]
    )
    moving += arm.rotor_inertia * a
    ahead = np.einsum("nij,nj->ni", stations.jacobians, slopes)
    stretch = np.maximum(np.linalg.norm(ahead, axis=1), 1e-9)
    drag = friction * ahead / stretch[:, None]
    forces = _forces(stroke, s)[:, None]
    torques = np.abs(moving)
    for direction in directions(path):
        load = np.einsum("ni,nij->nj", stations.normals - direction * drag, stations.jacobians)
        torques = np.maximum(torques, np.abs(moving - forces * load))
    unloaded = np.abs([arm.gravity_torque(pose) for pose in q])
    return Demands(stations, v, stretch * speed, torques, unloaded)


def directions(path: Path) -> tuple[int, ...]:
    """Those in which its stations may be passed."""
    return (1, -1) if path.length > path.lap_length else (1,)


def _speeds(path: Path, s: Array, cruise: float) -> Array:
    """The speed of the time scaling, which is less in bends and near both ends."""
    steps = len(path.speed_limit) - 1
    rows = (s / path.step - 1e-6).clip(0).astype(int) % steps
    room = np.maximum(np.minimum(s, traced_length(path) - s), 0)
    ramps = np.sqrt(2 * SPEED_SHARE * path.acceleration * room)
    return np.clip(np.minimum(path.speed_limit[rows], ramps), SLOWEST, cruise)


def _forces(stroke: Stroke, s: Array) -> Array:
    """The force at each station. Over several laps, the peak stands for all."""
    path = stroke.path
    if path.length > path.lap_length:
        return np.full(len(s), stroke.peak_force)
    fractions, forces = stroke.profile.T
    shares = s / path.length
    wanted = np.interp(shares, fractions, forces)
    nearest = np.interp(fractions, shares, np.arange(len(s))).round().astype(int)
    np.maximum.at(wanted, nearest, np.where(fractions <= shares[-1], forces, 0))
    return wanted
