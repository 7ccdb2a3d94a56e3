import numpy as np
import pytest

from compliant_control import load_scenario
from compliant_control.kernels import as_vec
from compliant_control.task.described import make_surface
from compliant_control.task.laying import make_path
from compliant_control.task.outline import path_points, surface_mesh
from compliant_control.task.surface import probe
from compliant_control.task.tool import make_tool

SURFACES = [
    {"type": "plane", "point": [0.8, 0, 0.5], "normal": [-0.3, 0.1, 1]},
    {"type": "sphere", "center": [0.8, 0, 0.2], "radius": 0.3},
    {"type": "sphere", "center": [0.8, 0, 0.9], "radius": 0.4, "concave": True},
    {"type": "cylinder", "center": [0.8, 0, 0.3], "radius": 0.2, "axis": [1, 0, 0]},
    {"type": "torus", "center": [0.5, 0, 0.38], "radius": 0.3, "tube_radius": 0.12},
]


@pytest.mark.parametrize("settings", SURFACES, ids=lambda settings: settings["type"])
def test_the_mesh_lies_on_the_surface_faces_the_tool_and_covers_the_path(settings):
    scenario = load_scenario("default", {"surface": settings})
    surface = make_surface(scenario)
    path = make_path(scenario, surface)
    vertices, triangles = surface_mesh(surface, [path])
    points = path_points(path, make_tool(scenario))[::20]
    assert max(abs(probe(surface, as_vec(x))[0]) for x in (*vertices, *points)) < 1e-9
    a, b, c = vertices[triangles[len(triangles) // 2]]
    assert np.cross(b - a, c - a) @ tuple(probe(surface, as_vec(a))[1]) > 0
    assert np.linalg.norm(points[:, None] - vertices, axis=2).min(axis=1).max() < 0.02
