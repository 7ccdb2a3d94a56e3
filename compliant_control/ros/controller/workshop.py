"""All that is slow about a job or a path, in the process of `planner_node`.

It builds each exactly as a replay does, from what the recording gets. It keeps no state but caches.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from rclpy.serialization import deserialize_message

from compliant_control.applications.surface.setup import Planners, Setup
from compliant_control.applications.surface.streamed import COLUMNS, scenario_through
from compliant_control.applications.surface.touch_off import FitRequest, Located, locate
from compliant_control.control.planning import Plan, PlanRequest
from compliant_control.cspace.check import Verdict
from compliant_control.errors import Refused
from compliant_control.kernels import Array, Matrix
from compliant_control.messages.cdr import Cursor
from compliant_control.model.arm import Arm
from compliant_control.model.inverse_kinematics import finish
from compliant_control.recent import Recent
from compliant_control.ros.controller.frames import PART, frame_in_root, pose_of
from compliant_control.ros.controller.markers import drawings
from compliant_control.ros.controller.preflight import Checker
from compliant_control.scenario import Scenario
from compliant_control.scenario.order import Order, order_in_text
from compliant_control.scenario.packed import PackedText, packed
from compliant_control.scenario.plain import plain_data
from compliant_control.scenario.task import PartSettings
from compliant_control.task.frame import PartFrame, arm_of
from compliant_control.task.laying import make_path
from compliant_control.task.order_text import order_text
from compliant_control.task.path import Path


class Situation(NamedTuple):
    """How the controller stands when a message is taken up."""

    scenario: Scenario
    """What it runs, after all requests."""
    laid: Scenario
    """That of its `Setup`."""
    described: PartSettings
    """The part's pose before any touch-off."""
    positions: Array | None


class BuiltPath(NamedTuple):
    """All that the node needs of a new path, in few objects."""

    rows: Matrix
    """The value of its request."""
    settings: dict[str, Any]
    """The arguments of `Scenario.through`."""
    path: Path
    verdict: Verdict


class BuiltJob(NamedTuple):
    """Likewise, of a new job."""

    text: PackedText
    setup: Setup
    obstacles: dict[str, Any]
    """The value of the request that adds or removes its own."""
    has_part: bool
    verdict: Verdict
    warnings: list[str]


