import numpy as np
import pytest
from support.meshes import ball, on_mesh

from compliant_control.kernels import Vec, as_vec
from compliant_control.offline import run_offline
from compliant_control.plant.world import touch, true_surface
from compliant_control.report.metrics import summarize
from compliant_control.scenario import load_scenario
from compliant_control.task.described import make_surface
from compliant_control.task.surface import probe


@pytest.mark.parametrize("engine", ["pinocchio", "mujoco"])
def test_the_ball_slides_on_the_true_triangles(tmp_path, engine):
    mesh = ball(4)
    run = run_offline(on_mesh(tmp_path / "ball.ply", mesh, {"plant.engine": engine}))
    summary = summarize(run)
    assert summary["completed"]
    assert summary["force_rms_error"] < 1.2  # The facets meet at 4°, and each edge is a bump.
    normals = run.truth["normal"][run.truth["force"] > 10][::10]
    on_a_facet = (normals @ mesh.face_normals.T).max(axis=1) > 1 - 1e-9
    assert on_a_facet.mean() > 0.9


def test_a_mesh_is_misplaced_in_the_plant_only(tmp_path):
    shift = {"plant.surface_offset": [0, 0, 0.004]}
    scenario, above = on_mesh(tmp_path / "ball.ply", ball(4), shift), Vec(0.8, 0, 0.51)
    assert touch(true_surface(scenario), above)[0] == pytest.approx(0.006, abs=1e-6)
    assert probe(make_surface(scenario), above)[0] == pytest.approx(0.01, abs=3e-4)


def test_an_unknown_surface_is_waves_below_the_described_plane():
    scenario = load_scenario("unknown", {"plant.surface": {"slope": 0.5}})
    described, truth = make_surface(scenario), true_surface(scenario)
    assert touch(truth, as_vec(scenario.path.start))[0] == pytest.approx(0)
    places = np.random.default_rng(0).uniform(-0.1, 0.1, (200, 3)) * [1, 1, 0] + [
        0.55,
        0,
        described.center.z,
    ]
    gaps, normals = zip(*(touch(truth, as_vec(x)) for x in places), strict=True)
    assert min(gaps) > 0
    assert 0.45 < np.arccos(np.array(normals)[:, 2]).max() <= 0.5
