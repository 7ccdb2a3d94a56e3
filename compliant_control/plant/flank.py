"""Where the springs of a cylinder's side meet the true surface.

The stretch of the cylinder that has a wall beside it is cut into slices, which share the stiffness
equally. So a thin plate is as stiff as a tall wall. On a mesh each slice is a circle among the
lines in which its plane cuts the facets. It touches the nearest, and a second in an inner corner.
"""

import math

from compliant_control.kernels import (
    ZERO,
    Matrix,
    Vec,
    clip,
    cross,
    dot,
    kernel,
    load,
    norm,
    tangent,
    unit,
)
from compliant_control.plant.pad import END_FACING
from compliant_control.plant.patch import SLICES, Patch, lay
from compliant_control.plant.relief import Relief, raised, reach_of
from compliant_control.task.facets import NORMAL, TIE, Facets
from compliant_control.task.surface import Surface, probe

MARGIN = 0.001
"""Metres from the side within which a wall gets springs."""
PROUD = 1e-5
"""Metres by which a second wall stands out of the first one's plane, at least."""
CORNER = 1 - math.cos(math.radians(30))
"""Two walls at this angle have a spring each. At less they merge into one."""


@kernel
def lay_side(
    patch: Patch, surface: Surface, relief: Relief, time: float, position: Vec, axis: Vec
) -> float:
    """On a surface that a formula describes. Returns how deep the end may be: 0 if it is clear."""
    length = patch.shape.length
    if dot(probe(surface, position + length / 2 * axis)[1], axis) < -END_FACING:
        return math.inf
    for i in range(SLICES):
        middle = ((i + 0.5) / SLICES - 0.5) * length * axis
        outward = unit(tangent(probe(surface, position + middle)[1], axis), ZERO)
        lever = middle - patch.shape.radius * outward
        distance, normal = probe(surface, position + lever)
        distance, normal = raised(relief, time, position + lever, distance, normal)
        lay(patch, lever, normal, -distance, 1 / SLICES)
    return 0.0


@kernel
def lay_side_on_mesh(
    patch: Patch, facets: Facets, relief: Relief, time: float, position: Vec, axis: Vec
) -> float:
    """Returns how deep the end may be, without mistaking the top of a wall for its floor."""
    radius = patch.shape.radius
    half = patch.shape.length / 2
    reach = radius + MARGIN + reach_of(relief)
    count, low, high = _gather(patch, facets, position, axis, reach)
    for i in range(SLICES):
        middle = (low + (i + 0.5) / SLICES * (high - low)) * axis
        first = ZERO
        level = -math.inf
        for wall in range(2):
            gap, outward, facet = _nearest(
                patch, facets, count, position + middle, axis, first, level
            )
            if gap == math.inf or (wall == 1 and gap < 0):
                break
            lean = dot(load(facets.rows[facet], NORMAL), axis)
            upright = math.sqrt(1 - lean * lean)
            lever = middle - radius * outward
            normal = upright * outward + lean * axis
            distance = (gap - radius) * upright
            distance, normal = raised(relief, time, position + lever, distance, normal)
            top = _stretch(facets.rows, facet, position, axis, reach)[0]
            if -distance > half - top:  # The shorter way out is along the axis: it stands on top.
                break
            share = min((1 - dot(first, outward)) / CORNER, 1.0) / SLICES
            lay(patch, lever, normal, -distance, share)
            first = outward
            level = PROUD - gap
    return (half - low) / 2 if patch.count else math.inf


