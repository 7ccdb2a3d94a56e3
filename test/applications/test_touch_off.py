"""A touch-off finds a misplaced part, on geared arms."""

import numpy as np
import pytest
from support.cell import INTERFACES, located_error, misplaced
from support.jobs import PAD, line, on_table
from support.loop import Loop

from compliant_control import Controller, load_scenario
from compliant_control.applications import make_plant
from compliant_control.control.telemetry import STROKE
from compliant_control.errors import ScenarioError
from compliant_control.offline import run_loop
from compliant_control.report.metrics import summarize, tallied
from compliant_control.report.page import notes
from compliant_control.scenario import changed
from compliant_control.task.probes import probes_of

QUICK = {"type": "touch_off", "range": 0.006, "count": 4}
RAISED = {"plant.surface_offset": [0, 0, 0.003], "plant.surface_rpy": [0.02, 0, 0]}


def run(scenario):
    controller = Controller(scenario)
    return run_loop(scenario, make_plant(scenario), controller, None, None), controller


def table_job(touch_off=QUICK, **more):
    job = [{"path": touch_off, "force": 10}, {"path": line(-0.04, 0.04, speed=0.04), "force": 15}]
    exact = {"plant.encoders.side": "link"}
    return changed(on_table(None, "geared_six_joint", job=job), RAISED | exact | more)


@pytest.mark.parametrize("interface", INTERFACES)
def test_a_part_8_mm_and_4_degrees_off_is_located(interface):
    scenario = misplaced(interface=interface)
    result, controller = run(scenario)
    fit = controller.touch_off
    shift, turn = located_error(scenario, controller.scenario.part)
    assert result.completed and shift < 5e-4 and turn < 0.3
    assert len(fit.points) == 9 and fit.unfixed == {"shifts": [], "turns": []}
    assert result.truth["peak_force"].max() < 15


@pytest.mark.parametrize("arm_class", ["franka", "ur", "iiwa"])
def test_every_arm_gets_points_that_fix_the_whole_pose(arm_class):
    """The Panda reaches no wall across x with full ease."""
    spots = probes_of(misplaced(arm_class), 0)
    leans = np.array([spot.axis for spot in spots])[:, :2]
    assert len(spots) == 9 and (np.abs(leans) > 0.3).any(axis=0).all()


def test_the_job_goes_on_where_the_part_is_and_is_scored_there():
    result, controller = run(table_job())
    fit = controller.touch_off
    assert fit.turn == pytest.approx(0.02, abs=0.002)
    assert "do not fix it along x, along y, about z" in fit.summary
    result = tallied(result)
    summary = summarize(result)
    assert summary["passed"] and [stroke["step"] for stroke in summary["strokes"]] == [1] * 4 + [2]
    assert result.worked.part == fit.part and fit.summary in notes(result)
    (wiped,) = result.totals.maps
    assert wiped.coverage > 0.95 and wiped.points[:, 2].mean() == pytest.approx(0.203, abs=2e-4)


def test_each_start_probes_from_the_described_place_with_the_tool_off():
    loop = Loop(table_job())
    controller = loop.controller
    powered = set()
    while not controller.completed and loop.plant.time < 120:
        loop.run(0.1)
        if controller.tool_on:
            powered.add(controller.telemetry[STROKE])
    assert powered == {4} and controller.scenario.part.position != (0, 0, 0)
    controller.start()
    assert controller.scenario.part.position == (0, 0, 0) and controller.touch_off is None


def test_a_poor_fit_stops_the_job_and_a_resume_probes_again():
    dome = {"type": "sphere", "center": [0.55, 0, -0.3], "radius": 0.5}
    points = [[0.55, 0, 0.2], [0.6, 0.03, 0.2], [0.5, 0.03, 0.2], [0.55, -0.06, 0.2]]
    scenario = table_job(QUICK | {"points": points}, **{"plant.surface": dome})
    loop = Loop(scenario)
    controller = loop.controller
    loop.until(lambda: loop.command.fault, 120).until_rest()
    assert (controller.state, loop.command.fault) == ("fault", "poor_fit")
    assert "Point 1 misses the fitted part by 2." in controller.fault_message
    assert controller.scenario.part == scenario.part and loop.telemetry["stroke"].max() == 3
    controller.clear_fault()
    controller.resume()
    assert loop.until_phase("approach").telemetry["stroke"][-1] == 0


@pytest.mark.parametrize("share", [0.3, 0.69])
def test_a_pause_among_the_probes_loses_none(share):
    loop = Loop(table_job())
    controller = loop.controller
    loop.until(lambda: controller.progress > share, 120)
    controller.pause()
    loop.until_rest()
    controller.resume()
    loop.until(lambda: controller.completed, 120)
    heights = [z - 0.01 - 0.02 * y for _, y, z in controller.touch_off.points]
    assert heights == pytest.approx([0.203] * 4, abs=2e-4)


def test_a_job_that_is_impossible_where_the_part_was_found_does_not_run():
    points = [[0.55, 0.15, 0.2], [0.6, 0.2, 0.2], [0.5, 0.2, 0.2]]
    pin = {"type": "sphere", "center": [0.55, 0, 0.205], "radius": 0.002}
    loop = Loop(table_job(QUICK | {"points": points, "range": 0.01}, obstacles={"pin": pin}))
    loop.until(lambda: loop.command.fault, 120)
    assert loop.command.fault == "unreachable"
    assert "Where the part was found" in loop.controller.fault_message


def test_a_pad_touches_off_lying_flat():
    scenario = table_job(tool=PAD, **{"robot.tool_radius": 0, "plant.stiffness": 16000})
    result, controller = run(scenario)
    heights = [z - 0.02 * y for _, y, z in controller.touch_off.points]
    assert result.completed and heights == pytest.approx([0.203] * 4, abs=5e-4)


def test_a_cutter_probes_the_walls_and_cannot_fix_the_height():
    scenario = load_scenario("deburring", {"job": [{"path": QUICK | {"count": 6}, "force": 8}]})
    moved = {"plant.surface_offset": [0.003, -0.002, 0], "plant.surface_rpy": [0, 0, 0.01]}
    scenario = changed(scenario, moved | {"plant.encoders.side": "link"})
    result, controller = run(scenario)
    shift, turn = located_error(scenario, controller.scenario.part)
    assert result.completed and shift < 5e-4 and turn < 0.3
    assert controller.touch_off.unfixed["shifts"] == [pytest.approx([0, 0, 1], abs=0.01)]


@pytest.mark.parametrize(
    ("name", "settings", "said"),
    [
        ("six_joint", {"path": {"type": "touch_off"}}, "does not say where the part ends"),
        ("unknown", {"path": {"type": "touch_off"}}, "this one is unknown"),
        (
            "touch_off",
            {"job": [{"path": {"type": "touch_off", "range": 0.1}, "force": 5}]},
            "no face",
        ),
        ("touch_off", {"part.position": [3, 0, 0]}, "reaches no point"),
    ],
)
def test_a_touch_off_without_a_place_says_why(name, settings, said):
    with pytest.raises(ScenarioError, match=said):
        Controller(load_scenario(name, settings))


@pytest.mark.parametrize("interface", INTERFACES)
def test_a_spike_of_the_sensor_high_above_the_part_only_delays_the_touch(interface):
    loop = Loop(table_job(**INTERFACES[interface])).until_phase("approach").run(1.2)
    loop.meddle = lambda time, q, v, wrench: (time, q, v, wrench - [0, 0, 3, 0, 0, 0])
    loop.until_phase("press").meddle = None
    loop.until_phase("slide")
    assert loop.phases[-4:] == ["press", "approach", "press", "slide"]
