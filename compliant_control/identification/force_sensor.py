"""The force sensor, from what it reads while the tool tilts and speeds up in free space.

    force(t) = s m R x(t − d) + b + drift · t          moment = s (m c) × R x + b

x is gravity less the tool's acceleration, in the sensor's axes as described; or either alone, as a
driver may take the other off. s is the sign, R a turn of the axes and d the delay. Of the models
that fit, the one that changes the description least is kept.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
import pinocchio as pin
from scipy.optimize import minimize_scalar
from scipy.signal import detrend

from compliant_control.identification.log import Log
from compliant_control.kernels import Array, Matrix
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario
from compliant_control.sensing.wrench import LARGEST, sensor_in_tool

CUTOFF = 4.0
"""Hz. Below the first mode, the tool moves as the encoders say."""
EDGE = 0.4
"""Seconds at each end of the log that this filter spoils."""
SAMPLING = 50.0
"""Hz."""
CORRELATION = 0.2
"""Seconds for which an error stays alike."""
CLEAR = 30.0
"""The χ² by which one model must beat another."""
SLIGHT_TURN = 0.035
"""rad that are not worth a change of the description."""
KNOWN_TURN = 0.05
"""rad: the most that a turn may be in doubt by, to be given."""
KNOWN_MASS = 0.02
"""kg, likewise,"""
KNOWN_DELAY = 0.002
"""and seconds."""
LONGEST_DELAY = 0.1
"""Seconds."""


@dataclass(frozen=True)
class ForceSensor:
    """What is None did not show."""

    bias: Array
    noise: float
    """N RMS, of an axis."""
    mass: float | None = None
    """Whose weight it reads."""
    center: Array | None = None
    sign: str | None = None
    rpy: Array | None = None
    turn: float | None = None
    """rad by which the axes are off their description. Without `rpy`, it is rough."""
    delay: float | None = None


@dataclass(frozen=True)
class _Candidate:
    sign: int
    axes: Matrix
    mass: float
    misfit: float


def fit_force_sensor(
    log: Log, calm: list[slice], scenario: Scenario, arm: Arm
) -> ForceSensor | None:
    """None if the log has no forces."""
    good = np.abs(log.wrench) < LARGEST
    has_axis = good.mean(axis=0) > 0.5
    if not has_axis[:3].all():
        return None
    wrench = np.zeros_like(log.wrench)
    for i in np.flatnonzero(has_axis):
        wrench[:, i] = np.interp(log.time, log.time[good[:, i]], log.wrench[good[:, i], i])
    rough = (wrench - log.smooth(wrench, CUTOFF))[:, :3]
    noise = float(np.concatenate([rough[stroke] for stroke in calm]).std())
    return _Fit(log, wrench, scenario, arm).solve(noise, bool(has_axis.all()))


class _Fit:
    def __init__(self, log: Log, wrench: Matrix, scenario: Scenario, arm: Arm) -> None:
        self._told = scenario.sensor
        self._sign = 1 if scenario.sensor.sign == "on_tool" else -1
        self._mounting = sensor_in_tool(scenario, arm)
        step = max(int(1 / (SAMPLING * log.period)), 1)
        edge = round(EDGE / log.period)
        rows = slice(edge, -edge, step)
        q = log.smooth(log.q, CUTOFF)[rows]
        self._log = thin = replace(log, period=step * log.period, q=q)
        self._wrench = log.smooth(wrench, CUTOFF)[rows]
        self._force = detrend(self._wrench[:, :3], axis=0)
        tools = [arm.tool_pose(pose) for pose in q]
        axes = np.array([(tool * self._mounting).rotation for tool in tools])
        centre = np.array([tool.act(np.array(scenario.sensor.tool_center)) for tool in tools])
        self._gravity = np.array(scenario.robot.gravity) @ axes
        self._inertial = -np.einsum("ti,tij->tj", thin.bend(centre), axes)
        self._samples = len(q) * thin.period / CORRELATION

    def solve(self, noise: float, has_moments: bool) -> ForceSensor:
        causes = (self._gravity, self._gravity + self._inertial, self._inertial)
        delays = [self._best_delay(cause) for cause in causes]
        late = [self._log.delayed(*pair) for pair in zip(causes, delays, strict=True)]
        kind = int(np.argmin([self._least_misfit(cause) for cause in late]))
        cause = late[kind]
        # The variance of a mean over all samples, on one axis.
        unit = (self._least_misfit(cause) + 1e-8) / 3 / self._samples
        if _power(self._force) - self._least_misfit(cause) < CLEAR * unit:
            return self._weightless(noise, unit)
        chosen, signed, turn = self._choose(cause, unit)
        scatter = np.linalg.svd(detrend(cause, axis=0), compute_uv=False) / math.sqrt(len(cause))
        if turn and math.sqrt(unit) > KNOWN_TURN * chosen.mass * math.hypot(*scatter[1:]):
            return replace(self._as_told(noise), turn=turn)
        pace = chosen.mass * math.sqrt(_power(self._log.rate(cause)))
        axes = pin.rpy.rpyToMatrix(*self._told.rpy) @ chosen.axes
        mounting = pin.SE3(self._mounting.rotation @ chosen.axes, self._mounting.translation)
        pull = chosen.sign * cause @ chosen.axes
        lever = self._lever(pull) if has_moments else np.zeros(3)
        load = np.hstack([chosen.mass * pull, np.cross(lever, pull)])
        weighs = causes[kind] is not self._inertial
        return ForceSensor(
            bias=(self._wrench - load).mean(axis=0),
            noise=noise,
            mass=chosen.mass * weighs,
            center=mounting.act(lever / chosen.mass) if has_moments and weighs else None,
            sign=("on_tool" if chosen.sign > 0 else "by_tool") if signed else None,
            rpy=pin.rpy.matrixToRpy(axes),
            turn=turn,
            delay=delays[kind] if math.sqrt(unit) < KNOWN_DELAY * pace else None,
        )

    def _candidates(self, cause: Matrix, *, turned: bool) -> list[_Candidate]:
        """With the sign as described, and with the other. Axes are turned by Kabsch's method."""
        x = detrend(cause, axis=0)
        found = []
        for sign in (self._sign, -self._sign):
            u, _, vt = np.linalg.svd(sign * x.T @ self._force)
            axes = u @ np.diag([1, 1, np.linalg.det(u @ vt)]) @ vt if turned else np.eye(3)
            pull = sign * x @ axes
            mass = max(np.vdot(pull, self._force) / (np.vdot(pull, pull) + 1e-12), 0.0)
            found.append(_Candidate(sign, axes, float(mass), _power(self._force - mass * pull)))
        return found

    def _least_misfit(self, cause: Matrix) -> float:
        return min(candidate.misfit for candidate in self._candidates(cause, turned=True))

    def _best_delay(self, cause: Matrix) -> float:
        def misfit(delay: float) -> float:
            return self._least_misfit(self._log.delayed(cause, delay))

        return float(minimize_scalar(misfit, bounds=(0, LONGEST_DELAY), method="bounded").x)

    def _choose(self, cause: Matrix, unit: float) -> tuple[_Candidate, bool, float]:
        """The model, whether its sign is sure, and the angle by which its axes are turned."""
        straight = min(self._candidates(cause, turned=False), key=lambda one: one.misfit)
        same, other = self._candidates(cause, turned=True)
        best = other if same.misfit - other.misfit > CLEAR * unit else same
        turn = float(np.linalg.norm(pin.log3(best.axes)))
        if straight.misfit - min(same.misfit, other.misfit) < CLEAR * unit or turn < SLIGHT_TURN:
            return straight, True, 0.0
        return best, abs(same.misfit - other.misfit) > CLEAR * unit, turn

    def _lever(self, pull: Matrix) -> Array:
        """m c, in the sensor's frame. Along a direction that does not show, it is zero."""
        levers = np.vstack([-pin.skew(x) for x in detrend(pull, axis=0)])
        moments = detrend(self._wrench[:, 3:], axis=0).ravel()
        return np.array(np.linalg.lstsq(levers, moments, rcond=0.01)[0])

    def _weightless(self, noise: float, unit: float) -> ForceSensor:
        """The reading does not follow the tool. If that has tilted, it shows no weight."""
        if unit < KNOWN_MASS**2 * _power(detrend(self._gravity, axis=0)):
            return ForceSensor(self._wrench.mean(axis=0), noise, mass=0.0)
        return self._as_told(noise)

    def _as_told(self, noise: float) -> ForceSensor:
        weight = self._sign * self._told.tool_mass * self._gravity.mean(axis=0)
        lever = self._mounting.actInv(np.array(self._told.tool_center))
        return ForceSensor(self._wrench.mean(axis=0) - [*weight, *np.cross(lever, weight)], noise)


def _power(rows: Matrix) -> float:
    return float(np.sum(rows**2) / len(rows))