@kernel
def _gather(
    patch: Patch, facets: Facets, position: Vec, axis: Vec, reach: float
) -> tuple[int, float, float]:
    """List the walls within `reach` of the axis. Returns their count, and their stretch of it."""
    half = patch.shape.length / 2
    leaves = len(facets.boxes) // 2
    each = len(facets.rows) // leaves
    count = 0
    low = half
    high = -half
    box = 1
    while box:
        if _overlaps(facets.boxes, box, position, axis, half, reach):
            if box < leaves:
                box *= 2
                continue
            for i in range((box - leaves) * each, (box - leaves + 1) * each):
                begin, end = _stretch(facets.rows, i, position, axis, reach)
                if max(begin, -half) < min(end, half):
                    patch.nearby[count] = i
                    count += 1
                    low = min(low, max(begin, -half))
                    high = max(high, min(end, half))
        while box % 2 == 1:
            box //= 2
        box += int(box > 0)
    return count, low, high


@kernel
def _overlaps(boxes: Matrix, i: int, position: Vec, axis: Vec, half: float, reach: float) -> bool:
    for k in range(3):
        size = half * abs(axis[k]) + reach * math.sqrt(max(1 - axis[k] * axis[k], 0.0))
        if boxes[i, k] > position[k] + size or boxes[i, 3 + k] < position[k] - size:
            return False
    return True


@kernel
def _stretch(rows: Matrix, i: int, position: Vec, axis: Vec, reach: float) -> tuple[float, float]:
    """From where to where along the axis a facet is beside it. Nowhere, unless it is a wall."""
    low = front = math.inf
    high = rear = -math.inf
    normal = load(rows[i], NORMAL)
    if abs(dot(normal, axis)) > END_FACING or norm(normal) < 0.5:
        return low, high
    outward = unit(tangent(normal, axis), ZERO)
    along = cross(axis, outward)
    for k in range(3):
        start = load(rows[i], 3 * k) - position
        edge = load(rows[i], 3 * ((k + 1) % 3)) - position - start
        step = dot(edge, along) if abs(dot(edge, along)) > 1e-12 else 1e-12
        one = (-reach - dot(start, along)) / step
        other = (reach - dot(start, along)) / step
        if max(one, other) >= 0 and min(one, other) <= 1:
            for t in (one, other):
                point = start + clip(t, 0.0, 1.0) * edge
                low = min(low, dot(point, axis))
                high = max(high, dot(point, axis))
                front = min(front, dot(point, outward))
                rear = max(rear, dot(point, outward))
    return (low, high) if front < reach and rear > -reach else (math.inf, -math.inf)


@kernel
def _nearest(
    patch: Patch, facets: Facets, count: int, middle: Vec, axis: Vec, side: Vec, level: float
) -> tuple[float, Vec, int]:
    """The nearest wall in a slice, of those whose point lies beyond `level` along `side`.

    Returns its signed distance from `middle`, the way out of it within the slice, and its facet.
    """
    best = gap = math.inf
    outward = ZERO
    facet = 0
    for j in range(count):
        i = patch.nearby[j]
        cuts, point = _nearest_in_slice(facets.rows, i, middle, axis)
        if cuts and dot(point, side) > level:
            facing = unit(tangent(load(facets.rows[i], NORMAL), axis), ZERO)
            height = -dot(point, facing)
            score = dot(point, point) - TIE * height * height
            if score < best:
                best = score
                gap = math.copysign(norm(point), height)
                outward = -point / gap if abs(gap) > 1e-9 else facing
                facet = i
    return gap, outward, facet


@kernel
def _nearest_in_slice(rows: Matrix, i: int, middle: Vec, axis: Vec) -> tuple[bool, Vec]:
    """Whether the slice's plane cuts a facet, and from `middle` to the nearest point of the cut."""
    one = other = ZERO
    cuts = False
    for k in range(3):
        start = load(rows[i], 3 * k) - middle
        end = load(rows[i], 3 * ((k + 1) % 3)) - middle
        if (dot(start, axis) > 0) != (dot(end, axis) > 0):
            other = one
            one = start + dot(start, axis) / dot(start - end, axis) * (end - start)
            cuts = True
    line = other - one
    return cuts, one + clip(-dot(one, line) / max(dot(line, line), 1e-30), 0.0, 1.0) * line
