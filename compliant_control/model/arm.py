"""The arm as a serial chain: its pinocchio model, its tool and its limits."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import Any

import numpy as np
import pinocchio as pin

from compliant_control.errors import ScenarioError, suggest
from compliant_control.kernels import Array, Matrix
from compliant_control.model.urdf import JOINT_PREFIX, Tree, read_description
from compliant_control.scenario import Scenario

DEFAULT_JOINT_SPEED = 3.0
"""rad/s or m/s: the speed limit of a joint for which neither URDF nor scenario gives one."""


def joint_of(frame: Any) -> int:
    """The joint that carries a pinocchio frame, under either of the names that it has had."""
    return frame.parentJoint if hasattr(frame, "parentJoint") else frame.parent


MOST_DERATING = 40
"""A URDF's effort that is over so many times `limits.torque` is a placeholder."""
ANY_TORQUE = 1000.0
"""N·m or N, for a joint that takes positions and whose URDF gives no effort."""
ANY_MASS = 2.0
"""kg, likewise for a link with no inertia,"""
ANY_RADIUS = 0.1
"""as a ball of so many metres."""


class UnknownFrame(ScenarioError):
    """The URDF does not say where a frame is."""


class Arm:
    """The controlled joints of a URDF. All others are locked, and their mass is kept.

    Arrays here are in chain order, root to tool. Users and drivers see `joint_names`:
    `theirs = ours[order]`.
    """

    def __init__(self, scenario: Scenario) -> None:
        robot = scenario.robot
        self.source = scenario.source
        self.description = read_description(scenario)
        """The whole URDF, as text."""
        self._tree = Tree(self.description, str(robot.urdf or "robot_description"))
        tool_link = self._link(robot.tool_frame, "robot.tool_frame")
        self.root_frame = self._tree.root
        self.chain = self._controlled(self._tree.chain_to(tool_link), scenario)
        self.joint_names = tuple(robot.joints or self.chain)
        self.order = np.array([self.chain.index(name) for name in self.joint_names], np.int64)
        self.size = len(self.chain)
        self.in_joint_space = robot.coordinates == "joints"
        """Whether the tool's position stands for the joint positions, and a force for torques."""
        if self.in_joint_space and self.size != 3:
            raise ScenarioError(
                f"{self.source}: robot.coordinates: joints takes three joints, not {self.size}. "
                "Choose three in robot.joints."
            )
        self.model = self._reduced_model(robot.locked or {})
        self.model.gravity.linear = np.array(robot.gravity)
        self._shift_joints(self.per_joint(robot.joint_offsets, "robot.joint_offsets"))

        shift = pin.SE3(pin.rpy.rpyToMatrix(*robot.tool_rpy), np.array(robot.tool_offset))
        self.tool_in_joint = self._frame(tool_link).placement * shift
        """The tool frame in that of the last joint."""
        self.tool = scenario.tool_shape
        self.tool_radius = self.tool.radius if self.tool.type == "ball" else 0.0
        """That of a ball. Other tools have none about their origin."""
        self.aligns_tool = self.size >= 5
        """Whether there are joints enough to point the tool's axis as well."""
        self.steers_heading = self._needs_heading(scenario)
        """Whether any step also says where the tool's +x points."""
        self._check_tool()
        load = pin.Inertia(robot.payload_mass, np.array(robot.payload_center), np.zeros((3, 3)))
        self.model.appendBodyToJoint(self.size, load, self.tool_in_joint)
        self._data = self.model.createData()

        self.rotor_inertia = self.per_joint(robot.rotor_inertia, "robot.rotor_inertia")
        self.lower = np.array(self.model.lowerPositionLimit)
        self.upper = np.array(self.model.upperPositionLimit)
        self.revolute = np.array(
            [self._tree.joints[n].get("type") != "prismatic" for n in self.chain]
        )
        positional = scenario.driver.takes_positions
        self.torque_limit = self._torque_limit(scenario.limits.torque, positional)
        effort = np.nan_to_num(self.model.effortLimit, posinf=0.0)
        self.rated_torque = np.clip(effort, self.torque_limit, MOST_DERATING * self.torque_limit)
        speeds = np.where(
            self.model.velocityLimit > 0, self.model.velocityLimit, DEFAULT_JOINT_SPEED
        )
        self.speed_limit = self.per_joint(scenario.limits.joint_speed, "limits.joint_speed", speeds)
        self.posture = self.per_joint(robot.posture, "robot.posture") if robot.posture else None
        limits = scenario.limits
        self.acceleration_limit = self.per_joint(
            limits.joint_acceleration if positional else np.inf, "limits.joint_acceleration"
        )
        self.jerk_limit = self.per_joint(
            limits.joint_jerk if positional else np.inf, "limits.joint_jerk"
        )
        if positional:
            self._stand_in_for_inertia()
        self._check_inertia()

    def for_job(self, scenario: Scenario) -> "Arm":
        """The same arm for another job, and perhaps another thread. Raises ScenarioError."""
        return self.with_heading(self._needs_heading(scenario))

    def with_heading(self, steers: bool = True) -> "Arm":
        """A copy with that for `steers_heading`. It shares nothing that is written to."""
        arm = copy(self)
        arm.steers_heading = steers
        arm._data = self.model.createData()
        return arm

    @property
    def middle(self) -> Array:
        """The middle of each joint's range."""
        return (self.lower + self.upper) / 2

    @property
    def reach(self) -> float:
        """A bound on the distance from the first joint to the tool, in metres."""
        offsets = [placement.translation for placement in list(self.model.jointPlacements)[2:]]
        strokes = np.minimum(self.upper - self.lower, 2.0)[~self.revolute]
        lengths = np.linalg.norm([*offsets, self.tool_in_joint.translation], axis=1)
        return float(lengths.sum() + strokes.sum())

    def per_joint(self, value: Any, key: str, default: Any = 0.0) -> Array:
        """A setting that has one value, or one for each of `joint_names`, in chain order."""
        if not isinstance(value, tuple):
            return np.full(self.size, default if value is None else value, dtype=float)
        if len(value) != self.size:
            raise ScenarioError(
                f"{self.source}: {key} has {len(value)} values. Give one for each of the "
                f"{self.size} joints: {', '.join(self.joint_names)}."
            )
        return self.to_chain(value)

    def to_chain(self, values: Sequence[float]) -> Array:
        """Values in the order of `joint_names`, put in chain order."""
        ordered = np.empty(self.size)
        ordered[self.order] = values
        return ordered

    def tool_pose(self, q: Array) -> Any:
        """The tool frame in the root frame, as a pinocchio SE3."""
        if self.in_joint_space:
            return pin.SE3(np.eye(3), np.array(q))
        pin.forwardKinematics(self.model, self._data, q)
        return self._data.oMi[self.size] * self.tool_in_joint

    def tool_pose_and_jacobian(self, q: Array) -> tuple[Any, Matrix]:
        """The tool's pose, and its 6 × n Jacobian in root axes: linear rows, then angular."""
        if self.in_joint_space:
            return self.tool_pose(q), np.eye(6, 3)
        jacobian = np.array(pin.computeJointJacobians(self.model, self._data, q))
        pose = self._data.oMi[self.size] * self.tool_in_joint
        jacobian[:3] -= pin.skew(pose.translation) @ jacobian[3:]
        return pose, jacobian

    def joint_origins(self, q: Array) -> Matrix:
        """Where each joint is, in the root frame."""
        pin.forwardKinematics(self.model, self._data, q)
        return np.array([self._data.oMi[i + 1].translation for i in range(self.size)])

    def mass_matrix(self, q: Array) -> Matrix:
        """M(q), with the rotors' inertia on its diagonal."""
        upper = np.triu(pin.crba(self.model, self._data, q))
        return np.array(upper + np.triu(upper, 1).T + np.diag(self.rotor_inertia))

    def gravity_torque(self, q: Array) -> Array:
        """g(q): the torques that hold the arm still."""
        return np.array(pin.computeGeneralizedGravity(self.model, self._data, q))

    def heaviest(self) -> Array:
        """The largest torque of the arm's own weight on each joint, in a few poses."""
        draws = np.random.default_rng(0).uniform(-1.5, 1.5, (12, self.size))
        return np.abs([self.gravity_torque(self.middle + draw) for draw in draws]).max(axis=0)

    def frame_in_tool(self, name: str, key: str) -> Any:
        """The pose in the tool frame of a link that moves with it. `key` is the setting."""
        frame = self._frame(self._link(name, key))
        if joint_of(frame) != self.size:
            raise ScenarioError(
                f"{self.source}: {key} is {name}, which does not move with the tool. Name a link "
                f"after the joint {self.chain[-1]}."
            )
        return self.tool_in_joint.inverse() * frame.placement

    @cached_property
    def fixed_frames(self) -> dict[str, Any]:
        """The pose in the root frame of each link that only fixed joints lead to."""
        links = (link for link in self._tree.links if not self._tree.chain_to(link))
        return {link: self._frame(link).placement.copy() for link in links}

    @cached_property
    def tool_frames(self) -> dict[str, Any]:
        """The pose in the tool frame of each link that moves with it."""
        links = (link for link in self._tree.links if joint_of(self._frame(link)) == self.size)
        return {link: self.frame_in_tool(link, "") for link in links}

    def frame_in_root(self, name: str) -> Any:
        """One of `fixed_frames`. Raises UnknownFrame."""
        if (link := name.lstrip("/")) not in self.fixed_frames:
            raise UnknownFrame(
                f"The frame {name!r} is no link that is fixed to the URDF's root frame, "
                f"{self.root_frame!r}. {suggest(link, self.fixed_frames)}"
            )
        return self.fixed_frames[link]

    def _frame(self, link: str) -> Any:
        return self.model.frames[self.model.getFrameId(link, pin.FrameType.BODY)]

    def _link(self, name: str, key: str) -> str:
        link = self._tree.link_named(name)
        if link is None:
            raise ScenarioError(
                f"{self.source}: {key} is {name}, but {self._tree.name} has no such link. "
                + suggest(name, self._tree.links)
            )
        return link

    def _controlled(self, chain: list[str], scenario: Scenario) -> tuple[str, ...]:
        robot = scenario.robot
        for name in robot.joints or ():
            if name not in chain:
                raise ScenarioError(
                    f"{self.source}: robot.joints has {name}, which is no joint between the root "
                    f"and {robot.tool_frame}. {suggest(name, chain)}"
                )
        wanted = robot.joints or [name for name in chain if name not in (robot.locked or {})]
        chosen = [name for name in chain if name in wanted]
        for name in chosen:
            self._tree.check_controllable(name)
        if len(chosen) < 3:
            raise ScenarioError(
                f"{self.source}: only {len(chosen)} controlled joints lead to {robot.tool_frame}, "
                "and it takes 3 to follow a surface. Check robot.tool_frame and robot.joints."
            )
        return tuple(chosen)

    def _needs_heading(self, scenario: Scenario) -> bool:
        holds = any(step.holds_heading for step in scenario.steps)
        if holds and self.size < 6:
            raise ScenarioError(
                f"{scenario.source}: a heading takes 6 joints, and the arm has {self.size}. Set "
                "path.heading to free, and give the waypoints no headings."
            )
        return holds

    def _check_tool(self) -> None:
        if self.tool.type != "ball" and not self.aligns_tool:
            raise ScenarioError(
                f"{self.source}: to hold a {self.tool.type} true takes 5 joints, and the arm has "
                f"{self.size}. Use a ball, or more joints."
            )

    def _reduced_model(self, locked: dict[str, float]) -> Any:
        try:
            full = pin.buildModelFromXML(self._tree.dynamics_only())
        except (ValueError, RuntimeError) as error:
            raise self._tree.error(f"pinocchio refuses it ({error}). Try check_urdf.") from None
        ids = {name.removeprefix(JOINT_PREFIX): i for i, name in enumerate(full.names) if i}
        others = [name for name in ids if name not in self.chain]
        q = np.clip(0.0, full.lowerPositionLimit, full.upperPositionLimit)
        for name, position in locked.items():
            if name not in others:
                raise ScenarioError(
                    f"{self.source}: robot.locked has {name}, which is no uncontrolled joint. "
                    + (suggest(name, others) if others else "The arm has none; remove the key.")
                )
            q[ids[name] - 1] = position
        return pin.buildReducedModel(full, [ids[name] for name in others], q)

    def _shift_joints(self, offsets: Array) -> None:
        """Make the model take positions as they are reported, which is without their offsets."""
        data = self.model.createData()
        pin.forwardKinematics(self.model, data, offsets)
        for joint in np.flatnonzero(offsets).tolist():
            self.model.jointPlacements[joint + 1] = data.liMi[joint + 1]
        self.model.lowerPositionLimit = self.model.lowerPositionLimit - offsets
        self.model.upperPositionLimit = self.model.upperPositionLimit - offsets

    def _torque_limit(self, setting: Any, positional: bool) -> Array:
        limit = self.per_joint(setting, "limits.torque", self.model.effortLimit)
        if positional:
            # Makers of such arms often leave a placeholder, which could not even hold the arm.
            is_placeholder = setting is None and (self.heaviest() > 2 * limit)[limit > 0].any()
            return np.where((limit > 0) & (not is_placeholder), limit, ANY_TORQUE)
        if unlimited := [name for name, value in zip(self.chain, limit, strict=True) if value <= 0]:
            raise self._tree.error(
                f"joint {unlimited[0]} has no <limit effort>. Add one, or set limits.torque."
            )
        return limit

    def _stand_in_for_inertia(self) -> None:
        """Position commands need none, but the planner and the simulated arm take some."""
        for joint in range(1, self.size + 1):
            if not self.model.inertias[joint].mass > 0:
                self.model.inertias[joint] = pin.Inertia.FromSphere(ANY_MASS, ANY_RADIUS)
        if np.linalg.eigvalsh(self.mass_matrix(self.middle))[0] < 1e-8:
            self.rotor_inertia = np.maximum(self.rotor_inertia, ANY_MASS * ANY_RADIUS**2)

    def _check_inertia(self) -> None:
        somewhere = np.clip(self.middle + 0.3 + 0.1 * np.arange(self.size), self.lower, self.upper)
        mass = self.mass_matrix(somewhere)
        for i in reversed(range(self.size)):
            if not np.linalg.eigvalsh(mass[i:, i:])[0] > 1e-10:
                raise self._tree.error(
                    f"joint {self.chain[i]} moves nothing that has inertia. Give link "
                    f"{self._tree.link_named(self.chain[i])} an <inertial>, or set "
                    "robot.rotor_inertia."
                )
