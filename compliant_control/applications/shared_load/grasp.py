"""A load between two fingers, and the arms that carry them, as one constrained system.

    M v̇ + h = τ + Aᵀs          gap(q) = constant          A = ∂gap/∂q

M and h include the load, whose centre is a function of q. The multiplier s is the squeeze. With
f₁ and f₂ the fingers' forces on the load, and n the axis from the first finger to the second:

    f₁ + f₂ = m (ẍ − g)          s = n·(f₁ − f₂) / 2

Joints are in chain order: the first arm's, and then the second arm's or the jaw.
"""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import pinocchio as pin

from compliant_control.applications.shared_load.settings import SharedLoad
from compliant_control.kernels import Array, Matrix, as_vec, bind, cross, perpendicular
from compliant_control.model.arm import Arm
from compliant_control.model.dynamics import derive, make_dynamics
from compliant_control.scenario import Scenario

JAW_MASS = 5.0
"""kg: the fingers and their geared motor, reflected to the opening."""
JAW_FORCE = 3.0
"""The jaw's force limit, in peak targets."""
JAW_SPEED = 1.0
"""m/s, the jaw's speed limit."""

settings_of = SharedLoad.of


def names_of(arm: Arm, arms: int) -> list[str]:
    """The joints, as users and drivers see them."""
    if arms == 1:
        return [*arm.joint_names, "jaw"]
    return [f"{which}_{name}" for which in ("first", "second") for name in arm.joint_names]


class Grasp(ABC):
    """`update` writes the terms at one state. Vectors are in the root frame, and SI units."""

    center: Array  # x, of the load.
    center_jacobian: Matrix
    center_drift: Array  # ẍ when v̇ = 0.
    axis: Array  # n
    gap: float
    gap_jacobian: Array  # A
    gap_drift = 0.0
    across: Matrix  # Unit vectors across n, as rows, in which the load turns freely.
    turn_jacobian: Matrix  # The second finger's velocity from the first, along those.
    turn_drift: Array
    turn_share = 0.0  # The load's inertia against turning, as a share of its mass at a finger.

    def __init__(self, arm: Arm, bases: list[Any], grip_gap: float, mass_scale: float) -> None:
        self.arm = arm
        self.bases = bases
        self.joint_names = names_of(arm, len(bases))
        size = self.size = len(self.joint_names)
        self.grip_gap = grip_gap
        """The gap that the load fills."""
        self.order = np.append(arm.order, arm.size + arm.order if len(bases) > 1 else arm.size)
        """As `Arm.order`: `theirs = ours[order]`."""
        self.models = [_placed(arm, base, mass_scale) for base in bases]
        made = [make_dynamics(arm, model) for model in self.models]
        self.arms = [dynamics for dynamics, _ in made]
        self._calls = [(evaluate, bind(derive, dynamics)) for dynamics, evaluate in made]
        self._parts = [slice(i * arm.size, (i + 1) * arm.size) for i in range(len(bases))]
        self.g = np.array(arm.model.gravity.linear)
        self.arm_mass = JAW_MASS * np.eye(size)
        self.arm_bias, self.arm_gravity = np.zeros((2, size))

    def per_joint(self, of_arm: Array, of_jaw: float) -> Array:
        """One arm's values, for all joints."""
        return np.append(of_arm, of_arm if len(self.bases) > 1 else of_jaw)

    def update(self, q: Array, v: Array) -> None:
        """Evaluate the arms' dynamics and the load's kinematics at this state."""
        for d, (evaluate, complete), part in zip(self.arms, self._calls, self._parts, strict=True):
            d.q[:] = q[part]
            d.v[:] = v[part]
            evaluate()
            complete()
            self.arm_mass[part, part] = d.mass
            self.arm_bias[part] = d.bias
            self.arm_gravity[part] = d.gravity
        self._locate_load(q)

    def with_load(self, mass: float) -> tuple[Matrix, Array]:
        """M and h, for a load of that mass."""
        move = self.center_jacobian
        turn = self.turn_jacobian
        turning = self.turn_share * mass
        inertia = self.arm_mass + mass * (move.T @ move) + turning * (turn.T @ turn)
        carried = mass * (self.center_drift - self.g) @ move + turning * self.turn_drift @ turn
        return inertia, self.arm_bias + carried

    def finger_forces(
        self, mass: float, acceleration: Array, squeeze: float
    ) -> tuple[Array, Array]:
        """f₁ and f₂, at an acceleration of the joints."""
        half = mass / 2 * (self.center_jacobian @ acceleration + self.center_drift - self.g)
        turn = (self.turn_jacobian @ acceleration + self.turn_drift) @ self.across
        opposed = squeeze * self.axis - self.turn_share * mass * turn
        return half + opposed, half - opposed

    def holding_torque(self, mass: float, squeeze: float) -> Array:
        """What keeps all still, and the load gripped."""
        weight = self.arm_gravity - mass * self.g @ self.center_jacobian
        return np.array(weight - squeeze * self.gap_jacobian)

    @abstractmethod
    def _locate_load(self, q: Array) -> None: ...


