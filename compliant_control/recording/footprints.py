"""Which samples of a surface a tool bears on in each of some poses, and how hard."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree

from compliant_control.kernels import Array, Indices, Matrix
from compliant_control.recording.places import Places

FACING = 0.2
"""The least cosine between a sample's normal and the tool's: a part's back is not worked."""
SINKING_STEPS = 30
"""Of Newton's method, at most, for how deep a pad sinks."""


class Footprints(NamedTuple):
    """Each array has a value for each pair of a pose and a sample."""

    poses: Indices
    samples: Indices
    pressures: Array
    """In Pa under a disc. Under another tool, only their ratios hold."""
    radii: Array
    """Metres from the tool's middle."""


class Ground:
    """Some `Places`, ready to be searched."""

    def __init__(self, places: Places) -> None:
        self._places = places
        self._tree = cKDTree(places.points)

    def under_point(self, contacts: Matrix, normals: Matrix, forces: Array) -> Footprints:
        """The force is spread to twice the reach, so that strokes side by side add up evenly."""
        spread = 2 * self._places.reach
        poses, samples, offsets = self._near(contacts, normals, spread)
        radii = np.linalg.norm(offsets, axis=1)
        return Footprints(poses, samples, forces[poses] * (1 - (radii / spread) ** 2) ** 2, radii)

    def under_disc(
        self, origins: Matrix, axes: Matrix, forces: Array, stiffness: Array, tilts: Matrix
    ) -> Footprints:
        """The pad is a bed of springs, a Winkler foundation, which sinks until it bears the force.

        `stiffness` is that of its whole face, in N/m. `tilts` is the axis less the real surface's
        inward normal, or NaN where the axis is to be taken against the described surface.
        """
        radius = self._places.reach
        poses, samples, offsets = self._near(origins, -axes, 1.3 * radius)
        gaps = np.sum(offsets * axes[poses], axis=1)
        across = offsets - gaps[:, None] * axes[poses]
        radii = np.linalg.norm(across, axis=1)
        under = radii <= radius
        poses, samples, gaps, across, radii = (
            values[under] for values in (poses, samples, gaps, across, radii)
        )
        if np.isfinite(tilts).any():
            slopes = np.sum(across * tilts[poses], axis=1)
            gaps += np.nan_to_num(slopes - _best_planes(poses, across, gaps, len(origins)))
        moduli = stiffness[poses] / (np.pi * radius**2)
        springs = moduli * self._places.areas[samples]
        touching = np.ones(len(poses), bool)
        for _ in range(SINKING_STEPS):
            rates = np.bincount(poses, springs * touching, len(origins))
            loads = forces + np.bincount(poses, springs * gaps * touching, len(origins))
            depths = (loads / rates)[poses] - gaps
            if np.array_equal(depths > 0, touching):
                break
            touching = depths > 0
        return Footprints(
            *(values[touching] for values in (poses, samples, moduli * depths, radii))
        )

    def _near(
        self, points: Matrix, normals: Matrix, reach: float
    ) -> tuple[Indices, Indices, Matrix]:
        """Pairs within reach, with the way from each point, once it is moved onto the surface.

        So a part that lies higher or lower than it is described is scored all the same.
        """
        places = self._places
        nearest = self._tree.query(points)[1]
        up = places.normals[nearest]
        heights = np.sum((points - places.points[nearest]) * up, axis=1)
        alike = np.sum(up * normals, axis=1) > FACING
        feet = points - (heights * alike)[:, None] * up
        pairs = cKDTree(feet).sparse_distance_matrix(self._tree, reach, output_type="ndarray")
        pairs = pairs[np.sum(normals[pairs["i"]] * places.normals[pairs["j"]], axis=1) > FACING]
        return pairs["i"], pairs["j"], places.points[pairs["j"]] - feet[pairs["i"]]


def _best_planes(poses: Indices, across: Matrix, gaps: Array, count: int) -> Array:
    """At each pair, the plane that fits its pose's gaps by least squares."""
    terms = np.column_stack([across, np.ones(len(gaps))])
    products = [[np.bincount(poses, a * b, count) for b in (*terms.T, gaps)] for a in terms.T]
    sums = np.moveaxis(np.array(products), -1, 0)
    planes = np.linalg.pinv(sums[..., :4], 1e-10) @ sums[..., 4:]
    return np.array(np.sum(terms * planes[poses, :, 0], axis=1))
