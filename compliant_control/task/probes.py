"""Where a touch-off probes the part: at the points given, or at those that fix its pose best.

Candidates lie on faces that the tool would still meet if the part were off by the step's range.
They are taken one by one, each the one that adds most to the determinant of the fit's information
(a greedy D-optimal design).
"""

from dataclasses import replace
from typing import Any

import numpy as np

from compliant_control.kernels import Matrix, as_vec
from compliant_control.recent import Recent
from compliant_control.scenario import Scenario, paths, task
from compliant_control.scenario.plant import PlantSettings
from compliant_control.task.coverage.region import Region, axes_about
from compliant_control.task.coverage.triangles import far_start
from compliant_control.task.dropping import drop
from compliant_control.task.facets import BACK, Facets
from compliant_control.task.frame import PartFrame
from compliant_control.task.locating import WEAKEST, fixed_directions, sensitivities
from compliant_control.task.mesh import Workpiece, workpiece
from compliant_control.task.mesh_repair import even_samples
from compliant_control.task.orientation import DOWN, is_leaning, normalized
from compliant_control.task.probe_reach import Reach
from compliant_control.task.strokes import drafts_in
from compliant_control.task.surface import probe, shape

RAMP = 1.5
"""Seconds over which a probe's force falls to half, which shows how far the contact gives."""
SPARE = 3
"""Points beyond those that the fit needs, so that there is a residual."""
CANDIDATES = 3000
LEAST_SPREAD = 0.03
"""Metres from the middle of the job, out to which a formula's surface is taken to exist."""
UNDERNEATH = (0.003, 0.008, 0.015)
"""Metres under a point, where there must be material, or else the back of a wall."""
APART = 0.15
"""The least distance between two points, over the size of the place that is probed."""
CONDITIONS = (12.0, 15.0, 18.0, 22.0)
"""Bounds on the Jacobian's condition number. A looser one is used only if it fixes more."""

_chosen: Recent[Matrix] = Recent(8)


def probes_of(scenario: Scenario, step: int) -> list[paths.Spot]:
    """A touch-off's strokes, in the part's frame. Raises ValueError if it has no place."""
    site = _Site(scenario, step)
    settings = site.settings
    if settings.points:
        points = site.frame.points(settings.points)
    else:
        key = replace(scenario, plant=PlantSettings()), step, site.mesh and site.mesh.fingerprint
        points = _chosen.get(key, site.choose)
    shared: dict[str, Any] = paths.shared_settings(settings) | {"laps": 1.0, "duration": RAMP}
    in_part = settings.points or map(tuple, site.frame.points_in_part(points).tolist())
    spots = [paths.Spot(**shared, point=point) for point in in_part]
    if scenario.tool_shape.type != "ball" or is_leaning(settings):
        return spots
    axes = site.axes(site.projected(points)[1]) @ site.frame.rotation
    return [
        replace(spot, axis=tuple(axis)) for spot, axis in zip(spots, axes.tolist(), strict=True)
    ]


def moved_to(scenario: Scenario, part: task.PartSettings) -> Scenario:
    """With its part in another place, and its touch-offs still at the same points of it."""
    steps = list(scenario.steps)
    for index, step in enumerate(steps):
        if isinstance(step.path, paths.TouchOff):
            points = tuple(spot.point for spot in probes_of(scenario, index))
            steps[index] = replace(step, path=replace(step.path, points=points))
    return replace(scenario, part=part, job=scenario.job and tuple(steps), path=steps[0].path)


def _most_telling(rows: Matrix, points: Matrix, count: int, reach: Reach) -> list[int]:
    """The indices of up to `count` candidates. The points are given over the place's size."""
    information = WEAKEST**2 * np.eye(6)
    left = np.full(len(points), reach.home is not None)
    chosen: list[int] = []
    while left.any() and len(chosen) < count:
        gains = np.sum(rows * np.linalg.solve(information, rows.T).T, axis=1)
        best = int(np.where(left, gains.round(9), -1.0).argmax())
        left &= np.linalg.norm(points - points[best], axis=1) > APART
        if reach.has(best):
            chosen.append(best)
            information += np.outer(rows[best], rows[best])
    return chosen


