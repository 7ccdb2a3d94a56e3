"""How tightly a surface curves toward the tool."""

import math

import numpy as np

from compliant_control.kernels import Array, Matrix, cross, dot, kernel, load, perpendicular, run
from compliant_control.task.surface import Surface, normal_rate, probe


def hollowness(surface: Surface, points: Matrix) -> Array:
    """The largest concave principal curvature at each point, in 1/m."""
    curvatures = np.empty(len(points))
    run(_fill, surface, np.array(points, float, order="C"), curvatures)
    return curvatures


@kernel
def _fill(surface: Surface, points: Matrix, curvatures: Array) -> None:
    for i in range(len(points)):
        x = load(points[i], 0)
        normal = probe(surface, x)[1]
        u = perpendicular(normal)
        v = cross(normal, u)
        along_u = normal_rate(surface, x, u)
        along_v = normal_rate(surface, x, v)
        # The eigenvalues of the shape operator, in the axes u and v.
        uu = dot(u, along_u)
        vv = dot(v, along_v)
        curvatures[i] = (math.hypot(uu - vv, dot(v, along_u) + dot(u, along_v)) - uu - vv) / 2
