"""Whether the tool's real shape fits the part along a stroke, and has room to hover at its ends."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from compliant_control.cspace import walls
from compliant_control.cspace.findings import Finding, Place, Which, finding, mm
from compliant_control.cspace.skin import Convex, Skin, upright
from compliant_control.cspace.tool_gap import rim_gaps, tool_convex
from compliant_control.kernels import Array, Matrix, as_vec, dot
from compliant_control.scenario import Scenario
from compliant_control.scenario.tool import Cylinder, Disc
from compliant_control.task import seats
from compliant_control.task.facets import Facets
from compliant_control.task.hollows import hollowness
from compliant_control.task.path import AXIS, NORMAL, Path
from compliant_control.task.surface import MESH, Surface, probe
from compliant_control.task.tool import make_tool

FITS, HOLLOW, CUTS, UNSEATED = range(4)
"""Where two apply, the later one says more."""
GRAZE = 0.0003
"""Metres by which any side of a tool may reach into the triangles."""
RIDE = 0.001
RIDE_SHARE = 0.15
"""Metres, and a share of its radius: a ball or a cylinder rides over what is no higher."""
FLAT = 0.999
"""The least cosine between a pad's axis and the normal, if it lies flat."""
MIDDLE = np.linalg.norm(seats.NODES, axis=1) < 0.35
"""The rays through the middle of a pad."""
LEAST_ROOM = 1e-4
"""Metres between a hovering tool and the part."""
TOWARD = 0.7
"""The least cosine between the normals there and on the path: the approach follows the first."""
AWAY_FROM_WALL = "Lead the path further from the wall."
DEEPEST = 0.25
"""Metres, beyond which a depth is not measured."""


