"""The platform's geometry and limits, and its inverse and forward kinematics."""

from typing import Any

import numpy as np
import pinocchio as pin

from compliant_control.applications.stewart_platform.closure import LEGS, Closure, close_loops
from compliant_control.applications.stewart_platform.settings import StewartPlatform
from compliant_control.errors import CompliantControlError, ScenarioError
from compliant_control.kernels import Array, Matrix, bind
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario

JOINT_NAMES = tuple(f"leg_{number}" for number in range(1, LEGS + 1))
STROKE = 2
"""Which of a leg's joints is driven."""
WORST_CONDITION = 100.0
"""Of the scaled Jacobian at home. Beyond it the geometry is refused as singular."""
NEWTON_STEPS = 20
"""The most that forward kinematics takes. From a near guess it needs a few."""
SOLVED = 1e-10
"""Metres of error in the strokes, at which it stops."""

settings_of = StewartPlatform.of


class Unreachable(CompliantControlError):
    """No pose near the guess has these strokes."""


class Mechanism:
    """A pose is the top's in the base's frame, as a pinocchio SE3.

    The arrays are those of the pose last placed or solved for, and are overwritten in place.
    """

    def __init__(self, scenario: Scenario) -> None:
        settings = settings_of(scenario)
        if scenario.driver.adds_gravity or scenario.plant.engine != "pinocchio":
            raise ScenarioError(
                f"{scenario.source}: a platform takes neither driver.adds_gravity nor another "
                "plant.engine. Remove the key."
            )
        self.leg = leg = Arm(scenario)
        self.lower = float(leg.lower[STROKE])
        self.upper = float(leg.upper[STROKE])
        self.closure = closure = Closure(
            feet=_ring(settings.base_radius, settings.base_gap),
            balls=_ring(settings.top_radius, 2 * np.pi / 3 - settings.top_gap),
            length=_leg_length(leg),
            pose=np.eye(4),
            twist=np.zeros(6),
            positions=np.zeros(3 * LEGS),
            velocities=np.zeros(3 * LEGS),
            basis=np.zeros((3 * LEGS, 6)),
            drift=np.zeros(3 * LEGS),
        )
        self._close = bind(close_loops, closure)
        self.twist = closure.twist
        self.strokes = closure.positions[STROKE::3]
        self.rates = closure.velocities[STROKE::3]
        self.jacobian = closure.basis[STROKE::3]
        """J: the strokes' rates are J V, and their accelerations J V̇ + `drift`."""
        self.drift = closure.drift[STROKE::3]
        self.home = self.pose = self._home()
        """Level, with every leg at mid-stroke."""
        self.place(self.home)
        scaled = self.jacobian / np.repeat([1.0, settings.top_radius], 3)
        if not np.linalg.cond(scaled) < WORST_CONDITION:
            raise ScenarioError(
                f"{scenario.source}: the legs cannot hold the top in every direction. Make "
                "application.base_gap and top_gap smaller, or base_radius larger."
            )

    def place(self, pose: Any, twist: Array | float = 0.0) -> Array:
        """Inverse kinematics: the strokes that put the top at `pose`."""
        self.pose = pose
        self.closure.pose[:] = pose.homogeneous
        self.twist[:] = twist
        self._close()
        return self.strokes

    def solve(self, strokes: Array, rates: Array | None = None, guess: Any = None) -> Any:
        """Forward kinematics by Newton's method, from `guess` or else from the last pose."""
        last = self.pose
        pose = last if guess is None else guess
        for _ in range(NEWTON_STEPS):
            gap = strokes - self.place(pose)
            if gap @ gap < SOLVED**2:
                if rates is not None:
                    self.place(pose, np.asarray(np.linalg.solve(self.jacobian, rates), float))
                return pose
            try:
                pose = pose * pin.exp6(np.linalg.solve(self.jacobian, gap))
            except np.linalg.LinAlgError:
                break
        self.place(last)
        raise Unreachable(
            f"No pose of the top has the strokes {np.round(strokes, 4).tolist()} m. "
            "Check the encoders, the legs' order and the geometry."
        )

    def _home(self) -> Any:
        length = self.closure.length + (self.lower + self.upper) / 2
        span = float(np.linalg.norm(self.closure.balls[0] - self.closure.feet[0]))
        if span >= 0.95 * length:
            raise ScenarioError(
                f"{self.leg.source}: legs of {length:.3g} m are too short to stand over a span of "
                f"{span:.3g} m. Make application.base_radius or top_radius smaller."
            )
        return pin.SE3(np.eye(3), np.array([0.0, 0.0, np.sqrt(length**2 - span**2)]))


def _ring(radius: float, gap: float) -> Matrix:
    """Three pairs of points on a circle, those of a pair `gap` radians apart."""
    angles = np.repeat(np.arange(3) * 2 * np.pi / 3, 2) + np.tile([-gap / 2, gap / 2], 3)
    return radius * np.column_stack([np.cos(angles), np.sin(angles), np.zeros(LEGS)])


def _leg_length(leg: Arm) -> float:
    """The length at zero stroke, once the leg is known to be of the kind that `Closure` solves."""
    if leg.revolute.tolist() == [True, True, False]:
        length = float(leg.tool_pose(np.zeros(3)).translation[2])
        probes = np.array([[0.0, 0.0, 0.0], [0.3, -0.5, 0.1], [-0.7, 0.2, -0.05]])
        if length + leg.lower[STROKE] > 0 and all(
            np.allclose(
                leg.tool_pose(q).translation,
                pin.rpy.rotate("x", q[0]) @ pin.rpy.rotate("y", q[1])[:, 2] * (length + q[2]),
            )
            for q in probes
        ):
            return length
    raise ScenarioError(
        f"{leg.source}: robot is no platform leg. It takes joints about x and about y at the "
        "root's origin, then a prismatic joint along z, with the tool frame on that axis."
    )
