"""What a step took in, thought and gave out, as one row of numbers in SI units."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from compliant_control.control.signals import (
    MOTION,
    Demand,
    Estimate,
    JointCommand,
    Measurement,
    Mode,
    shown_phase,
)
from compliant_control.kernels import Array, Matrix, Struct, assign, kernel

SCALARS = (
    *("time", "phase", "fault", "force_target", "force", "speed", "progress"),
    *("friction", "stiffness"),
)
TIME, PHASE, FAULT, FORCE_TARGET, FORCE, SPEED, PROGRESS, FRICTION, STIFFNESS = range(len(SCALARS))
VECTORS = ("position_target", "position", "normal")
POSITION_TARGET, POSITION, NORMAL = range(len(SCALARS), len(SCALARS) + 3 * len(VECTORS), 3)
PER_JOINT = ("positions", "velocities", "torque", "force_torque", "motion_torque", "disturbance")
EXTRAS = 12
PART = ("x", "y", "z", "roll", "pitch", "yaw")
LAST = ("soft", "backoff", "vibration", "stroke")
SOFT, _, _, STROKE = range(-len(LAST), 0)


class Telemetry(Struct):
    """The row, its parts by name, and the last second of rows. No stage reads any of it."""

    row: Array
    named: Any  # The same by `row_dtype`, for Python.
    wrench: Array
    positions: Array
    velocities: Array
    torque: Array
    force_torque: Array
    motion_torque: Array
    disturbance: Array
    motion: Array
    extra: Array
    history: Matrix  # A ring, which stands still once a fault has latched.
    count: int = 0  # Of the rows that have gone into it.
    frozen: bool = False

    @kernel
    def note_measurement(self, measurement: Measurement) -> None:
        """Copy a cycle's inputs into the row."""
        self.row[TIME] = measurement.time[0]
        assign(self.positions, measurement.positions)
        assign(self.velocities, measurement.velocities)
        assign(self.wrench, measurement.wrench)
        assign(self.motion, measurement.motion)

    @kernel
    def note_outcome(
        self, mode: Mode, estimate: Estimate, demand: Demand, command: JointCommand
    ) -> None:
        """Complete the row, and keep it: up to and including the first one of a fault."""
        self.row[PHASE] = shown_phase(mode)
        self.row[FAULT] = mode.fault
        assign(self.torque, command.sent)
        for i, j in enumerate(estimate.order):
            self.force_torque[i] = demand.force_torque[j]
            self.motion_torque[i] = demand.motion_torque[j] + command.friction[j]
        faulted = mode.fault != 0
        if self.frozen and not faulted:
            self.count = 0
        if not (self.frozen and faulted):
            assign(self.history[self.count % len(self.history)], self.row)
            self.count += 1
        self.frozen = faulted


def row_dtype(joints: int) -> "np.dtype[Any]":
    """Names the numbers of a row.

    `time`, `wrench`, `positions` and `velocities` are as given to `step`, and `torque` as returned:
    with `driver.interface: position` it holds the positions that were commanded.
    `phase` and `fault` index PHASES and FAULTS. `force` is measured, along `normal`. Positions are
    of the tool frame's origin, in the root frame. `speed` is the reference's along the path, and
    `progress` the share of the job that is done.
    `force_torque` and `motion_torque` are the law's two terms, before any
    limit and with gravity. `disturbance` is the observer's r. `normal`, `friction` and `stiffness`
    are the surface's, as estimated. Joints are in `joint_names` order. `motion` is as given to
    `note_motion`, and `extra` is an application's own. On a moving base it holds the base's
    estimated position, then its rotation matrix by rows, and positions are in the world's frame.
    `soft` is 1 under the law for geared arms, `backoff` the share by which an oscillation has
    lowered the gains, and `vibration` a powered tool's frequency in Hz, or 0. `stroke` counts the
    job's strokes from 0, and `part` is the part's pose, which a touch-off changes.
    """
    return np.dtype(
        [(name, float) for name in SCALARS]
        + [(name, float, (3,)) for name in VECTORS]
        + [("wrench", float, (6,))]
        + [(name, float, (joints,)) for name in PER_JOINT]
        + [("motion", float, (len(MOTION),)), ("extra", float, (EXTRAS,))]
        + [("part", float, (len(PART),))]
        + [(name, float) for name in LAST]
    )


def column_names(joint_names: Sequence[str]) -> list[str]:
    """A title for each number of a row, such as `position.x` or `torque.elbow`."""
    return [
        *SCALARS,
        *(f"{name}.{axis}" for name in VECTORS for axis in "xyz"),
        *(f"wrench.{kind}{axis}" for kind in "fm" for axis in "xyz"),
        *(f"{name}.{joint}" for name in PER_JOINT for joint in joint_names),
        *(f"motion.{name}" for name in MOTION),
        *(f"extra.{index}" for index in range(EXTRAS)),
        *(f"part.{name}" for name in PART),
        *LAST,
    ]


def make_telemetry(joints: int, rate: float) -> Telemetry:
    """Empty, for a loop at that many hertz."""
    row = np.zeros(row_dtype(joints).itemsize // 8)
    named = row.view(row_dtype(joints))[0]
    parts = {name: named[name] for name in ("wrench", *PER_JOINT, "motion", "extra")}
    return Telemetry(row=row, named=named, history=np.zeros((round(rate), len(row))), **parts)