class Workshop:
    """Each method raises the reason for a refusal. `data` is a serialized message."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self.check = Checker().verdict
        self._setups: Recent[tuple[Setup, Planners]] = Recent(3)

    def path(self, data: bytes, now: Situation) -> BuiltPath:
        """A nav_msgs/Path, in place of the job."""
        scenario = now.scenario
        arm = arm_of(scenario)
        try:
            poses = _poses(Cursor(data), cache(partial(self._frame, scenario, arm)))
        except ValueError as error:
            raise Refused(f"It is no nav_msgs/Path: {error}.") from None
        width = {"axis": 6, "full": 9}.get(scenario.control.path_orientations or "", 3)
        rows = poses[:, :width].copy()
        if np.isnan(rows[:, 3:]).any():
            raise Refused("A pose has no orientation. Give each one, or set them to be ignored.")
        through = packed(scenario_through(scenario, rows))
        arm.for_job(through)
        path = make_path(through, self.lay(now.laid).surface)
        settings = {name: getattr(through.path, name) for name in COLUMNS[: width // 3]}
        verdict = self.check(scenario.through(**settings), now.positions)
        return BuiltPath(rows, settings, path, verdict)

    def job(self, data: bytes, now: Situation) -> BuiltJob:
        """A std_msgs/String with an order."""
        order = order_in_text(Cursor(data).string())
        return self._build(order, now)

    def part(self, data: bytes, now: Situation) -> BuiltJob:
        """A geometry_msgs/PoseStamped: the same job, with its part there."""
        message = deserialize_message(data, PoseStamped)
        pose = pose_of(message.pose.position, message.pose.orientation)
        frame = self._frame(now.scenario, arm_of(now.scenario), message.header.frame_id)
        return self._build(Order(sections={"part": PartFrame.at(frame * pose).settings}), now)

    def route(self, laid: Scenario, request: PlanRequest) -> Plan:
        """The answer to a cell's question."""
        planners = self._planned(laid)[1]
        if request.obstacles:
            return planners.among_obstacles.plan(request)
        return finish(planners.directly(request.start, Path(**request.path)))

    def locate(self, laid: Scenario, request: FitRequest) -> Located:
        """The answer to a touch-off's question."""
        return locate(request, self.lay(laid), arm_of(laid), self.lay)

    def draw(self, laid: Scenario) -> dict[str, bytes]:
        """The markers of a job."""
        return drawings(self.lay(laid), arm_of(laid).root_frame)

    def warm_up(self, laid: Scenario) -> None:
        """Do beforehand what the first question would wait for."""
        _ = self._planned(laid)[1].among_obstacles

    def lay(self, scenario: Scenario) -> Setup:
        """As `Setup.of`."""
        return self._planned(scenario)[0]

    def _planned(self, scenario: Scenario) -> tuple[Setup, Planners]:
        def plan() -> tuple[Setup, Planners]:
            setup = Setup.of(scenario, arm_of(scenario))
            return setup, Planners(setup, arm_of(scenario))

        return self._setups.get(scenario, plan)

    def _frame(self, scenario: Scenario, arm: Arm, name: str) -> Any:
        if name == PART and PART not in arm.fixed_frames:
            return PartFrame.of(scenario).pose
        return frame_in_root(self._node, arm, name)

    def _build(self, order: Order, now: Situation) -> BuiltJob:
        warnings = order.differences(now.scenario)
        scenario = order.applied(now.scenario)
        has_part = "part" in order.sections
        if has_part and (frame := scenario.part.frame):
            pose = frame_in_root(self._node, arm_of(now.scenario), frame)
            scenario = replace(scenario, part=PartFrame(scenario.part).moved(pose).settings)
        elif not has_part and any(step.probes for step in scenario.steps):
            scenario = replace(scenario, part=now.described)
        text = order_text(Order.of(scenario))
        recorded = order_in_text(text, files=False)
        setup = self.lay(packed(recorded.applied(replace(now.scenario, obstacles=None))))
        verdict = self.check(setup.scenario, now.positions)
        obstacles = plain_data(order.obstacles)
        return BuiltJob(PackedText(text), setup, obstacles, has_part, verdict, warnings)


def _poses(cursor: Cursor, frame_of: Callable[[str], Any]) -> Matrix:
    """Of a nav_msgs/Path, in the root frame: each position, +z and +x. NaN if it has none."""
    from scipy.spatial.transform import Rotation

    usual = _frame_id(cursor)
    names = []
    numbers = []
    for _ in range(cursor.length()):
        names.append(_frame_id(cursor) or usual)
        numbers.append(cursor.array(7))
    given = np.reshape(numbers, (-1, 7))
    poses = np.hstack([given[:, :3], np.full((len(given), 6), np.nan)])
    turned = np.isfinite(given[:, 3:]).all(axis=1) & (np.abs(given[:, 3:]).max(axis=1) > 1e-6)
    if turned.any():
        axes = Rotation.from_quat(given[turned, 3:]).as_matrix()
        poses[turned, 3:] = np.hstack([axes[:, :, 2], axes[:, :, 0]])
    for name in dict.fromkeys([usual, *names] if usual else names):
        frame = frame_of(name)
        own = np.array(names, str) == name
        if not frame.isIdentity():
            poses[own] = (poses[own].reshape(-1, 3) @ frame.rotation.T).reshape(-1, 9)
            poses[own, :3] += frame.translation
    return poses


def _frame_id(cursor: Cursor) -> str:
    cursor.skip(8, 4)  # The stamp.
    return cursor.string()
