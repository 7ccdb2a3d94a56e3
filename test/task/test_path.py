import numpy as np
import pytest

from compliant_control import CompliantControlError, load_scenario
from compliant_control.scenario.through import Polyline
from compliant_control.task.curves import make_curve
from compliant_control.task.described import make_surface
from compliant_control.task.laying import make_path
from compliant_control.task.path import POSITION, sample
from compliant_control.task.surface import probe
from compliant_control.task.time_scaling import TimeScaling, advance, has_stopped, in_time

PLANE = {"type": "plane", "point": [0, 0, 0.5]}
WAYPOINTS = [[0.7, 0, 0.5], [0.8, 0.05, 0.5], [0.85, -0.03, 0.5], [0.8, -0.08, 0.5]]
PATHS = {
    "circle": {"radius": 0.05, "laps": 1.5},
    "line": {"type": "line", "start": [0.7, 0, 0.5], "end": [0.9, 0.05, 0.5]},
    "there and back": {"type": "line", "start": [0.7, 0, 0.5], "end": [0.8, 0, 0.5], "laps": 3},
    "raster": {
        "type": "raster",
        "center": [0.8, 0, 0.5],
        "length": 0.1,
        "width": 0.04,
        "spacing": 0.02,
    },
    "spline": {"type": "spline", "waypoints": WAYPOINTS},
    "loop": {"type": "spline", "waypoints": WAYPOINTS, "closed": True, "laps": 2},
}


def build(path, **more):
    scenario = load_scenario("default", {"path": path, **more})
    surface = make_surface(scenario)
    return make_path(scenario, surface), surface


@pytest.mark.parametrize("name", PATHS)
def test_the_tool_follows_the_surface_with_bounded_speed_and_acceleration(name):
    path, surface = build(PATHS[name] | {"acceleration": 1.5})
    feed, motion = TimeScaling(cruise=0.25), []
    while not has_stopped(feed, path) and len(motion) < 20_000:
        advance(feed, path, 0.001)
        motion.append(in_time(feed, path, POSITION))
    assert has_stopped(feed, path)
    assert max(abs(probe(surface, x)[0] - 0.01) for x, _, _ in motion[::10]) < 2e-6
    x, v, a = np.array(motion).transpose(1, 0, 2)
    assert np.linalg.norm(v, axis=1).max() < 0.25 * 0.31 / 0.3 + 1e-3
    assert np.linalg.norm(np.diff(v, axis=0), axis=1).max() / 0.001 < 1.5
    assert np.abs(np.gradient(x, 0.001, axis=0) - v)[1:-1].max() < 2e-4
    assert np.median(np.abs(np.gradient(v, 0.001, axis=0) - a)) < 0.02


def test_lengths_are_those_of_the_contact_point():
    path, _ = build({"center": [0.8, 0, 0.2 + 0.08**0.5], "laps": 3})
    assert path.length == pytest.approx(3 * 2 * np.pi * 0.1, rel=1e-6)
    assert build(PATHS["raster"], surface=PLANE)[0].length == pytest.approx(0.34, abs=2e-4)


def test_a_spline_passes_through_its_waypoints():
    path, _ = build(PATHS["spline"], surface=PLANE)
    points = np.array([sample(path, s)[0] for s in np.linspace(0, path.length, 3000)])
    for waypoint in np.add(WAYPOINTS, [0, 0, 0.01]):
        assert np.linalg.norm(points - waypoint, axis=1).min() < 1e-4


def test_tilt_turns_the_axis_from_the_inward_normal():
    path, _ = build({"tilt": 0.3, "tilt_toward": [0, 2, 0]}, surface=PLANE)
    assert sample(path, 0.1)[1] == pytest.approx((0, np.sin(0.3), -np.cos(0.3)))


def test_the_table_does_not_grow_with_the_laps():
    assert build({"laps": 10_000})[0].rows.shape == build({"laps": 1})[0].rows.shape


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ({"type": "line", "start": [1, 0, 1], "end": [1, 0, 1]}, "2 different points"),
        ({"type": "line", "start": [0.8, 0, 0.6], "end": [0.8, 0, 0.4]}, "no length"),
        ({"type": "line", "start": [0.5, 0, 0.2], "end": [1.2, 0, 0.2]}, "jumps across"),
        (PATHS["raster"] | {"direction": [0, 0, 1]}, "parallel"),
        ({"radius": 500}, "metres"),
    ],
)
def test_a_path_that_cannot_be_laid_says_why(path, cause):
    with pytest.raises(CompliantControlError, match=cause):
        build(path)


def polyline(points, **more):
    curve = make_curve(Polyline(waypoints=tuple(map(tuple, points)), **more))
    return curve.points(np.linspace(0, curve.length, 2001))


def test_a_polyline_keeps_its_corners_and_its_legs_straight():
    points = polyline([[0, 0, 0], [0.1, 0, 0], [0.3, 0, 0], [0.3, 0.1, 0]])
    assert np.minimum(np.abs(points[:, 1]), np.abs(points[:, 0] - 0.3)).max() < 1e-12


def test_a_polyline_smooths_a_densely_sampled_curve():
    angle = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    ring = 0.1 * np.column_stack([np.cos(angle), np.sin(angle), 0 * angle])
    assert np.linalg.norm(polyline(ring, closed=True), axis=1) == pytest.approx(0.1, abs=1e-6)
