"""Legs between two poses, straight in joint space, that keep the tool's real shape off the part.

Where the direct leg is blocked, the tool draws back along its axis, crosses and comes down. Or the
leg is bent away from the surface, which is all that a ball on a formula's surface needs. On a mesh
the links keep clear too. The work is spread over cycles.
"""

import math
from copy import copy
from itertools import pairwise

import numpy as np

from compliant_control.cspace.chain import Chain
from compliant_control.cspace.tool_gap import ToolGap
from compliant_control.kernels import Array, Matrix, as_vec
from compliant_control.model.arm import Arm
from compliant_control.model.inverse_kinematics import Work, solve
from compliant_control.scenario import Scenario
from compliant_control.task.surface import MESH, Surface, probe
from compliant_control.task.tool import make_tool

SAMPLES = 24
"""Poses along a leg at which the tool's height and speed are taken."""
MOST_BENDS = 4
"""Levels of splitting a leg in two."""
ROOMY = 0.45
"""The share of the clearance that the tool keeps as it crosses."""
LINK_ROOM = 0.005
"""Metres that the links keep from a mesh, or half of what they have at the ends of a leg."""
HEIGHTS = (0.02, 0.04, 0.08, 0.16, 0.32)
"""Metres by which the tool may draw back."""
FINEST = 0.002
"""Metres between the poses of a leg that are tested, at least,"""
WIDEST_TURN = 0.03
"""and rad, at most."""
BATCH = 6
"""Poses that are tested in one cycle."""
FAR = 0.05
"""Metres beyond which a gap to the true shape is not measured, unless the clearance is more."""


