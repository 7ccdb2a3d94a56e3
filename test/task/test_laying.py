import numpy as np
import pytest
import trimesh
from support.jobs import PAD, degrees, line, on_table

from compliant_control import load_scenario
from compliant_control.errors import ScenarioError
from compliant_control.task.described import make_surface
from compliant_control.task.job import make_job
from compliant_control.task.path import AXIS, BALANCE, HEADING, NORMAL

CUTTER = {"type": "cylinder", "radius": 0.006, "length": 0.03}
CORNER = [[0.5, 0, 0.2], [0.6, 0, 0.2], [0.6, 0.1, 0.2]]


def strokes(scenario):
    return make_job(scenario, make_surface(scenario)).strokes


def table(scenario, column):
    return strokes(scenario)[0].path.rows[1:-1, column : column + 3]


def mesh_at(tmp_path, mesh):
    mesh.export(tmp_path / "part.ply")
    return {"type": "mesh", "file": str(tmp_path / "part.ply"), "position": [0.55, 0, 0.2]}


def washer(hole):
    return trimesh.creation.annulus(hole, 0.2, 0.02).apply_translation([0, 0, -0.01])


def test_lead_and_side_lean_the_tool_ahead_and_to_the_left():
    body = -table(on_table(line(0, 0.1, lead=0.2, side=0.1)), AXIS)
    assert body[:, 1] / body[:, 2] == pytest.approx(np.tan(0.2))
    assert body[:, 0] / body[:, 2] == pytest.approx(-np.tan(0.1))


def test_a_fixed_axis_ignores_the_curvature():
    scenario = load_scenario("six_joint", {"path.axis": [0, 0, -2]})
    assert (table(scenario, AXIS) == [0, 0, -1]).all()
    assert degrees(table(scenario, NORMAL), [0, 0, 1]).max() > 20


def test_a_heading_turns_through_a_corner_at_a_bounded_rate():
    path = strokes(on_table({"type": "polyline", "waypoints": CORNER, "heading": "path"}))[0].path
    heading = path.rows[1:-1, HEADING:BALANCE]
    assert heading[[0, 100, -100, -1]] == pytest.approx(np.repeat(np.eye(3)[:2], 2, 0), abs=1e-6)
    turning = np.radians(degrees(heading[1:], heading[:-1])) / path.step * path.speed_limit[1:]
    assert 0.5 < turning.max() < 1.05


def test_poses_are_passed_through_at_an_even_rate():
    poses = [[0.5, 0, 0.2, np.pi, 0, 0], [0.6, 0, 0.2, np.pi, 0, 3]]
    heading = table(on_table({"type": "polyline", "poses": poses}), HEADING)
    yaw = np.arctan2(heading[:, 1], heading[:, 0])
    assert yaw == pytest.approx(np.linspace(0, 3, len(yaw)), abs=1e-6)


def test_waypoints_give_strokes_speeds_and_forces():
    path = {"type": "polyline", "waypoints": [*CORNER, [0.5, 0.1, 0.2], [0.5, 0.2, 0.2]]}
    path |= {"lifts": [4], "speeds": [0.3, 0.2, 0.02, 0.3, 0.1], "forces": [5, 9, 7, 3, 4]}
    first, second, *again = strokes(on_table(path | {"laps": 2}))
    assert first.profile == pytest.approx(np.array([[0, 5], [0.5, 9], [1, 7]]), abs=1e-3)
    assert second.profile == pytest.approx(np.array([[0, 3], [1, 4]]))
    assert first.path.speed_limit[[20, 300]] == pytest.approx([0.2, 0.02])
    assert [stroke.path.length for stroke in again] == pytest.approx([0.2, 0.1], abs=1e-4)


def test_a_profile_runs_through_all_strokes_of_its_step():
    path = {"type": "polyline", "waypoints": [*CORNER[:2], [0.5, 0.1, 0.2], [0.8, 0.1, 0.2]]}
    first, second = strokes(on_table(path | {"lifts": [3]}, force={"profile": [[0, 10], [1, 30]]}))
    assert [first.profile[:, 1], second.profile[:, 1]] == pytest.approx(
        np.array([[10, 15], [15, 30]])
    )


