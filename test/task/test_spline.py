import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from compliant_control.task.spline import spline


@pytest.mark.parametrize(
    ("count", "closed"), [(2, False), (3, False), (4, True), (500, False), (500, True)]
)
def test_it_is_scipys_however_unevenly_the_points_lie(count, closed):
    random = np.random.default_rng(count)
    steps = random.normal(size=(count, 3)) * 10 ** random.uniform(-6, -1, (count, 1))
    points = np.cumsum(steps, axis=0)
    if closed:
        points[-1] = points[0]
    knots = np.append(0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1)))
    distances = np.union1d(knots, np.linspace(0, knots[-1], 5000))
    expected = CubicSpline(knots, points, bc_type="periodic" if closed else "natural")(distances)
    assert np.abs(spline(knots, points, closed)(distances) - expected).max() < 1e-12
