"""A job as it is sent to a running controller."""

import json

import pytest

from compliant_control import load_scenario
from compliant_control.errors import ScenarioError
from compliant_control.scenario import to_dict
from compliant_control.scenario.order import Order, order_in_file, order_in_text
from compliant_control.task.mesh_file import self_contained
from compliant_control.task.order_text import order_text

LINE = "path: {type: line, start: [0, 0, 0], end: [0, 0.1, 0]}"


@pytest.mark.parametrize("name", ["sanding", "deburring", "mesh", "touch_off", "steering"])
def test_its_text_needs_no_file_and_gives_the_same_job(name):
    scenario = self_contained(load_scenario(name))
    order = order_in_text(order_text(order_in_file(name)), files=False)
    assert order.name == name and not order.differences(scenario)
    ours = to_dict(order.applied(load_scenario("geared_six_joint")))
    theirs = to_dict(scenario)
    assert all(ours[key] == theirs[key] for key in ("part", "surface", "job", "path", "force"))


def test_what_it_leaves_out_stays():
    sanding = load_scenario("sanding")
    moved = order_in_text("part: {position: [0.5, 0, 0.1]}").applied(sanding)
    assert (moved.job, moved.surface, moved.source) == (
        sanding.job,
        sanding.surface,
        sanding.source,
    )
    line = order_in_text(LINE).applied(sanding)
    assert (line.job, line.part, line.force) == (None, sanding.part, sanding.force)
    lighter = order_in_text("force: {target: 5}").applied(sanding)
    assert [step.force.target for step in lighter.steps] == [5, 5]


def test_obstacles_are_added_and_removed_by_name():
    scenario = load_scenario("obstacles")
    first, *others = scenario.obstacles
    ball = {"type": "sphere", "center": [1, 1, 1], "radius": 0.1}
    order = order_in_text(json.dumps({"obstacles": {first: None, "ball": ball}}))
    assert list(order.applied(scenario).obstacles) == [*others, "ball"]


def test_a_setting_that_cannot_change_is_a_warning_and_another_tool_a_refusal():
    scenario = load_scenario("six_joint")
    (warning,) = order_in_text("limits: {force: 30}").differences(scenario)
    assert warning.startswith("limits.force is 30")
    assert not Order.of(scenario).differences(scenario)
    with pytest.raises(ScenarioError, match="for another tool"):
        order_in_text("tool: {type: ball, radius: 0.02}").differences(scenario)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "holds no settings"),
        ("[1, 2]", "holds no settings"),
        ("prat: {}", "part"),
        ("format: 99", "format"),
        ("extends: juggling", "is an application"),
        ("job: [{path: {type: touch_off, range: 20}, force: 5}]", "range"),
    ],
)
def test_a_bad_one_says_why(text, said):
    with pytest.raises(ScenarioError, match=said):
        order_in_text(text)


def test_a_recorded_one_opens_no_file():
    with pytest.raises(ScenarioError, match="names a file"):
        order_in_text("surface: {type: mesh, file: part.stl}", files=False)
