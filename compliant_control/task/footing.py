"""Finds where a job's strokes lie on a mesh, which is where its smooth field is finest."""

from collections.abc import Callable
from functools import partial

import numpy as np

from compliant_control.kernels import Array, Matrix, as_vec
from compliant_control.scenario import Scenario, paths, task
from compliant_control.scenario.tool import Cylinder, Disc
from compliant_control.task.curves import marked
from compliant_control.task.dropping import drop
from compliant_control.task.facets import Facets, make_facets
from compliant_control.task.field_fit import Footing
from compliant_control.task.frame import PartFrame
from compliant_control.task.mesh import Workpiece
from compliant_control.task.mesh_repair import area_vectors
from compliant_control.task.orientation import cutter_axis, is_leaning, normalized
from compliant_control.task.seats import seat
from compliant_control.task.sides import on_working_side
from compliant_control.task.strokes import Draft, drafts_of

FARTHEST = 0.25
"""Metres from the mesh, beyond which a path is surely misplaced."""
PATH_STEP = 0.001
"""Metres between the path's points that the field is fitted around: finer than its grid."""
MOST_POINTS = 100_000
OVERHANG = 0.25
"""The part of the ball's radius by which the path may run past an open edge."""
LEAST_OVERHANG = 1e-4
"""Metres by which it may do so with any tool, for the sake of cracks between patches."""
SEATS_PER_RADIUS = 6
"""Places at which a pad is seated, along as much path as its radius."""
RIM_SHARE = 0.35
"""Of its radius: how far around its contact a pad on its rim feels the part."""
WALL = 0.7
"""The largest part of a wall's normal along the axis of a cutter."""

Seats = tuple[Matrix, Matrix, Matrix]


def footing_of(scenario: Scenario, mesh: Workpiece) -> Footing:
    """Raises ScenarioError unless the mesh is under all of the job."""
    drafts = [on_working_side(scenario, mesh.facets, draft) for draft in drafts_of(scenario)]
    tool = scenario.tool_shape
    total = sum(draft.curve.length for draft in drafts)
    step = max(PATH_STEP, total / MOST_POINTS)
    with mesh.named():
        if isinstance(tool, Disc):
            return _under_pad(scenario, mesh, drafts, tool)
        points = np.vstack([draft.curve.points(_distances(draft, step, 100)) for draft in drafts])
        planned = all(isinstance(draft.settings, paths.Planned) for draft in drafts)
        if isinstance(tool, Cylinder):
            axis = as_vec(cutter_axis(PartFrame.of(scenario), drafts[0]))
            walls = _walls(mesh, np.array(axis))
            found, normals = _lay(walls, points, np.inf if planned else tool.length)
            # Where the cutter hovers, a floor under it must not bend the field either.
            found = np.vstack([found, found + scenario.control.clearance * normals])
            return Footing(found, np.tile(normals, (2, 1)), tool.radius, walls=walls, axis=axis)
        overhang = np.inf if planned else max(OVERHANG * tool.radius, LEAST_OVERHANG)
        return Footing(*_lay(mesh.facets, points, overhang), tool.radius)


def _distances(draft: Draft, step: float, least: int) -> Array:
    return np.linspace(0, draft.curve.length, max(int(draft.curve.length / step), least))


def _under_pad(scenario: Scenario, mesh: Workpiece, drafts: list[Draft], pad: Disc) -> Footing:
    from scipy.ndimage import uniform_filter1d

    up = PartFrame.of(scenario).directions(getattr(scenario.surface, "facing", None) or task.UP)
    seats: list[Seats] = []
    for draft in drafts:
        radius = pad.radius * (RIM_SHARE if is_leaning(draft.settings) else 1.0)
        distances = _distances(draft, radius / SEATS_PER_RADIUS, 3)
        points = draft.curve.points(distances)
        if "sides" in draft.curve.marks:
            sides = marked(draft.curve, "sides", distances)
        else:  # Over a hole the nearest triangles are its walls, so those around it decide.
            found, normals = _lay(mesh.facets, points, np.inf)
            around = uniform_filter1d(normals, 4 * SEATS_PER_RADIUS, axis=0, mode="nearest")
            sides = normalized(around + _side_within(mesh.facets, points, around, up, radius))
            points = points - np.sum((points - found) * sides, axis=1, keepdims=True) * sides
        seating = partial(seat, mesh.facets, radius=radius, give=pad.give)
        if isinstance(draft.settings, paths.Planned):
            seats += _where_seated(seating, points, normalized(sides))
        else:
            seats.append(seating(points, normalized(sides)))
    if not seats:
        raise ValueError("has no place on the strokes that is wide enough. Use a smaller pad.")
    points, normals, bends = (np.concatenate(parts) for parts in zip(*seats, strict=True))
    return Footing(points, normals, pad.radius, bends=bends)


def _where_seated(seating: Callable[..., Seats], points: Matrix, sides: Matrix) -> list[Seats]:
    """A planned stroke is later cut where the pad has no seat, so those points are passed over."""
    try:
        return [seating(points, sides)]
    except ValueError:
        if len(points) == 1:
            return []
    halves = zip(np.array_split(points, 2), np.array_split(sides, 2), strict=True)
    return [seats for half in halves for seats in _where_seated(seating, *half)]


def _side_within(
    facets: Facets, points: Matrix, around: Matrix, up: Array, radius: float
) -> Matrix:
    """The usual normal of the triangles nearest to a ring of points above the pad's rim."""
    upward = 0.9 * normalized(up[None]) * (around @ up > -0.3)[:, None]
    above = normalized(normalized(around) + upward)
    across = np.cross(above, np.eye(3)[np.abs(above).argmin(axis=1)])
    ways = [normalized(across), normalized(np.cross(above, across))]
    ring = [points + radius * (above / 2 + sign * way) for way in ways for sign in (-0.7, 0.7)]
    return 3 * np.median([drop(facets, probes)[1] for probes in ring], axis=0)


def _walls(mesh: Workpiece, axis: Array) -> Facets:
    """The triangles that a cutter along the axis can touch with its side."""
    normals = normalized(area_vectors(mesh.vertices[mesh.faces]))
    upright = np.abs(normals @ axis) < WALL
    if not upright.any():
        raise ValueError(
            "has no wall along the cylinder's axis, for its side to cut. Give the solid part, or "
            "another path.axis."
        )
    return make_facets(mesh.vertices, mesh.faces[upright])


def _lay(facets: Facets, points: Matrix, most_overhang: float) -> tuple[Matrix, Matrix]:
    """The nearest points and their normals, if the mesh is under all of the path."""
    found, normals, past_rim = drop(facets, points)
    gaps, overhangs = (np.linalg.norm(v, axis=1) for v in (points - found, past_rim))
    if gaps.max() > FARTHEST:
        low, high = facets.boxes[1].reshape(2, 3).round(3).tolist()
        raise ValueError(
            f"spans {low} to {high}, {gaps.max():.3g} m from the path at "
            f"{points[gaps.argmax()].round(3).tolist()}. Check its position and scale, and "
            "that the path is in metres in the root frame, or in that of part."
        )
    if overhangs.max() > most_overhang:
        raise ValueError(
            f"has a hole or ends under the path, at "
            f"{points[overhangs.argmax()].round(3).tolist()}. Close the hole or move the path."
        )
    return found, normals