class _Site:
    """Points and normals are in the root frame."""

    def __init__(self, scenario: Scenario, step: int) -> None:
        settings = scenario.steps[step].path
        assert isinstance(settings, paths.TouchOff)
        self.settings = settings
        self.frame = frame = PartFrame.of(scenario)
        self._scenario = scenario
        self._tool = scenario.tool_shape
        self._surface = surface = frame.surface(scenario.surface)
        self._facing = frame.facing(surface)
        self._cutter_axis = frame.directions(settings.axis or DOWN)
        is_mesh = isinstance(surface, task.Mesh)
        self.mesh: Workpiece | None = workpiece(surface, far_start(surface)) if is_mesh else None

    def projected(self, points: Matrix) -> tuple[Matrix, Matrix]:
        """The surface's nearest points, and its normals."""
        if self.mesh:
            found, normals, _ = drop(self.mesh.facets, points)
            return found, normals
        surface = shape(self._surface)
        gaps, normals = map(
            np.array, zip(*(probe(surface, as_vec(p)) for p in points), strict=True)
        )
        return points - gaps[:, None] * normals, normals

    def axes(self, normals: Matrix) -> Matrix:
        """The tool's +z. A ball leans only halfway, so that the wrist stays over the part."""
        if self._tool.type == "cylinder" or self.settings.axis:
            return np.tile(self._cutter_axis, (len(normals), 1))
        leans = (self._tool.type == "ball") & (normals @ self._facing > -0.5)
        return -normalized(normals + leans[:, None] * self._facing)

    def choose(self) -> Matrix:
        """The points, the most telling first."""
        points, normals = self._candidates()
        if not len(points):
            raise ValueError(
                "the touch-off finds no face that the tool would surely meet. Lower path.range, "
                "check path.region, or give path.points."
            )
        rows, size = sensitivities(points, normals)
        facets = self.mesh.facets if self.mesh else None
        places = facets, points, normals, self.axes(normals)
        fixable = fixed_directions(rows)
        count = self.settings.count or fixable + SPARE
        chosen: list[int] = []
        for condition in CONDITIONS:
            reach = Reach(self._scenario, self.settings.range, condition, *places)
            found = _most_telling(rows, points / size, count, reach)
            if fixed_directions(rows[found]) > fixed_directions(rows[chosen]):
                chosen = found
            if fixed_directions(rows[chosen]) >= min(count, fixable):
                break
        if not chosen:
            raise ValueError(
                "the arm reaches no point with ease. Move the part, or give path.points."
            )
        return points[chosen]

    def _candidates(self) -> tuple[Matrix, Matrix]:
        given = self.settings.region
        region = Region.of(np.array(given), self.frame, self._facing) if given else None
        if self.mesh:
            count = CANDIDATES * (10 if region else 1)
            points, normals, _ = even_samples(self.mesh.vertices, self.mesh.faces, count)
        else:
            points, normals = self.projected(self._around(region))
        kept = region.holds(points) if region else np.ones(len(points), bool)
        if self._tool.type == "cylinder":
            kept &= np.abs(normals @ self._cutter_axis) < 0.3
        elif self.mesh:
            upward = normals @ self._facing
            nearside = np.sum(normals * normalized(points), axis=1) < 0.3
            kept &= (upward > 0.5) | ((upward > -0.1) & nearside & (self._tool.type == "ball"))
        points = points[kept][:CANDIDATES]
        normals = normals[kept][:CANDIDATES]
        if self.mesh and len(points):
            sure = self._is_sure(self.mesh.facets, points, normals)
            return points[sure], normals[sure]
        return points, normals

    def _around(self, region: Region | None) -> Matrix:
        """A formula does not say where the part ends, but the region or the other steps do."""
        if region:
            corners = region.corners
            weights = np.random.default_rng(0).dirichlet(np.full(len(corners), 0.3), 300)
            return np.array(weights @ corners)
        steps = [index for index, step in enumerate(self._scenario.steps) if not step.probes]
        curves = [draft.curve for step in steps for draft in drafts_in(self._scenario, step)]
        if not curves:
            raise ValueError(
                f"a {self._surface.type} does not say where the part ends, and no other step "
                "does. Give the touch-off path.points or path.region."
            )
        each = max(200 // len(curves), 2)
        line = np.vstack([curve.points(np.linspace(0, curve.length, each)) for curve in curves])
        middle = line.mean(axis=0)
        x, y, _ = axes_about(self.projected(line[[len(line) // 2]])[1][0])
        turns = np.linspace(0, 2 * np.pi, 12, endpoint=False)[:, None]
        ring = middle + LEAST_SPREAD * (np.cos(turns) * x + np.sin(turns) * y)
        return np.vstack([line, (line + middle) / 2, ring])

    def _is_sure(self, facets: Facets, points: Matrix, normals: Matrix) -> Any:
        """Whether the face goes on around each point, and the way to it is open."""
        tool = self._tool
        axes = self.axes(normals)
        cutter = tool.type == "cylinder"
        margin = self.settings.range + tool.radius * (tool.type == "disc")
        toward = axes if cutter else np.eye(3)[np.abs(normals).argmin(axis=1)]
        x = normalized(np.cross(normals, toward))
        y = np.cross(normals, x)
        sure = np.ones(len(points), bool)
        for turn in np.linspace(0, 2 * np.pi, 2 if cutter else 8, endpoint=False):
            beside = points + margin * (np.cos(turn) * x + np.sin(turn) * y)
            found, there, past_rim = drop(facets, beside)
            off = found - beside
            rise = np.sum(off * there, axis=1)
            overhang = np.linalg.norm(off - rise[:, None] * there, axis=1)
            sure &= (np.abs(rise) < 0.3 * margin) & (overhang < 0.05 * margin)
            sure &= (np.sum(there * normals, axis=1) > 0.8) & ~past_rim.any(axis=1)
        for depth in UNDERNEATH:  # Where two shells overlap, the surface is not told reliably.
            under = points - depth * normals
            found, there, _ = drop(facets, under)
            inside = np.sum((under - found) * there, axis=1) < 0
            sure &= inside | (np.sum(there * normals, axis=1) < BACK)
        resting = points + tool.standoff * normals
        sure &= np.linalg.norm(drop(facets, resting)[0] - resting, axis=1) >= 0.98 * tool.standoff
        height = tool.standoff + self._scenario.control.clearance + self.settings.range
        for back in (0.0, height, 2 * height):
            above = points + height * normals - back * axes
            sure &= np.linalg.norm(drop(facets, above)[0] - above, axis=1) > 0.8 * height
        return sure
