"""The contact of a disc or a cylinder: an elastic foundation of springs, each with its damper.

    fᵢ = wᵢ (k δᵢ + min(c δ̇ᵢ, k δᵢ)) ≥ 0          F = Σ fᵢ nᵢ          M = Σ rᵢ × fᵢ nᵢ

Spring i is at rᵢ from the tool's origin, δᵢ deep in a surface whose normal there is nᵢ. The shares
wᵢ of a face, or of a wall, sum to 1. pad.py and flank.py lay the springs, and `press` loads them
for any small motion of the tool from there.
"""

import math

import numpy as np

from compliant_control.kernels import (
    ZERO,
    Indices,
    Matrix,
    Struct,
    Vec,
    cross,
    dot,
    kernel,
    load,
    norm,
    store,
    tangent,
    unit,
)
from compliant_control.task.tool import RoundTool

LEVER, NORMAL, DEPTH, SHARE, FORCE = 0, 3, 6, 7, 8
"""The columns of a spring: r, n, δ, w and f."""
RINGS = (1, 6, 12, 18)
"""Nodes of equal area on each ring of a face, from its middle outward."""
RIM_NODES = 18
RIM_SHARE = 0.1
"""Further nodes lie on the very rim, and stand for this much of the area."""
STAGGER = (3 - math.sqrt(5)) / 2
"""Of its spacing, by which each ring is turned further, so that few nodes cross an edge at once."""
SLICES = 12
"""Of a cylinder's side. Each may touch two walls."""


class Patch(Struct):
    """The springs and their load. Vectors are in root axes, and from the tool's origin."""

    shape: RoundTool
    nodes: Matrix  # Of the face: x and y in the tool frame, and w.
    nearby: Indices  # Room for the facets that are beside a cylinder.
    springs: Matrix
    count: int = 0  # Of the springs that are laid.
    deepest: float = 0.0  # The largest δ of the face, or 0.
    force: float = 0.0  # |F|
    normal: Vec = ZERO  # Along F. With no load, that of the nearest spring.
    center: Vec = ZERO  # Of pressure. With no load, the nearest spring.
    moment: Vec = ZERO  # M
    spread: float = 0.0  # The mean distance of the load from its centre, along the surface.
    torsion: float = 0.0  # The moment of friction about the normal.


def make_patch(shape: RoundTool, facet_count: int) -> Patch:
    """A patch with no spring laid. A ball never lays any."""
    nodes = face_nodes(shape.radius)
    return Patch(
        shape=shape,
        nodes=nodes,
        nearby=np.zeros(facet_count, np.int64),
        springs=np.zeros((len(nodes) + 2 * SLICES, FORCE + 1)),
    )


def face_nodes(radius: float) -> Matrix:
    """Rows of x, y and w, with the second moment of a true disc: Σ w x² = r² / 4."""
    counts = np.array(RINGS)
    squares = (np.cumsum(counts) - counts / 2) * (counts > 1)
    share = (1 - RIM_SHARE) / counts.sum()
    squares *= (0.5 - RIM_SHARE) / (share * counts @ squares)
    rings = [(count, square, share) for count, square in zip(RINGS, squares, strict=True)]
    rings.append((RIM_NODES, 1.0, RIM_SHARE / RIM_NODES))
    rows = []
    for ring, (count, square, weight) in enumerate(rings):
        angles = 2 * math.pi * (np.arange(count) + ring * STAGGER) / count
        points = radius * math.sqrt(square) * np.exp(1j * angles)
        rows.append(np.column_stack([points.real, points.imag, np.full(count, weight)]))
    return np.vstack(rows)


@kernel
def lay(patch: Patch, lever: Vec, normal: Vec, depth: float, share: float) -> None:
    """Add a spring."""
    spring = patch.springs[patch.count]
    store(spring, LEVER, lever)
    store(spring, NORMAL, normal)
    spring[DEPTH] = depth
    spring[SHARE] = share
    patch.count += 1


@kernel
def face_nearest(patch: Patch) -> None:
    """Take the normal and the centre from the spring that is nearest to touching."""
    depth = -math.inf
    for i in range(patch.count):
        if patch.springs[i, DEPTH] > depth:
            depth = patch.springs[i, DEPTH]
            patch.normal = load(patch.springs[i], NORMAL)
            patch.center = load(patch.springs[i], LEVER)


@kernel
def press(
    patch: Patch,
    stiffness: float,
    damping: float,
    pose: tuple[Vec, Vec, float],
    rate: tuple[Vec, Vec, float],
) -> None:
    """Load the springs. `pose` is the tool's shift and turn since they were laid, and the rise of
    the surface. `rate` is how fast those change.
    """
    force = moment = center = ZERO
    total = 0.0
    for i in range(patch.count):
        spring = patch.springs[i]
        lever = load(spring, LEVER)
        normal = load(spring, NORMAL)
        arm = cross(lever, normal)
        elastic = stiffness * (spring[DEPTH] + pose[2] - dot(normal, pose[0]) - dot(arm, pose[1]))
        size = 0.0
        if elastic > 0:
            viscous = damping * (rate[2] - dot(normal, rate[0]) - dot(arm, rate[1]))
            size = spring[SHARE] * max(0.0, elastic + min(viscous, elastic))
            force += size * normal
            moment += size * arm
            center += size * lever
            total += size
        spring[FORCE] = size
    patch.force = norm(force)
    patch.normal = unit(force, patch.normal)
    patch.moment = moment
    if total > 0:
        patch.center = center / total


@kernel
def measure_spread(patch: Patch) -> None:
    """Set `spread` for the present load."""
    total = weighted = 0.0
    for i in range(patch.count):
        offset = tangent(load(patch.springs[i], LEVER) - patch.center, patch.normal)
        total += patch.springs[i, FORCE]
        weighted += patch.springs[i, FORCE] * norm(offset)
    patch.spread = weighted / total if total > 0 else 0.0


@kernel
def inverse_mass(patch: Patch, mobility: Matrix, axis: Vec) -> float:
    """Of the springs' fastest mode, roughly. `mobility` is J M⁻¹Jᵀ, 6 × 6, at the tool's origin."""
    shifting = tilting = 0.0
    for i in range(3):
        shifting += mobility[i, i]
        # A turn about the axis hardly loads the springs.
        tilting += mobility[3 + i, 3 + i] - 0.95 * axis[i] * dot(load(mobility[3 + i], 3), axis)
    return shifting + (patch.shape.radius**2 + patch.shape.length**2) / 4 * tilting