class OneArm(Grasp):
    """System I. A point mass at the tool's origin, in a jaw that closes along the tool's y."""

    def __init__(self, arm: Arm, settings: SharedLoad, mass_scale: float) -> None:
        super().__init__(arm, [pin.SE3.Identity()], settings.width, mass_scale)
        self.center_jacobian = np.zeros((3, self.size))
        self.gap_jacobian = np.eye(self.size)[-1]
        self.across = np.zeros((0, 3))
        self.turn_jacobian = np.zeros((0, self.size))
        self.turn_drift = np.zeros(0)

    def _locate_load(self, q: Array) -> None:
        (d,) = self.arms
        self.center = np.array(d.position)
        self.center_drift = np.array(d.bias_acceleration)
        self.center_jacobian[:, :-1] = d.jacobian[:3]
        self.axis = d.rotation[:, 1].copy()
        self.gap = float(q[-1])


class TwoArms(Grasp):
    """System III. A solid ball between the tips of two tools, which pivot on it."""

    def __init__(self, arm: Arm, settings: SharedLoad, mass_scale: float) -> None:
        turned = pin.rpy.rpyToMatrix(0.0, 0.0, settings.second_yaw)
        second = pin.SE3(turned, np.array(settings.second_base))
        gap = settings.width + 2 * arm.tool_radius
        super().__init__(arm, [pin.SE3.Identity(), second], gap, mass_scale)
        self.turn_share = (settings.width / gap) ** 2 / 10
        self._signs = np.repeat([-1.0, 1.0], arm.size)

    def _locate_load(self, q: Array) -> None:
        a, b = self.arms
        ends = np.array(
            [
                a.position,
                b.position,
                a.velocity,
                b.velocity,
                a.bias_acceleration,
                b.bias_acceleration,
            ]
        )
        span, span_rate, span_drift = ends[1::2] - ends[::2]
        both = np.concatenate([a.jacobian[:3], b.jacobian[:3]], axis=1)
        span_jacobian = both * self._signs
        self.center = (ends[0] + ends[1]) / 2
        self.center_drift = (ends[4] + ends[5]) / 2
        self.center_jacobian = both / 2
        self.gap = max(float(span @ span) ** 0.5, 1e-9)
        self.axis = span / self.gap
        axis = as_vec(self.axis.tolist())
        side = perpendicular(axis)
        self.across = np.array([side, cross(axis, side)])
        sideways = self.across @ span_rate
        self.gap_jacobian = self.axis @ span_jacobian
        self.gap_drift = float(self.axis @ span_drift + sideways @ sideways / self.gap)
        self.turn_jacobian = self.across @ span_jacobian
        self.turn_drift = self.across @ span_drift


def make_grasp(scenario: Scenario, mass_scale: float = 1.0) -> Grasp:
    """The grasp of one arm or of two, with the links' masses times `mass_scale`."""
    settings = settings_of(scenario)
    return (OneArm if settings.arms == 1 else TwoArms)(Arm(scenario), settings, mass_scale)


def _placed(arm: Arm, base: Any, mass_scale: float) -> Any:
    model = arm.model.copy()
    model.jointPlacements[1] = base * model.jointPlacements[1]
    for i, body in enumerate(model.inertias):
        model.inertias[i] = pin.Inertia(
            mass_scale * body.mass, body.lever, mass_scale * body.inertia
        )
    return model