class Fit:
    """`facets` are the triangles of the surface, and `clearance` is the height of the hover."""

    def __init__(
        self, scenario: Scenario, surface: Surface, facets: Facets, clearance: float
    ) -> None:
        self._tool = tool = scenario.tool_shape
        self._extent = make_tool(scenario).extent
        self._surface = surface
        self._facets = facets
        self._clearance = clearance
        self._whole = whole = tool_convex(tool)
        core = max(tool.radius - RIDE - RIDE_SHARE * tool.radius, tool.radius / 2)
        self._core = Convex(rounding=core)
        """What may neither yield nor graze."""
        if isinstance(tool, Disc):
            face = -tool.give - GRAZE
            self._core = Convex(tool.radius - GRAZE, min(whole.low, face - RIDE), face)
        elif isinstance(tool, Cylinder):
            self._core = Convex(core, whole.low + LEAST_ROOM, whole.high - LEAST_ROOM)
        self._exact = tool.radius > 0 and (surface.kind == MESH or tool.type != "ball")
        self._is_ball_on_mesh = self._exact and tool.type == "ball"

    def misfits(self, path: Path) -> Any:
        """For each row of a lap, FITS or what is wrong. Rows near a tested one take its result."""
        rows = path.rows[1:-1][: round(min(path.lap_length, path.length) / path.step) + 1]
        found = np.full(len(rows), FITS)
        radius = self._tool.radius
        if self._exact:
            apart = min(radius / 3, max(radius / 12, 0.002))
            found = _sampled(rows, apart / path.step, self._cuts)
        if self._tool.type == "disc":
            found = np.maximum(found, _sampled(rows, radius / 4 / path.step, self._under_pad))
        elif self._tool.type == "ball" and radius > 0:
            hollow = _sampled(
                rows, 0.002 / path.step, lambda some: self._hollows(some) * radius >= 1
            )
            found = np.where(hollow, HOLLOW, found)
        return found

    def stumbles(self, path: Path) -> Any:
        """For each row, whether a ball would touch far from the path's normal, or graze a wall."""
        rows = path.rows[1:-1]
        if not self._is_ball_on_mesh:
            return np.full(len(rows), False)
        askew = walls.is_askew(self._facets, rows)
        return askew | walls.grazes(self._facets, rows, self._tool.radius)

    def crowding(self, path: Path, which: Which) -> Iterator[Finding]:
        """A warning, at the first place where a ball runs close beside a step or a wall."""
        rows = path.rows[1:-1]
        if self._is_ball_on_mesh and (near := self._near(walls.is_crowded, rows)).any():
            what = "the ball runs close beside a step or a wall, which disturbs the force"
            place = _place(path, which, int(near.argmax()))
            yield finding("near_wall", place, what, "Keep a few millimetres further from it.")

    def can_hover(self, row: Array) -> bool:
        """Whether the tool can come down to a row of a path from its clearance."""
        origin, normal, axis = (as_vec(row[at : at + 3]) for at in (0, NORMAL, AXIS))
        height, above = probe(self._surface, origin + self._clearance * normal)
        if height - self._extent(axis, above) < self._clearance / 2 or dot(above, normal) < TOWARD:
            return False
        if not self._exact:
            return True
        column = np.tile(row, (12, 1))
        column[:, :3] += np.linspace(0, self._clearance, 13)[1:, None] * row[NORMAL:AXIS]
        top = replace(self._whole, rounding=self._whole.rounding + LEAST_ROOM)
        return not (self._cuts(column).any() or self._touches(top, column[-1:])[0])

    def findings(self, path: Path, which: Which) -> Iterator[Finding]:
        """The worst place at which the tool does not fit, or else an end with no room."""
        rows = path.rows[1:-1]
        misfits = self.misfits(path)
        place = partial(_place, path, which)
        if len(bad := np.flatnonzero(misfits)):
            why = misfits.max()
            bad = bad[misfits[bad] == why]
            bad = bad[:: 1 + len(bad) // 200]
            explain = {HOLLOW: self._hollow, CUTS: self._cut, UNSEATED: self._unseated}[why]
            worst, what, mend = explain(rows[bad])
            yield finding("curvature", place(bad[worst]), what, mend)
            return
        if self._is_ball_on_mesh and (near := self._near(walls.grazes, rows)).any():
            what = f"the ball hits a wall beside the path, or comes within {mm(walls.SIDE_ROOM)}"
            yield finding("curvature", place(int(near.argmax())), what, AWAY_FROM_WALL)
            return
        for i in (0, round(path.length / path.step - 1) % (len(rows) - 1) + 1):
            if not self.can_hover(rows[i]):
                what = f"the part leaves the tool no room to hover {mm(self._clearance)} off it"
                mend = "Lower control.clearance."
                yield finding("curvature", place(i, self._clearance), what, mend)
                return

    def _near(self, test: Callable[[Facets, Matrix, float], Any], rows: Matrix) -> Any:
        return _sampled(rows, 4, lambda some: test(self._facets, some, self._tool.radius))

    def _touches(self, shape: Convex, rows: Matrix) -> Any:
        poses = upright(rows[:, :3], rows[:, AXIS : AXIS + 3])
        return Skin(self._facets, [shape]).distances(poses, 0.0)[:, 0] < 0

    def _cuts(self, rows: Matrix) -> Any:
        return CUTS * self._touches(self._core, rows)

    def _hollows(self, rows: Matrix) -> Array:
        return hollowness(self._surface, rows[:, :3] - self._tool.radius * rows[:, NORMAL:AXIS])

    def _under_pad(self, rows: Matrix) -> Any:
        """A pad on a mesh is seated on the rim of a hollow, and must yield to reach its bottom."""
        assert isinstance(self._tool, Disc)
        sags, seated = self._sags(rows)
        return np.where(seated, HOLLOW * (sags > self._tool.give + GRAZE), UNSEATED)

    def _sags(self, rows: Matrix) -> tuple[Array, Any]:
        """How far a flat pad must yield, and whether there is enough of the part under it."""
        origins, normals, axes = (rows[:, at : at + 3] for at in (0, NORMAL, AXIS))
        flat = np.sum(normals * axes, axis=1) < -FLAT
        sags = -rim_gaps(self._surface, Convex(self._tool.radius), origins, axes) * flat
        if self._surface.kind != MESH:
            return sags, np.full(len(rows), True)
        heights = seats.heights_under(self._facets, origins, normals, self._tool.radius)
        hit = np.isfinite(heights)
        off_centre = np.linalg.norm(hit @ seats.NODES, axis=1) / np.maximum(hit.sum(axis=1), 1)
        seated = (hit.mean(axis=1) >= seats.LEAST_SUPPORT) & (off_centre <= seats.MOST_OFF_CENTRE)
        rise = heights.max(axis=1, initial=-DEEPEST) - heights[:, MIDDLE].max(axis=1)
        return np.minimum(sags, rise), seated | ~flat

    def _hollow(self, rows: Matrix) -> tuple[int, str, str]:
        if isinstance(pad := self._tool, Disc):
            sags = self._sags(rows)[0]
            what = (
                f"the pad's rim is {mm(sags.max())} inside the part when its middle touches the "
                f"hollow, and it gives {mm(pad.give)}"
            )
            return int(sags.argmax()), what, "Use a softer pad, and more tool.give."
        hollows = self._hollows(rows)
        tightest = 1 / hollows.max()
        what = f"the tool's radius of {mm(pad.radius)} does not fit a hollow of {mm(tightest)}"
        return int(hollows.argmax()), what, "Lead the path around it."

    def _cut(self, rows: Matrix) -> tuple[int, str, str]:
        """The depth is the lesser of what frees the tool: drawing it back, or making it thinner."""
        core = self._core
        whole = self._whole
        width = core.radius + core.rounding

        def thinner(by: float) -> Convex:
            share = 1 - by / width
            return replace(core, radius=share * core.radius, rounding=share * core.rounding)

        def longer(by: float) -> Convex:
            return replace(core, low=core.low - DEEPEST, high=core.high - by)

        sideways = _least(lambda by: self._touches(thinner(by), rows), width, len(rows))
        endways = _least(lambda by: self._touches(longer(by), rows), DEEPEST, len(rows))
        sideways += self._tool.radius - width
        endways += whole.high - core.high if core.radius else np.inf
        i = int(np.minimum(sideways, endways).argmax())
        if sideways[i] < endways[i]:
            what = (
                f"the {self._tool.type} hits a wall beside the path: its side is "
                f"{mm(sideways[i])} inside the part"
            )
            return i, what, AWAY_FROM_WALL
        if isinstance(self._tool, Disc):
            what = f"the pad is {mm(endways[i])} inside the part, and gives {mm(self._tool.give)}"
            return i, what, "Use another lean, or lead the path around it."
        what = f"the cylinder's end is {mm(endways[i])} inside the part"
        return i, what, "Raise the path, or use a smaller tool.length."

    def _unseated(self, _rows: Matrix) -> tuple[int, str, str]:
        return 0, "too little of the part is under the pad", "Keep the pad's middle on the part."


def _place(path: Path, which: Which, row: int, height: float = 0.0) -> Place:
    origin, normal, axis = path.rows[1 + row, :9].reshape(3, 3)
    return which.place(row * path.step, origin + height * normal, axis, normal, height)


def _sampled(rows: Matrix, apart: float, test: Callable[[Matrix], Any]) -> Any:
    """Test rows that are so many apart, and the last. Each row takes the worse of two beside it."""
    every = max(int(apart), 1)
    indices = np.arange(len(rows))
    found = test(rows[np.minimum(np.arange(0, len(rows) + every - 1, every), len(rows) - 1)])
    return np.maximum(found[indices // every], found[-(-indices // every)])


def _least(touches: Callable[[float], Any], most: float, count: int) -> Array:
    """For each row, the least change that frees the tool, to a few per cent. Else infinity."""
    found = np.full(count, np.inf)
    for change in np.geomspace(LEAST_ROOM, 0.999 * most, 200).tolist():
        found = np.where(touches(change), found, np.minimum(found, change))
        if np.isfinite(found).all():
            break
    return found
