"""Pausing, resuming and replacing a job, on a geared arm."""

import numpy as np
import pytest
from support.cell import INTERFACES, interrupted, widest_gap
from support.jobs import line, on_table
from support.loop import Loop

from compliant_control import Controller, load_scenario
from compliant_control.control.phases import SLIDE
from compliant_control.control.requests import prepare
from compliant_control.errors import Refused, ScenarioError
from compliant_control.recording.thinning import Thinner
from compliant_control.report.metrics import summarize
from compliant_control.report.page import write_report
from compliant_control.scenario import changed
from compliant_control.scenario.order import Order
from compliant_control.task.order_text import order_text

LINE = line(-0.06, 0.06, speed=0.05)


def wiping(interface="torque", path=LINE, **more):
    return changed(on_table(path, "geared_six_joint", **more), INTERFACES[interface])


@pytest.mark.parametrize("fault", [None, "guard_takeover"])
@pytest.mark.parametrize("interface", INTERFACES)
def test_a_resumed_job_leaves_no_gap(interface, fault):
    loop = interrupted(wiping(interface), (0.25, 0.6), fault)
    assert loop.controller.state == "completed" and loop.phases.count("approach") == 3
    assert widest_gap(loop.telemetry, loop.truth, LINE["start"], np.array(LINE["end"])) < 0.001
    slid = loop.telemetry["progress"][loop.telemetry["phase"] == SLIDE]
    steps_back = -0.12 * np.diff(slid)[np.diff(slid) < 0]
    assert len(steps_back) == 2 and (steps_back >= 0.005).all() and (steps_back < 0.008).all()


def test_the_states_of_a_job():
    loop = Loop(wiping(), autostart=False).run(0.1)
    controller = loop.controller
    states = [controller.state]
    for request in (controller.pause, controller.resume):
        with pytest.raises(Refused, match="is ready"):
            request()
    for request in ("start", "pause", "resume", "stop", "start"):
        getattr(controller, request)()
        states.append(controller.state)
        if controller.state == "running":
            loop.until_phase("slide").run(0.3)
        else:
            loop.until_rest()
            states.append(controller.state)
            assert 0 < controller.progress < 1
    loop.until_rest()
    assert states == [
        "ready",
        "running",
        "pausing",
        "paused",
        "running",
        "stopping",
        "cancelled",
        "running",
    ]
    controller.stop()
    assert (controller.state, controller.progress) == ("completed", 1)


def test_stop_forgets_the_place_and_a_latched_fault_bars_resuming():
    loop = Loop(wiping()).into_slide()
    controller = loop.controller
    controller.trip("force_limit")
    loop.until_rest()
    with pytest.raises(Refused, match="Clear it first"):
        controller.resume()
    controller.clear_fault()
    controller.stop()
    with pytest.raises(Refused, match="no job to resume"):
        controller.resume()


def test_a_pause_at_any_moment_loses_no_stroke_and_repeats_none():
    steps = [{"path": line(y, y + 0.02, speed=0.05), "force": 10} for y in (-0.04, 0.0)]
    loop = Loop(wiping(path=None, job=steps))
    controller = loop.controller
    controller.pause()  # Before its first step.
    for phase in ("move_to_start", "approach", "press", "retract", "move_to_start", "retract"):
        loop.until_rest()
        assert controller.state == "paused"
        controller.resume()
        loop.until_phase(phase)
        controller.pause()
    loop.until_rest()
    slid = loop.telemetry[loop.telemetry["phase"] == SLIDE]
    assert controller.state == "completed" and (np.diff(slid["progress"]) >= 0).all()
    assert np.diff(slid["progress"]).max() < 0.01 and slid["progress"][0] < 0.01


def test_a_resume_need_not_wait_for_the_pause():
    loop = Loop(wiping()).into_slide()
    loop.controller.pause()
    loop.run(0.05).controller.resume()
    loop.until(lambda: loop.controller.completed)
    assert loop.phases.count("approach") == 2


def test_a_point_goes_on_for_the_time_that_was_left():
    point = {"type": "point", "point": [0.55, 0, 0.2], "duration": 3}
    loop = interrupted(wiping(path=point), (0.5,))
    assert np.sum(loop.telemetry["phase"] == SLIDE) * loop.plant.period == pytest.approx(
        3, abs=0.02
    )


