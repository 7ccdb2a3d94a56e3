import numpy as np
import pytest

from compliant_control.kernels import as_vec
from compliant_control.scenario import task
from compliant_control.task.surface import normal_rate, probe, shape

CENTER, AXIS = (0.1, -0.2, 0.3), (1.0, 2.0, 2.0)
SURFACES = [task.Plane(point=CENTER, normal=AXIS)] + [
    settings
    for concave in (False, True)
    for settings in (
        task.Sphere(center=CENTER, radius=0.3, concave=concave),
        task.Cylinder(center=CENTER, radius=0.3, axis=AXIS, concave=concave),
        task.Torus(center=CENTER, radius=0.4, tube_radius=0.1, axis=AXIS, concave=concave),
    )
]
SURFACES.append(task.Waves(point=CENTER, normal=AXIS, wavelength=10.0))


@pytest.mark.parametrize("settings", SURFACES, ids=repr)
def test_normal_and_curvature_are_the_derivatives_of_the_distance(settings):
    surface, h = shape(settings), 1e-6
    for x, v in np.random.default_rng(0).normal(scale=0.4, size=(30, 2, 3)):
        (ahead, n_ahead), (behind, n_behind) = (probe(surface, as_vec(x + s * v)) for s in (h, -h))
        assert (ahead - behind) / (2 * h) == pytest.approx(
            np.dot(probe(surface, as_vec(x))[1], v), abs=1e-7
        )
        turning = np.array(n_ahead - n_behind) / (2 * h)
        assert np.allclose(normal_rate(surface, as_vec(x), as_vec(v)), turning, atol=1e-5)


def test_distance_is_positive_outside_the_material():
    ring = {"center": (0, 0, 0), "radius": 0.4, "tube_radius": 0.1}
    above = as_vec([0, 0.4, 0.15])
    assert probe(shape(task.Torus(**ring)), above) == (pytest.approx(0.05), (0, 0, 1))
    assert probe(shape(task.Torus(**ring, concave=True)), above)[0] == pytest.approx(-0.05)


@pytest.mark.parametrize("settings", SURFACES, ids=repr)
def test_the_centre_has_a_unit_normal(settings):
    assert np.linalg.norm(probe(shape(settings), as_vec(CENTER))[1]) == pytest.approx(1)
