"""The tool's mass m and centre c, and the sensor's bias b, from readings at rest in free space.

With g gravity in the sensor's frame, and s the sensor's sign, each pose gives

    force = s m g + b_force        moment = s (m c) × g + b_moment

Both are linear in the unknowns. Taking off the mean over the poses removes b, so only the change
of g between poses tells of m and c: it takes three directions of g, well apart.
"""

import math
from dataclasses import dataclass

import numpy as np
import pinocchio as pin

from compliant_control.errors import CompliantControlError
from compliant_control.kernels import Array, Matrix
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario
from compliant_control.sensing.poses import still_poses
from compliant_control.sensing.wrench import sensor_in_tool

LEAST_SPREAD = 0.08
"""RMS distance of gravity's unit vectors from the line that fits them best."""
SLIGHT_FORCE = 0.5
"""N RMS below which a residual is no concern."""
SLIGHT_MOMENT = 0.05
"""The same in N·m."""
SLIGHT_FRACTION = 0.05
"""The same as a fraction of the tool's load, for a heavy tool."""
ADVICE = (
    "Hold the arm still for 2 s in each of six poses, clear of everything, with the tool tilted "
    "by 45° or more to different sides."
)


@dataclass(frozen=True)
class Problem:
    """Why a calibration is unfit: `wrong_sign`, `wrong_frame` or `poor_fit`, and the fix."""

    kind: str
    message: str


@dataclass(frozen=True)
class Calibration:
    """The fitted values for the scenario's `sensor`, and how well they fit."""

    tool_mass: float
    tool_center: Array
    """In the tool frame. Zero if the sensor reads no weight or no moments."""
    bias: Array
    rows: list[slice]
    """The samples that make each pose."""
    residuals: Matrix
    """What the fit leaves of each pose's reading. NaN for moments that the sensor lacks."""
    problem: Problem | None
    """Why the result must not be used."""

    @property
    def force_residual(self) -> float:
        """N RMS over the poses."""
        return _rms(self.residuals[:, :3])

    @property
    def moment_residual(self) -> float:
        """N·m RMS over the poses."""
        return _rms(self.residuals[:, 3:])


def calibrate(scenario: Scenario, arm: Arm, positions: Matrix, wrenches: Matrix) -> Calibration:
    """Each row is a sample: positions in the order of `joint_names`, and the reported wrench.

    Positions and forces are finite. Raises CompliantControlError if the poses are too alike.
    """
    rows = still_poses(positions)
    mounting = sensor_in_tool(scenario, arm)
    poses = [arm.tool_pose(arm.to_chain(positions[r].mean(axis=0))) * mounting for r in rows]
    gravity = np.array([pose.rotation.T @ scenario.robot.gravity for pose in poses])
    _check_spread(gravity)
    readings = np.array([wrenches[r].mean(axis=0) for r in rows])
    signed = gravity if scenario.sensor.sign == "on_tool" else -gravity
    forces = readings[:, :3]
    moments = readings[:, 3:]

    fitted_mass = _scale(signed, forces)
    weight = abs(fitted_mass) * _rms(gravity)
    mass = max(fitted_mass, 0.0)
    first_moment = np.zeros(3)
    center = np.zeros(3)
    if mass * _rms(gravity) > SLIGHT_FORCE and np.isfinite(moments).all():
        levers = np.vstack([-pin.skew(g) for g in _centred(signed)])
        first_moment = np.linalg.lstsq(levers, _centred(moments).ravel(), rcond=None)[0]
        center = mounting.act(first_moment / mass)
    load = np.hstack([mass * signed, np.cross(first_moment, signed)])
    bias = (readings - load).mean(axis=0)
    residuals = readings - load - bias

    problem = _wrong_axes(scenario, signed, forces) or _poor_fit(residuals, weight, load[:, 3:])
    return Calibration(mass, center, np.nan_to_num(bias), rows, residuals, problem)