def test_it_is_resumed_with_the_wrist_as_it_was_wound():
    circle = {"type": "circle", "center": [0.55, 0, 0.2], "radius": 0.03, "heading": "path"}
    loop = interrupted(wiping(path=circle | {"laps": 0.7, "speed": 0.03}), (0.9,))
    wrist = loop.telemetry["positions"][loop.telemetry["phase"] == SLIDE, -1]
    assert loop.controller.completed and np.abs(np.diff(wrist)).max() < 0.3


@pytest.mark.parametrize("resumed", [True, False])
def test_a_stroke_that_a_fault_cut_short_passes_once_it_is_resumed(resumed):
    scenario = wiping()
    loop = interrupted(scenario, (0.4,), "guard_takeover")
    thinner = Thinner(scenario, 6)
    if resumed:
        thinner.note_request(int(loop.telemetry["fault"].nonzero()[0][-1]) + 1, "resume")
    thinner.add(loop.telemetry, loop.truth)
    assert summarize(thinner.run(completed=True))["passed"] == resumed


@pytest.mark.parametrize("interface", INTERFACES)
def test_another_job_brings_its_part_its_heading_and_its_force_limit(interface, tmp_path):
    loop = Loop(
        wiping(interface, force={"target": 4}, plant__surface_offset=[0, 0, -0.05]), autostart=False
    )
    controller = loop.run(0.2).controller
    file = tmp_path / "firm.yaml"
    file.write_text(
        "part: {position: [0.55, 0, 0.15]}\nsurface: {type: plane, point: [0, 0, 0]}\n"
        "path: {type: line, start: [0, 0, 0], end: [0, 0.2, 0], speed: 0.04, heading: [-1, 1, 0]}\n"
        "force: {target: 30}\n"
    )
    controller.load_job(file)
    controller.start()
    last = loop.into_slide().truth[-1]
    assert last["force"] == pytest.approx(30, abs=2)
    assert last["heading"] == pytest.approx([-(0.5**0.5), 0.5**0.5, 0], abs=0.02)
    for request in (lambda: None, controller.pause):
        request()
        with pytest.raises(Refused, match="under way"):
            controller.load_job(file)


def test_a_job_for_another_tool_or_with_no_path_on_its_surface_changes_nothing():
    controller = Controller(wiping(), autostart=False)
    before = controller.job
    with pytest.raises(ScenarioError, match="for another tool"):
        controller.load_job("sanding")
    with pytest.raises(ScenarioError, match="no length on the surface"):
        controller.load_job(wiping(path={"type": "line", "start": [0.5, 0, 0], "end": [0.5, 0, 1]}))
    assert controller.job is before


def test_the_part_may_be_given_in_a_frame_that_is_fixed_to_the_root(tmp_path):
    urdf = load_scenario("six_joint").robot.urdf.read_text()
    mount = (
        '<link name="fixture"/><joint name="clamp" type="fixed"><parent link="base"/>'
        '<child link="fixture"/><origin xyz="0.55 0 0.1" rpy="0 0 1.57079632679"/></joint></robot>'
    )
    (file := tmp_path / "arm.urdf").write_text(urdf.replace("</robot>", mount))
    part = {"frame": "fixture", "position": [0.02, 0, 0.1]}
    settings = {
        "robot.urdf": str(file),
        "part": part,
        "surface": {"type": "plane", "point": [0, 0, 0]},
    }
    settings["path"] = {"type": "line", "start": [0, 0, 0], "end": [0.05, 0, 0]}
    path = Controller(load_scenario("six_joint", settings)).path
    assert path.rows[[1, -2], :3].ravel() == pytest.approx([0.55, 0.02, 0.21, 0.55, 0.07, 0.21])
    with pytest.raises(ScenarioError, match="no link that is fixed"):
        Controller(load_scenario("six_joint", settings | {"part": {"frame": "tool"}}))


def test_a_run_is_scored_and_drawn_by_the_job_that_was_sent(tmp_path):
    scenario = wiping()
    steps = [{"name": name, "path": line(0, 0.02), "force": 10} for name in ("one", "two")]
    text = order_text(Order.of(wiping(path=None, job=steps)))
    loop = Loop(scenario, autostart=False)
    prepare(loop.controller, "job", text)()
    loop.controller.start()
    loop.until(lambda: loop.controller.completed)
    thinner = Thinner(scenario, 6)
    thinner.note_request(0, "job", text)
    thinner.add(loop.telemetry, loop.truth)
    run = thinner.run(completed=True)
    assert [stroke["name"] for stroke in summarize(run)["strokes"]] == ["one", "two"]
    assert "in 2 steps" in write_report(run, tmp_path).read_text()
