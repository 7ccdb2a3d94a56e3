"""Whatever is wrong with the force sensor or its description, the arm does not slam."""

import numpy as np
import pytest
from support.arms import arm_scenario
from support.loop import Loop, rough

from compliant_control.errors import Refused

ARMS = ["three_joint", "six_joint", "panda"]
SHORT = {"path.laps": 0.3}


@pytest.mark.parametrize("arm", ARMS)
@pytest.mark.parametrize("target", [5, 20])
def test_a_wrong_sign_is_a_fault_at_first_touch(arm, target):
    loop = Loop(rough(arm, {"plant.sensor_sign": "by_tool", "force.target": target}))
    assert loop.until_fault() == "wrench_sign"
    assert "slide" not in loop.phases
    assert loop.peak_force < 3 * target


def test_the_right_sign_gives_the_same_run():
    usual, flipped = (
        Loop(arm_scenario("three_joint", overrides={"sensor.sign": sign})).into_slide()
        for sign in ("on_tool", "by_tool")
    )
    assert np.array_equal(usual.telemetry["wrench"], -flipped.telemetry["wrench"])
    assert np.array_equal(usual.truth["force"], flipped.truth["force"])


@pytest.mark.parametrize("arm", ARMS)
@pytest.mark.parametrize("stiffness", [3e3, 1e5])
@pytest.mark.parametrize(
    ("factor", "fault"), [(-1, "wrench_sign"), (np.nan, "non_finite_input"), (0, "sensor_mismatch")]
)
def test_a_wrench_that_goes_bad_in_mid_slide(arm, stiffness, factor, fault):
    loop = Loop(rough(arm, {"plant.stiffness": stiffness, "force.target": 15})).into_slide()
    loop.meddle = lambda t, q, v, w: (t, q, v, factor * w)
    assert loop.until_fault() == fault
    assert loop.peak_force < 3 * 15


@pytest.mark.parametrize("arm", ARMS)
def test_a_sensor_that_is_dead_from_the_start(arm):
    loop = Loop(rough(arm, {"force.target": 15}))
    loop.meddle = lambda t, q, v, w: (t, q, v, 0 * w)
    assert loop.until_fault() == "sensor_mismatch"
    assert loop.peak_force < 3 * 15


@pytest.mark.parametrize("arm", ["three_joint", "six_joint"])
def test_a_wrench_that_freezes_is_a_fault(arm):
    loop = Loop(rough(arm, {"path.laps": 3})).into_slide()
    frozen = loop.plant.wrench.copy()
    loop.meddle = lambda t, q, v, w: (t, q, v, frozen)
    assert loop.until_fault() == "sensor_mismatch"
    assert loop.peak_force < 2 * 20


def test_a_noisy_wrench_that_freezes_is_a_fault_before_the_tool_sinks_into_a_soft_surface():
    loop = Loop(rough("xarm7", {"force.target": 40, "plant.stiffness": 3e3})).into_slide()
    frozen = loop.plant.wrench.copy()
    loop.meddle = lambda t, q, v, w: (t, q, v, frozen)
    assert loop.run(0.55).command.fault == "sensor_mismatch"
    loop.until_rest(5).assert_unloaded_and_still()


def test_a_turned_sensor_behind_the_tip_gives_the_same_force():
    moved = {"sensor.position": [0, 0.01, -0.08], "sensor.rpy": [0.4, -0.9, 2.0]}
    aligned = Loop(arm_scenario("six_joint")).into_slide()
    turned = Loop(arm_scenario("six_joint", overrides=moved)).into_slide()
    assert np.abs(turned.telemetry["wrench"] - aligned.telemetry["wrench"]).max() > 10
    assert turned.truth["force"] == pytest.approx(aligned.truth["force"], abs=1e-3)


def test_a_sensor_that_lacks_the_moments_will_do():
    loop = Loop(arm_scenario("six_joint", overrides=SHORT))
    loop.meddle = lambda t, q, v, w: (t, q, v, [*w[:3], *[np.nan] * 3])
    assert loop.until_rest().force_error() < 0.3


@pytest.mark.parametrize(("tare", "least", "most"), [(True, 0, 0.1), (False, 2, 5)])
def test_a_bias_is_tared_in_free_space(tare, least, most):
    biased = {"plant.sensor_bias": [1, -1, 4, 0.1, 0, 0], "sensor.tare": tare}
    assert (
        least < Loop(arm_scenario("six_joint", overrides=biased)).into_slide().force_error() < most
    )


def test_a_tare_in_contact_is_refused():
    loop = Loop(arm_scenario("three_joint", overrides={"force.target": 5})).into_slide()
    with pytest.raises(Refused, match="not at rest, in the phase slide"):
        loop.controller.tare()
    pressed = {"plant.start": loop.plant.positions.tolist()}
    resting = Loop(arm_scenario("three_joint", overrides=pressed), autostart=False).until_rest()
    with pytest.raises(Refused, match="on or near the surface"):
        resting.controller.tare()


@pytest.mark.parametrize(("bias", "reads"), [(4, 0), (40, 40)])
def test_a_tare_by_hand_takes_only_what_can_be_a_bias(bias, reads):
    scenario = arm_scenario("six_joint", "plane", {"plant.sensor_bias": [0, 0, -bias, 0, 0, 0]})
    loop = Loop(scenario, autostart=False).until_rest()
    assert loop.telemetry["force"][-1] == pytest.approx(bias, abs=0.01)
    if reads:
        with pytest.raises(Refused, match="looks like contact"):
            loop.controller.tare()
    else:
        loop.controller.tare()
    assert loop.run(0.1).telemetry["force"][-1] == pytest.approx(reads, abs=0.01)


def turning_a_heavy_tool(described):
    over_a_pipe = {
        "surface": {"type": "cylinder", "center": [0.55, 0, 0.1], "axis": [1, 0, 0], "radius": 0.1},
        "path": {"type": "line", "start": [0.55, 0, 0.2], "end": [0.55, 0.173, 0.2]},
        "robot.payload_mass": 1.5,
        "plant.tool_mass": 1.5,
        "plant.tool_center": [0, 0.01, -0.05],
        "sensor.tool_mass": described,
        "sensor.tool_center": [0, 0.01, -0.05],
    }
    return Loop(arm_scenario("six_joint", overrides=over_a_pipe))


def test_a_heavy_tool_that_turns_by_60_degrees_brings_no_phantom_force():
    loop = turning_a_heavy_tool(described=1.5).until_phase("retract")
    assert loop.truth["normal"][-1, 2] == pytest.approx(0.5, abs=0.03)
    assert loop.force_error() < 0.1


def test_the_phantom_force_of_a_tool_that_is_not_described_is_named():
    loop = turning_a_heavy_tool(described=0)
    assert loop.until_fault() == "sensor_drift"
    assert "sensor.tool_mass" in loop.controller.fault_message


@pytest.mark.parametrize("arm", ARMS)
def test_with_no_sensor_the_observer_holds_the_force(arm):
    loop = Loop(arm_scenario(arm, overrides={"sensor.present": False, "plant.mass_scale": 1.05}))
    loop.meddle = lambda t, q, v, w: (t, q, v, None)
    assert loop.until_rest().controller.completed
    assert loop.force_error() < 1.0
