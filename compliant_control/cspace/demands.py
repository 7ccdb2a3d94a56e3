"""What a course asks of the joints as the tool slides: speeds, and torques with the contact's."""

from dataclasses import dataclass

import numpy as np
import pinocchio as pin

from compliant_control.cspace.course import Station
from compliant_control.kernels import Array, Matrix
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario
from compliant_control.task.path import Path, locate
from compliant_control.task.speed_limit import SPEED_SHARE

SLOWEST = 1e-4
"""m/s, the least speed along the path, so that the time to each station is finite."""


@dataclass(frozen=True)
class Demands:
    """A row for each station."""

    stations: list[Station]
    velocities: Matrix
    tool_speeds: Array
    torques: Matrix
    """Magnitudes of M v̇ + h − JᵀW, with friction in W, or with no W if that takes more."""
    unloaded: Matrix
    """The part of those that holds the arm's own weight."""


def demands_of(scenario: Scenario, arm: Arm, path: Path, stations: list[Station]) -> Demands:
    """It takes two stations at least."""
    s = np.array([station.place.s for station in stations])
    q = np.array([station.q for station in stations])
    speed = _speeds(path, s, scenario.path.speed)
    times = np.append(0, np.cumsum(2 * np.diff(s) / (speed[1:] + speed[:-1])))
    slopes = np.gradient(q, s, axis=0)
    v = slopes * speed[:, None]
    a = np.gradient(v, times, axis=0)
    data = arm.model.createData()
    torques = []
    tool_speeds = []
    directions = (1, -1) if scenario.path.laps > 1 else (1,)
    for i, (station, force) in enumerate(zip(stations, _forces(scenario, path, s), strict=True)):
        rows = station.jacobian[:3]
        heading = rows @ slopes[i]
        stretch = max(float(np.linalg.norm(heading)), 1e-9)
        moving = pin.rnea(arm.model, data, q[i], v[i], a[i]) + arm.rotor_inertia * a[i]
        drag = scenario.margins.friction * heading / stretch
        loads = [force * (station.normal - direction * drag) @ rows for direction in directions]
        torques.append(np.abs(moving - np.array([0 * moving, *loads])).max(axis=0))
        tool_speeds.append(stretch * speed[i])
    unloaded = np.abs([arm.gravity_torque(pose) for pose in q])
    return Demands(stations, v, np.array(tool_speeds), np.array(torques), unloaded)


def _speeds(path: Path, s: Array, cruise: float) -> Array:
    """The speed of the time scaling, which is less in bends and near both ends."""
    in_bends = np.array([path.speed_limit[locate(path, at)[0]] for at in s.tolist()])
    room = np.maximum(np.minimum(s, path.length - s), 0)
    ramps = np.sqrt(2 * SPEED_SHARE * path.acceleration * room)
    return np.clip(np.minimum(in_bends, ramps), SLOWEST, cruise)


def _forces(scenario: Scenario, path: Path, s: Array) -> Array:
    """The force at each station. Over several laps, the peak stands for all."""
    if path.length > path.lap_length:
        return np.full(len(s), scenario.force.peak)
    fractions, forces = np.array(scenario.force.rows).T
    wanted = np.interp(s / path.length, fractions, forces)
    nearest = np.abs(s[:, None] / path.length - fractions).argmin(axis=0)
    np.maximum.at(wanted, nearest, np.where(fractions <= s[-1] / path.length, forces, 0))
    return wanted
