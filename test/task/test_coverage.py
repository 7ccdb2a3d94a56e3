"""Planned strokes, measured against the parts' own formulas."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation
from support.panels import block, holding, panel

from compliant_control.errors import ScenarioError
from compliant_control.scenario import load_scenario
from compliant_control.scenario.paths import Cover, Edge
from compliant_control.task.coverage import cover, lay_out, survey

PAD = {"type": "disc", "radius": 0.0625}
BALL = {"type": "ball", "radius": 0.01}
CUTTER = {"type": "cylinder", "radius": 0.004, "length": 0.02}
PLANE = {"type": "plane", "point": [0, 0, 0]}
SQUARE = ((-0.05, -0.05, -0.2), (0.05, 0.05, 0.2))


@pytest.fixture(autouse=True)
def coarse_grid_and_few_samples(monkeypatch):
    monkeypatch.setattr(survey, "CELLS", 30_000)
    monkeypatch.setattr(survey, "GLANCE", 10_000)
    monkeypatch.setattr(cover, "SAMPLES", 4000)


@pytest.fixture
def part(tmp_path):
    return lambda mesh, tool=BALL, **more: holding(tmp_path / "part.stl", mesh, tool=tool, **more)


def formula(surface):
    return load_scenario("default", {"surface": surface, "tool": BALL})


def points(layout):
    return np.vstack([stroke.points for stroke in layout.strokes])


def normals(layout):
    return np.vstack([stroke.normals for stroke in layout.strokes])


def length(stroke):
    return np.linalg.norm(np.diff(stroke.points, axis=0), axis=1).sum()


def gaps(layout, places):
    return cKDTree(points(layout)).query(places)[0]


def sharpest_turn(stroke):
    steps = np.diff(stroke.points, axis=0)
    steps /= np.linalg.norm(steps, axis=1, keepdims=True)
    return np.arccos(np.sum(steps[1:] * steps[:-1], axis=1).min())


def test_a_rectangle_is_one_rounded_stroke_along_its_length(part):
    turn = Rotation.from_euler("z", 0.4).as_matrix()
    mesh = block([0.3, 0.2, 0.05])
    mesh.vertices = mesh.vertices @ turn.T
    layout = lay_out(part(mesh), Cover(spacing=0.02, margin=0.008))
    (stroke,) = layout.strokes
    own = stroke.points @ turn
    assert np.abs(own).max(axis=0) == pytest.approx([0.142, 0.09, 0], abs=0.0022)
    crossings = own[np.flatnonzero(np.diff(own[:, 0] > 0)), 1]
    assert len(crossings) == 10
    assert np.abs(np.diff(crossings)) == pytest.approx(0.0199, abs=2e-4)
    assert sharpest_turn(stroke) < 0.5
    assert layout.sample_areas.sum() == pytest.approx(0.06, rel=0.01)


def test_a_pad_covers_a_curved_panel_and_keeps_off_its_hole(part):
    layout = lay_out(part(panel(cells=(80, 60)), PAD), Cover(spacing=0.05))
    radial = points(layout) + np.array([0, 0, 0.8])
    assert np.linalg.norm(radial, axis=1) == pytest.approx(0.8, abs=5e-5)
    assert normals(layout) == pytest.approx(radial / 0.8, abs=0.005)
    assert np.linalg.norm(radial[:, :2], axis=1).min() > 0.045 + 0.03
    assert np.abs(radial[:, :2]).max(axis=0) == pytest.approx([0.168, 0.118], abs=0.003)
    assert gaps(layout, layout.samples).max() < 0.0625
    assert len(layout.strokes) <= 2


@pytest.mark.parametrize(("tool", "bridges"), [(PAD, True), (BALL, False)])
def test_only_a_pad_bridges_a_small_hole(part, tool, bridges):
    mesh = panel((0.24, 0.2), hole=0.05, radius=0.4, cells=(60, 50))
    layout = lay_out(part(mesh, tool), Cover(spacing=0.02))
    assert (gaps(layout, [0, 0, 0]) < 0.025) == bridges
    assert np.linalg.norm(points(layout) - [0, 0, -0.4], axis=1) == pytest.approx(0.4, abs=1e-4)
    assert np.linalg.norm(layout.samples, axis=1).min() > 0.024


@pytest.mark.parametrize("tool", [PAD, BALL])
def test_the_tool_keeps_its_radius_from_a_boss(part, tool):
    mesh = block([0.3, 0.3, 0.02]) + block([0.02, 0.02, 0.04], top=(0, 0, 0.03))
    laid = points(lay_out(part(mesh, tool), Cover(spacing=0.02)))
    beside = np.linalg.norm((np.abs(laid[laid[:, 2] < 0.01, :2]) - 0.01).clip(0), axis=1)
    assert tool["radius"] <= beside.min() < tool["radius"] + 0.005


@pytest.mark.parametrize("concave", [False, True])
def test_spacing_is_measured_along_a_dome_or_a_bowl(concave):
    sphere = {"type": "sphere", "center": [0, 0, 0], "radius": 0.1, "concave": concave}
    layout = lay_out(formula(sphere), Cover(spacing=0.015, direction=(1, 0, 0)))
    sign = -1 if concave else 1
    assert layout.sample_areas.sum() == pytest.approx(0.02 * np.pi * (1 - np.cos(1.05)), rel=0.02)
    inner = layout.samples[sign * layout.samples[:, 2] > 0.1 * np.cos(0.9)]
    assert len(inner) / len(layout.samples) == pytest.approx(0.753, abs=0.02)
    assert 0.006 < gaps(layout, inner).max() < 1.02 * 0.0075
    assert normals(layout) == pytest.approx(sign * points(layout) / 0.1, abs=0.04)


def test_spacing_holds_on_a_slope_that_is_oblique_to_the_passes():
    slope = PLANE | {"normal": [0.55, 0.55, 0.63]}
    settings = Cover(spacing=0.01, facing=(0, 0, 1), region=SQUARE)
    layout = lay_out(formula(slope), settings)
    inner = layout.samples[np.abs(layout.samples[:, :2]).max(axis=1) < 0.04]
    assert 0.0043 < gaps(layout, inner).max() < 0.0051


def test_noise_and_pinholes_neither_break_nor_shake_a_stroke(part):
    mesh = panel((0.15, 0.1), hole=0, cells=(150, 100), noise=2e-4)
    mesh.update_faces(np.random.default_rng(1).random(len(mesh.faces)) > 0.02)
    (stroke,) = lay_out(part(mesh), Cover(spacing=0.02)).strokes
    radial = stroke.points + np.array([0, 0, 0.8])
    assert np.linalg.norm(radial, axis=1) == pytest.approx(0.8, abs=2e-4)
    assert stroke.normals == pytest.approx(radial / 0.8, abs=0.03)


def test_bodies_that_abut_overlap_or_are_hidden_make_one_top(part):
    mesh = block([0.1, 0.1, 0.02], (-0.0503, 0, 0)) + block([0.05, 0.05, 0.01], (0, 0, -0.05))
    mesh += block([0.1, 0.06, 0.02], (0.0503, 0.02, 0)) + block([0.1, 0.06, 0.01], (0.05, -0.02, 0))
    layout = lay_out(part(mesh), Cover(spacing=0.02))
    assert len(layout.strokes) == 1
    assert layout.samples[:, 2] == pytest.approx(0, abs=1e-6)
    assert layout.sample_areas.sum() == pytest.approx(0.02, rel=0.02)


def roof():
    section = [(-0.05, 0), (0, 0.03), (0.05, 0)]
    vertices = [(x, y, z) for y, z in section for x in (-0.1, 0.1)]
    return trimesh.Trimesh(vertices, [[0, 1, 3], [0, 3, 2], [2, 3, 5], [2, 5, 4]])


def test_no_stroke_crosses_a_sharp_fold(part):
    scenario = part(roof())
    layout = lay_out(scenario, Cover(spacing=0.02))
    assert len(layout.strokes) == 2
    assert np.abs(points(layout)[:, 1]).min() > 0.004
    assert len(lay_out(scenario, Cover(spacing=0.02, sharp=1.3)).strokes) == 1


def test_a_narrow_island_is_left_out_and_still_counts(part):
    mesh = block([0.2, 0.15, 0.02]) + block([0.2, 0.03, 0.02], (0, 0.12, 0))
    layout = lay_out(part(mesh, PAD), Cover(spacing=0.05))
    ((reason, dropped),) = layout.left_out
    assert "narrow" in reason
    assert dropped[:, 1].min() > 0.1
    assert len(dropped) / len(layout.samples) == pytest.approx(1 / 6, abs=0.01)


def test_region_facing_and_direction_turn_with_the_part(part):
    rpy = [0.3, -0.5, 1.0]
    scenario = part(block([0.2, 0.2, 0.2]), part={"position": [0.5, 0.1, 0.2], "rpy": rpy})
    region = ((0.1, -0.08, -0.1), (0.1, 0.08, -0.04))
    settings = Cover(spacing=0.02, facing=(1, 0, 0), direction=(0, 0, 1), region=region)
    layout = lay_out(scenario, settings)
    turn = Rotation.from_euler("xyz", rpy).as_matrix()
    own = (points(layout) - [0.5, 0.1, 0.2]) @ turn
    assert own.min(axis=0) == pytest.approx([0.1, -0.07, -0.095], abs=0.0015)
    assert own.max(axis=0) == pytest.approx([0.1, 0.07, -0.045], abs=0.0015)
    assert np.abs(normals(layout) - turn[:, 0]).max() < 1e-6
    assert lay_out(scenario, replace(settings, speed=0.2)) is layout


@pytest.mark.parametrize(
    ("surface", "area"),
    [
        (PLANE, 0.01),
        ({"type": "unknown"}, 0.01),
        ({"type": "sphere", "center": [0, 0, -500], "radius": 500}, 0.01),
        ({"type": "cylinder", "center": [9, 0, 0], "axis": [1, 0, 0], "radius": 0.1}, 0.010472),
        ({"type": "torus", "center": [0, 50, 0], "radius": 50, "tube_radius": 0.1}, 0.010472),
    ],
)
def test_a_formula_is_covered_within_a_region(surface, area):
    layout = lay_out(formula(surface), Cover(spacing=0.01, region=SQUARE))
    assert layout.sample_areas.sum() == pytest.approx(area, rel=0.01)
    assert np.mean(gaps(layout, layout.samples) < 0.0051) > 0.96


def test_an_outline_may_be_concave():
    corners = [(0, 0), (0.2, 0), (0.2, 0.06), (0.06, 0.06), (0.06, 0.15), (0, 0.15)]
    region = tuple((x, y, 0.0) for x, y in corners)
    layout = lay_out(formula(PLANE), Cover(spacing=0.02, region=region))
    assert layout.sample_areas.sum() == pytest.approx(0.0174, rel=0.02)
    assert np.linalg.norm((0.06 - points(layout)[:, :2]).clip(0), axis=1).min() > 0.004
    assert np.mean(gaps(layout, layout.samples) < 0.0101) > 0.96


@pytest.mark.parametrize(
    ("surface", "settings", "message"),
    [
        (PLANE, {}, "path.region is needed"),
        ({"type": "unknown"}, {}, "path.region is needed"),
        (PLANE, {"region": ((0, 0, 0), (1, 0, 0))}, "no area"),
        (PLANE, {"region": SQUARE, "facing": (0, 0, -1)}, "Nothing of the surface"),
        (PLANE, {"region": ((0, 0, 1), (0.1, 0.1, 2))}, "within path.region"),
        (PLANE, {"region": SQUARE, "direction": (0, 0, 1)}, "path.direction"),
        (PLANE, {"region": SQUARE, "margin": 0.06}, "Lower path.margin"),
    ],
)
def test_what_cannot_be_planned_is_refused_with_its_cause(surface, settings, message):
    with pytest.raises(ScenarioError, match=message):
        lay_out(formula(surface), Cover(spacing=0.02, **settings))


def test_a_spacing_that_is_far_too_fine_is_refused(monkeypatch):
    monkeypatch.setattr(survey, "MOST_CELLS", 30_000)
    with pytest.raises(ScenarioError, match=r"path\.spacing of 0\.0001 m"):
        lay_out(formula(PLANE), Cover(spacing=1e-4, region=((0, 0, 0), (1, 1, 0))))


def test_a_cylinder_follows_the_walls_of_a_ring(part):
    scenario = part(trimesh.creation.annulus(0.03, 0.06, 0.02, sections=128), CUTTER)
    layout = lay_out(scenario, Edge(margin=0.002))
    walls = sorted(layout.strokes, key=length)
    for stroke, radius, sign in zip(walls, (0.03, 0.06), (-1, 1), strict=True):
        level = stroke.points * [1, 1, 0]
        assert stroke.closed
        assert stroke.points[0] == pytest.approx(stroke.points[-1])
        assert stroke.points[:, 2] == pytest.approx(0.008, abs=1e-5)
        assert np.linalg.norm(level, axis=1) == pytest.approx(radius, abs=5e-5)
        assert stroke.normals == pytest.approx(sign * level / radius, abs=0.02)
    assert layout.sample_areas.sum() == pytest.approx(2 * np.pi * 0.09, rel=0.01)
    (inner,) = lay_out(scenario, Edge(near=(0.035, 0, 0))).strokes
    assert length(inner) == pytest.approx(2 * np.pi * 0.03, rel=0.01)


def test_a_ball_rides_on_outside_edges_with_the_bisector_as_normal(part):
    mesh = block([0.12, 0.08, 0.02]) + block([0.04, 0.03, 0.02], top=(0, 0, 0.01))
    layout = lay_out(part(mesh), Edge(margin=0))
    boss, plate = sorted(layout.strokes, key=length)
    assert [length(boss), length(plate)] == pytest.approx([0.14, 0.4], abs=0.004)
    side = np.abs(plate.points[:, 0]) < 0.05
    assert np.abs(np.abs(plate.points[side, 1:]) - [0.04, 0]).max() < 1e-5
    assert np.abs(plate.normals[side, 1:]) == pytest.approx(np.sqrt(0.5), abs=0.01)
    ((reason, foot),) = layout.left_out
    assert "inside corner" in reason
    assert foot[:, 2] == pytest.approx(0, abs=1e-3)


def test_a_ridge_is_followed_once_and_a_region_chooses_it(part):
    (ridge,) = lay_out(
        part(roof()), Edge(margin=0, region=((-0.08, -1, 0.02), (0.08, 1, 1)))
    ).strokes
    assert not ridge.closed
    assert length(ridge) == pytest.approx(0.16, abs=0.004)
    assert np.abs(ridge.points[:, 1:] - [0, 0.03]).max() < 1e-4
    assert ridge.normals[:, 2] == pytest.approx(1, abs=1e-3)


def test_a_ball_runs_its_margin_inside_the_rim_of_a_sheet(part):
    mesh = panel((0.16, 0.12), hole=0.04, cells=(80, 60))
    inner, outer = sorted(lay_out(part(mesh), Edge(margin=0.01)).strokes, key=length)
    assert np.linalg.norm(inner.points, axis=1) == pytest.approx(0.0304, abs=6e-4)
    assert np.abs(outer.points[:, :2]).max(axis=0) == pytest.approx([0.07, 0.05], abs=0.001)