class Router:
    """One thread at a time may ask."""

    def __init__(self, scenario: Scenario, arm: Arm, surface: Surface) -> None:
        self.clearance = scenario.control.clearance
        self.roomy = ROOMY * self.clearance
        self._near = self.clearance / 2
        self._arm = arm
        self._surface = surface
        self._tool = make_tool(scenario)
        self.is_plain = arm.in_joint_space or (surface.kind != MESH and arm.tool.type == "ball")
        """Whether φ at the tool's origin says all about its gap."""
        if self.is_plain:
            return
        self._chain = Chain(arm)
        self._gaps = ToolGap(arm.tool, surface).gaps
        self._links = None
        if surface.kind == MESH:  # coal is slow to import.
            from compliant_control.cspace.links import Links, watched
            from compliant_control.cspace.solids import arm_solids

            parts = arm_solids(arm, scenario.robot.urdf)[0]
            self._links = Links([parts[i] for i in watched(arm, parts, 0.0)], surface.facets)
        self.gap(arm.middle)  # This loads the kernel before the loop starts.

    def widened(self, leeway: float) -> "Router":
        """One for a part that may be so many metres nearer than it is described."""
        wider = copy(self)
        wider.clearance += leeway
        wider.roomy += leeway
        wider._near += leeway
        return wider

    def gap(self, q: Array, within: float = FAR) -> float:
        """Metres from the tool to the part. Beyond `within` and the clearance it may be less."""
        if self.is_plain:
            return self._felt_gap(q)
        pose = self._arm.tool_pose(q).homogeneous[None, :3]
        return float(self._gaps(pose[..., 3], pose[..., 2], max(within, self.clearance))[0])

    def leave(self, start: Array) -> Work[list[Array] | None]:
        """`start`, and then a pose that lifts the tool if it is too near the surface."""
        if self._felt_gap(start) >= self._near or (gap := self.gap(start, 0.0)) >= self._near:
            return [start]
        lifted = yield from self._lift(start, self.clearance)
        if self.is_plain:
            return None if lifted is None else [start, lifted]
        helps = lifted is not None and self.gap(lifted, 0.0) > max(gap, 0.0)
        if lifted is not None and helps and (yield from self._is_clear(start, lifted, gap / 2)):
            return [start, lifted]
        return [start]

    def between(self, a: Array, b: Array) -> Work[list[Array] | None]:
        """The waypoints after `a` that lead to `b`. None if no way is found."""
        if self.is_plain:
            return (yield from self._bent(a, b, MOST_BENDS))
        if (yield from self._is_clear(a, b, self.roomy)):
            return [b]
        up = [a]
        down = [b]
        for height in HEIGHTS:
            higher = (yield from self.draw_back(a, height)) or up
            deeper = (yield from self.draw_back(b, height)) or down
            if higher is up and deeper is down:
                break
            for out, back in (([a], deeper), (higher, [b]), (higher, deeper)):
                if (yield from self._is_clear(out[-1], back[-1], self.roomy)):
                    return out[1:] + back[::-1]
            up = higher
            down = deeper
        least = min(self.roomy, self.gap(up[-1], 0.0) / 2, self.gap(down[-1], 0.0) / 2)
        bends = (yield from self._bent(up[-1], down[-1], MOST_BENDS)) or [down[-1]]
        for leg in pairwise([up[-1], *bends]):
            if least <= 0 or not (yield from self._is_clear(*leg, least)):
                return None
        return up[1:] + bends + down[-2::-1]

    def emerge(self, q: Array) -> Work[list[Array]]:
        """q, and then poses that draw the tool back into the open, if it is not there."""
        if not self.is_plain and self.gap(q, 0.0) < self.roomy:
            for height in HEIGHTS:
                poses = yield from self.draw_back(q, height)
                if poses and self.gap(poses[-1], 0.0) >= self.roomy:
                    return poses
        return [q]

    def draw_back(self, q: Array, height: float, splits: int = 3) -> Work[list[Array] | None]:
        """q, and poses that take the tool back along its axis. None if it cannot go there."""
        pose = self._arm.tool_pose(q)
        position = as_vec(pose.translation)
        axis = as_vec(pose.rotation[:, 2])
        back = -axis if self._arm.aligns_tool else probe(self._surface, position)[1]
        end = yield from solve(self._arm, position + height * back, axis, q, 20)
        yield
        if end is None or self.gap(end, 0.0) <= 0:
            return None
        least = min(self.gap(q, 0.0) / 2, self.gap(end, 0.0) / 2, self.roomy)
        if (yield from self._is_clear(q, end, least)):
            return [q, end]
        first = (yield from self.draw_back(q, height / 2, splits - 1)) if splits else None
        second = first and (yield from self.draw_back(first[-1], height / 2, splits - 1))
        return first + second[1:] if first and second else None

    def _is_clear(self, a: Array, b: Array, least: float) -> Work[bool]:
        """A tool that sets off in contact, with `least` under 0, is let go."""
        yield
        frames = self._chain.frames(np.linspace(a, b, BATCH))
        if least > 0 and not self._keeps(frames, least):
            return False
        yield
        links: Array | float = 0.0
        if self._links:
            ends = self._links.distances(frames[[0, -1]], 2 * LINK_ROOM).min(axis=0)
            links = np.where(ends > 0, ends / 2, -np.inf)
        moves = np.linalg.norm(np.diff(frames[:, -1, :3], axis=0), axis=1)
        travel = (BATCH - 1) * np.max(moves[:, 3] + self._arm.tool.radius * moves[:, 2])
        count = max(travel / max(least / 2, FINEST), np.abs(b - a).max() / WIDEST_TURN)
        poses = np.linspace(a, b, math.ceil(count) + 1)
        for first in range(0, len(poses), BATCH):
            yield
            frames = self._chain.frames(poses[first : first + BATCH])
            if least > 0 and not self._keeps(frames, least):
                return False
            yield
            if self._links and (self._links.distances(frames, LINK_ROOM) < links).any():
                return False
        yield
        return True

    def _keeps(self, frames: Matrix, least: float) -> bool:
        return bool(self._gaps(frames[:, -1, :3, 3], frames[:, -1, :3, 2], least).min() >= least)

    def _bent(self, a: Array, b: Array, bends: int) -> Work[list[Array] | None]:
        """The waypoints after `a` that lead to `b`, with the tool clear as φ has it."""
        gaps = []
        between = np.linspace(a, b, SAMPLES)
        for q in between:
            gaps.append(self._felt_gap(q))
            yield
        if min(gaps) >= self.roomy:
            return [b]
        height = 2 * self.clearance - min(gaps) / 2
        via = (yield from self._lift(between[np.argmin(gaps)], height)) if bends else None
        first = None if via is None else (yield from self._bent(a, via, bends - 1))
        if via is None or first is None:
            return None
        second = yield from self._bent(via, b, bends - 1)
        return first + second if second else None

    def _lift(self, q: Array, height: float) -> Work[Array | None]:
        """A pose near q with the tool at a height, and pointing as it did if it can."""
        pose = self._arm.tool_pose(q)
        position = as_vec(pose.translation)
        above = position + (height - self._felt_gap(q)) * probe(self._surface, position)[1]
        lifted = yield from solve(self._arm, above, as_vec(pose.rotation[:, 2]), q)
        return lifted if lifted is not None else (yield from solve(self._arm, above, None, q))

    def _felt_gap(self, q: Array) -> float:
        """As the controller has it: by φ, as if the surface were flat."""
        pose = self._arm.tool_pose(q)
        distance, normal = probe(self._surface, as_vec(pose.translation))
        return distance - self._tool.extent(as_vec(pose.rotation[:, 2]), normal)