def _check_spread(gravity: Matrix) -> None:
    if len(gravity) < 3:
        raise CompliantControlError(
            f"It takes 3 still poses that are not too alike, and there are {len(gravity)}. {ADVICE}"
        )
    if not gravity.any():
        raise CompliantControlError("robot.gravity is zero, so nothing has weight. Set it.")
    spreads = np.linalg.svd(_centred(gravity / _rms(gravity)), compute_uv=False)
    spreads /= math.sqrt(len(gravity))
    if math.hypot(*spreads[1:]) < LEAST_SPREAD:
        cause = "hardly tilts" if spreads[0] < 2 * LEAST_SPREAD else "tilts along one line only"
        raise CompliantControlError(
            f"The {len(gravity)} poses are too alike: the tool {cause}, so its weight and centre "
            f"cannot be told from the bias. Turning about the vertical does not help. {ADVICE}"
        )


def _wrong_axes(scenario: Scenario, gravity: Matrix, forces: Matrix) -> Problem | None:
    """Whether the other sign, or turned axes, explain the forces far better."""
    g = _centred(gravity)
    f = _centred(forces)

    def misfit(turned: Matrix) -> float:
        return _rms(f - max(_scale(turned, f), 0.0) * turned)

    told = misfit(g)
    if told < SLIGHT_FORCE / 2:
        return None
    other = "by_tool" if scenario.sensor.sign == "on_tool" else "on_tool"
    turns = {sign: _best_turn(sign * g, f) for sign in (1, -1)}
    misfits = {sign: misfit(sign * g @ turn) for sign, turn in turns.items()}
    slack = 0.01 * _rms(f)
    if misfit(-g) < min(told / 3, 3 * min(misfits.values()) + slack):
        return Problem(
            "wrong_sign",
            f"The tool seems to weigh {_scale(g, f):.3g} kg. Set sensor.sign: {other}, or, if the "
            "driver takes off a payload, correct its mass there. Then calibrate again.",
        )
    sign = -1 if 3 * misfits[-1] + slack < misfits[1] else 1
    if 3 * misfits[sign] + slack > told:
        return None
    axes = pin.rpy.rpyToMatrix(*scenario.sensor.rpy) @ turns[sign]
    rpy = (pin.rpy.matrixToRpy(axes).round(3) + 0.0).tolist()
    angle = math.degrees(np.linalg.norm(pin.log3(turns[sign])))
    return Problem(
        "wrong_frame",
        f"The sensor's axes seem turned by {angle:.0f}° from their description. Check "
        f"sensor.frame, or set sensor.rpy: {rpy}{f' and sensor.sign: {other}' * (sign < 0)}. "
        "Then calibrate again.",
    )


def _poor_fit(residuals: Matrix, weight: float, moments: Matrix) -> Problem | None:
    force = _rms(residuals[:, :3])
    moment = _rms(residuals[:, 3:])
    if force > max(SLIGHT_FORCE, SLIGHT_FRACTION * weight):
        left = f"{force:.2g} N"
    elif moment > max(SLIGHT_MOMENT, SLIGHT_FRACTION * _rms(moments)):
        left = f"{moment:.2g} N·m"
    else:
        return None
    return Problem(
        "poor_fit",
        f"No weight and bias explain the readings: {left} RMS is left. Check that nothing touches "
        "the tool, that no cable pulls, that the sensor was not zeroed between poses, and that "
        "angles are in radians.",
    )


def _best_turn(gravity: Matrix, forces: Matrix) -> Matrix:
    """The rotation R for which Rᵀg lies most nearly along the force, by Kabsch's method."""
    u, _, vt = np.linalg.svd(gravity.T @ forces)
    return np.array(u @ np.diag([1, 1, np.linalg.det(u @ vt)]) @ vt)


def _scale(gravity: Matrix, forces: Matrix) -> float:
    """The m that fits force = m g + b best."""
    g = _centred(gravity)
    return float(np.vdot(g, forces) / np.vdot(g, g))


def _centred(rows: Matrix) -> Matrix:
    return np.array(rows - rows.mean(axis=0))


def _rms(rows: Matrix) -> float:
    return math.sqrt(np.sum(rows**2) / len(rows))
