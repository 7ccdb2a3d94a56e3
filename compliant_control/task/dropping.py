"""Drops many points onto a mesh at once."""

import numpy as np

from compliant_control.kernels import ZERO, Matrix, dot, kernel, load, run, store
from compliant_control.task.facets import Facets, nearest


def drop(facets: Facets, points: Matrix) -> Matrix:
    """The nearest points, their normals, and by what each point lies past an open edge."""
    results = np.zeros((3, *points.shape))
    run(_drop, facets, np.array(points, order="C"), *results)
    return results


@kernel
def _drop(facets: Facets, points: Matrix, found: Matrix, normals: Matrix, past_rim: Matrix) -> None:
    for i in range(len(points)):
        x = load(points[i], 0)
        point, normal, on_rim = nearest(facets, x, ZERO)
        store(found[i], 0, point)
        store(normals[i], 0, normal)
        if on_rim:  # A mere crack has the next patch right beside it.
            beside = x - dot(x - point, normal) * normal
            store(past_rim[i], 0, beside - nearest(facets, beside, ZERO)[0])