def test_a_pad_bridges_a_small_hole_and_bears_beside_it(tmp_path):
    scenario = on_table(line(-0.1, 0.1), tool=PAD, surface=mesh_at(tmp_path, washer(0.02)))
    place = table(scenario, 0)
    assert np.abs(place[:, 2] - 0.2).max() < 2e-4
    assert degrees(table(scenario, AXIS), [0, 0, -1]).max() < 0.4
    beside = table(scenario, BALANCE)[np.abs(place[:, 1] - 0.035).argmin()]
    assert beside == pytest.approx([0, 0.035 * 0.02**2 / (0.0625**2 - 0.02**2), 0], abs=1.5e-3)


def test_a_pad_rides_over_facets(tmp_path):
    ball = trimesh.creation.icosphere(4, 0.5).apply_translation([0, 0, -0.5])
    scenario = on_table(line(-0.1, 0.1), tool=PAD, surface=mesh_at(tmp_path, ball))
    outward = table(scenario, 0) - [0.55, 0, -0.3]
    true = outward / np.linalg.norm(outward, axis=1, keepdims=True)
    assert degrees(-table(scenario, AXIS), true).max() < 0.4  # Facets are up to 2.5° off.


def test_a_pad_that_would_drop_into_a_hole_is_refused(tmp_path):
    scenario = on_table(line(-0.15, 0.15), tool=PAD, surface=mesh_at(tmp_path, washer(0.07)))
    with pytest.raises(ScenarioError, match=r"hole or ends under the pad, at \[0.55, -0.0"):
        strokes(scenario)


@pytest.mark.parametrize("depth", [0.0, 0.005, 0.014])
def test_a_cutter_rounds_sharp_corners_at_any_depth_of_the_contour(tmp_path, depth):
    plate = trimesh.creation.box([0.1, 0.08, 0.01]).apply_translation([0, 0, -0.005])
    corners = [[0.55, -0.04], [0.6, -0.04], [0.6, 0.04], [0.5, 0.04], [0.5, -0.04]]
    path = {"type": "polyline", "waypoints": [[*xy, 0.2 - depth] for xy in corners], "closed": True}
    scenario = on_table(path, tool=CUTTER, surface=mesh_at(tmp_path, plate))
    place = table(scenario, 0)
    outside = np.maximum(np.abs(place[:, :2] - [0.55, 0]) - [0.05, 0.04], 0)
    assert np.linalg.norm(outside, axis=1) == pytest.approx(0.006, abs=2e-4)
    assert place[:, 2] == pytest.approx(0.2 - depth, abs=3e-4)
    assert np.abs(table(scenario, NORMAL)[:, 2]).max() < 0.03


@pytest.mark.parametrize(
    ("path", "more", "message"),
    [
        (line(0, 0.1), {"tool": CUTTER}, "cuts with its side"),
        (line(0, 0.1, heading=[0, 0, 1]), {}, "heading lies along the tool's axis"),
        ({"type": "polyline", "waypoints": CORNER * 2, "lifts": [4], "laps": 1.5}, {}, "whole"),
    ],
)
def test_what_cannot_be_laid_is_refused(path, more, message):
    with pytest.raises(ScenarioError, match=message):
        strokes(on_table(path, **more))


def test_a_rib_under_the_rim_does_not_tilt_the_seat(tmp_path):
    floor = trimesh.creation.box([0.4, 0.4, 0.02]).apply_translation([0, 0, -0.01])
    rib = trimesh.creation.box([0.01, 0.4, 0.015]).apply_translation([0.055, 0, 0.0075])
    scenario = on_table(line(-0.05, 0.05), tool=PAD, surface=mesh_at(tmp_path, floor + rib))
    assert degrees(table(scenario, AXIS), [0, 0, -1]).max() < 0.5
    assert table(scenario, 0)[:, 2].max() < 0.2025
