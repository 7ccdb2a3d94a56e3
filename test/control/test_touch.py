"""Surfaces that are unknown, or not where they are described."""

import numpy as np
import pytest
from support.loop import Loop, rough

from compliant_control import load_scenario
from compliant_control.control.phases import SLIDE
from compliant_control.offline import run_offline
from compliant_control.report.page import write_report

UNKNOWN = {"surface": {"type": "unknown", "approach": [0, 0, -1]}, "path.speed": 0.05}
UNKNOWN |= {"path.laps": 0.35}
MISPLACED = {"plant.surface_offset": [0.006, 0, 0.008], "plant.surface_rpy": [0.087, 0, 0]}


def degrees_off(loop):
    """Of the felt normal from the true one, at full speed."""
    rows = loop.telemetry
    alike = np.sum(rows["normal"] * loop.truth["normal"], axis=1)
    return np.degrees(np.arccos(alike.clip(max=1)))[rows["speed"] > 0.98 * rows["speed"].max()]


@pytest.mark.parametrize(
    ("arm", "friction", "stiffness"),
    [
        ("three_joint", 0.0, 1e5),
        ("three_joint", 0.6, 1e5),
        ("three_joint", 0.3, 2e3),
        ("three_joint", 0.3, 1e6),
        ("panda", 0.3, 1e5),
    ],
)
def test_an_unknown_surface_is_found_and_felt(arm, friction, stiffness):
    loop = Loop(rough(arm, UNKNOWN | {"plant.friction": friction, "plant.stiffness": stiffness}))
    sliding = loop.until_rest().telemetry["phase"] == SLIDE
    assert loop.controller.completed
    assert loop.truth["normal"][sliding, 2].min() < np.cos(np.radians(28))
    assert loop.truth["force"][sliding].min() > 10
    assert loop.force_error() < 1.0
    assert degrees_off(loop).max() < 3
    rows = loop.telemetry[sliding]
    assert rows["friction"][-1000] == pytest.approx(friction, abs=0.02)
    assert 0.5 < np.median(rows["stiffness"]) / stiffness < 2
    loop.assert_unloaded_and_still()


def test_the_contact_point_keeps_to_the_path_on_a_slope():
    loop = Loop(rough("three_joint", UNKNOWN)).into_slide().forget().run(3)
    contact = loop.truth["position"] - 0.01 * loop.truth["normal"]
    off = np.hypot(*(contact[:, :2] - [0.8, 0]).T) - 0.1
    assert np.abs(off).max() < 0.002  # The ball's centre is up to 5 mm to one side of it.


def test_an_unknown_surface_that_is_not_there_is_a_fault():
    loop = Loop(rough("three_joint", UNKNOWN | {"plant.surface_offset": [0, 0, -0.2]}))
    assert loop.until_fault() == "contact_not_found"


@pytest.mark.parametrize("factor", [0, -1, np.nan])
def test_a_sensor_that_fails_on_an_unknown_surface_is_a_fault(factor):
    loop = Loop(rough("three_joint", UNKNOWN)).into_slide()
    loop.meddle = lambda t, q, v, w: (t, q, v, factor * w)
    assert loop.until_fault()
    assert loop.peak_force < 3 * 20


def test_a_misplaced_surface_is_corrected_unless_that_is_turned_off():
    felt, blind = (
        Loop(rough("three_joint", MISPLACED | {"control.feels_surface": on})).until_rest()
        for on in (True, False)
    )
    assert degrees_off(felt)[500:].max() < 1 < degrees_off(blind).mean()
    assert felt.force_error() < min(0.3, blind.force_error())


def test_a_surface_that_is_as_described_is_left_alone():
    loop = Loop(rough("three_joint", {"plant.surface_offset": [0, 0, 0]})).until_rest()
    assert degrees_off(loop).max() < 1e-4


def test_the_report_shows_what_was_felt(tmp_path):
    page = write_report(run_offline(rough("three_joint", UNKNOWN)), tmp_path).read_text("utf-8")
    assert "The surface, as estimated" in page and "Friction 0.30" in page


def test_a_sensor_that_drifts_sideways_does_not_tilt_the_normal_of_strokes_to_and_fro():
    loop = Loop(load_scenario("unknown", {"path.laps": 100, "plant.sensor.drift": 2 / 60}))
    loop.into_slide().run(50).forget().run(10)
    assert loop.command.phase == "slide", loop.controller.fault_message
    assert degrees_off(loop).max() < 3
