"""An operator steers the tool over the surface, on a geared arm."""

import numpy as np
import pytest
from support.cell import INTERFACES, scanned, steer_for
from support.jobs import on_table
from support.loop import Loop

from compliant_control import Controller, load_scenario
from compliant_control.errors import Refused, ScenarioError
from compliant_control.scenario import changed

BOX = [[0.51, -0.05, 0.2], [0.59, 0.05, 0.2]]
STEER = {"type": "steer", "point": [0.55, 0, 0.2], "region": BOX, "speed": 0.04, "lift_after": 2}


def pressing(path=None, interface="torque", **more):
    scenario = on_table(STEER | (path or {}), "geared_six_joint", force={"target": 10}, **more)
    return Loop(changed(scenario, INTERFACES[interface])).until_phase("slide")


def place(loop):
    return loop.truth["position"][-1]


@pytest.mark.parametrize("interface", INTERFACES)
def test_5_newtons_are_held_on_breathing_tissue_at_5_cm_a_second(interface):
    loop = scanned(load_scenario("steering", INTERFACES[interface]))
    assert loop.phases == ["slide"] and loop.force_error() < 0.3
    assert loop.telemetry["stiffness"][-1] < 2000  # It has 1000 N/m, and rose at the touchdown.
    assert np.median(loop.telemetry["speed"]) == pytest.approx(0.05, rel=0.03)
    assert np.ptp(loop.truth["position"][:, 1]) > 0.13


@pytest.mark.parametrize("interface", INTERFACES)
def test_in_silence_the_tool_stops_keeps_its_force_and_then_lifts(interface):
    loop = steer_for(pressing(interface=interface), 0.6, (0, 1.0, 0.5))  # Too fast, and upward.
    assert loop.telemetry["speed"].max() < 0.0405
    stopped = place(loop.run(0.7))
    assert 0.01 < stopped[1] < 0.04
    assert place(loop.run(1.0)) == pytest.approx(stopped, abs=3e-4)
    assert loop.truth["force"][-1] == pytest.approx(10, abs=1)
    loop.until(lambda: loop.controller.completed, 4)
    assert loop.truth["force"][-1] == 0


def test_it_slides_along_the_region_and_stops_in_its_corner():
    outline = [[0.51, -0.05, 0.2], [0.59, -0.05, 0.2], [0.55, 0.05, 0.2]]
    loop = steer_for(pressing({"region": outline}).forget(), 4, (0.02, 0.04, 0))
    x, y, _ = loop.telemetry["position_target"].T
    assert (np.abs(x - 0.55) <= 0.4 * (0.05 - y) + 2e-4).all()
    assert place(loop)[:2] == pytest.approx([0.55, 0.05], abs=0.003)


@pytest.mark.parametrize("interface", INTERFACES)
def test_it_turns_within_its_range_and_a_twist_may_be_in_its_own_axes(interface):
    loop = pressing({"turn": 0.6}, interface)
    first = loop.truth["heading"][-1]
    heading = steer_for(loop, 2.5, (0, 0, 0), (0, 0, 2.0)).truth["heading"][-1]
    assert np.cross(first, heading)[2] == pytest.approx(np.sin(0.6), abs=0.02)
    start = place(loop)
    moved = place(steer_for(loop, 1.0, (0.02, 0, 0), in_tool=True)) - start
    assert moved / np.linalg.norm(moved) == pytest.approx(heading, abs=0.06)


@pytest.mark.parametrize("interface", INTERFACES)
def test_it_follows_an_unknown_surface(interface):
    dome = {"type": "sphere", "center": [0.55, 0, -0.1], "radius": 0.3}
    loop = pressing(None, interface, surface={"type": "unknown"}, plant__surface=dome)
    steer_for(loop.forget(), 4, (0, 0.02, 0))
    assert loop.phases == ["slide"] and loop.force_error() < 1.5
    assert place(loop)[1] == pytest.approx(0.05, abs=0.003)


def test_a_resume_sets_down_where_it_was_steered_to():
    loop = steer_for(pressing(), 0.8, (0.03, 0.02, 0), (0, 0, 0.5)).run(0.6)
    left = loop.truth[-1]
    loop.controller.pause()
    loop.until_rest().controller.resume()
    back = loop.until_phase("slide").run(0.5).truth[-1]
    assert back["position"] == pytest.approx(left["position"], abs=0.001)
    assert back["heading"] == pytest.approx(left["heading"], abs=0.03)


@pytest.mark.parametrize("twist", [(0, np.nan, 0), (1, 2), "fast", (np.inf, 0, 0)])
def test_a_twist_that_is_none_is_refused(twist):
    with pytest.raises(Refused, match="three finite numbers"):
        Controller(load_scenario("steering")).steer(twist)


@pytest.mark.parametrize(
    ("path", "said"),
    [
        ({"point": [0.6, 0, 0.2]}, "outside path.region"),
        ({"region": [BOX[0], BOX[1], [0.51, 0.05, 0.2], [0.59, -0.05, 0.2]]}, "not convex"),
        ({"region": [[0.5, 0, 0.2], [0.6, 0, 0.2]]}, "no area"),
    ],
)
def test_a_region_that_will_not_do_says_why(path, said):
    with pytest.raises(ScenarioError, match=said):
        Controller(on_table(STEER | path))
