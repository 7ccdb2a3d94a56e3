"""The experiments, in closed loop, and what follows from them."""

import numpy as np
import pytest
from support.geared import geared, score
from support.identified import errors
from support.loop import Loop
from support.position import positioned

from compliant_control import Controller, load_scenario
from compliant_control.errors import Refused
from compliant_control.model.arm import Arm
from compliant_control.offline import identify_offline, run_offline
from compliant_control.plant.start import start_positions
from compliant_control.scenario import changed

TOOL = {
    "plant.tool_mass": 1.2,
    "plant.tool_center": [0.01, 0, -0.03],
    "plant.sensor_bias": [1, -2, 3, 0.1, 0, 0],
    "plant.sensor_sign": "by_tool",
    "plant.sensor.delay": 0.02,
    "plant.sensor.drift": 0,
}


def identifying(scenario, truth=None):
    loop = Loop(scenario, truth)
    loop.controller.identify()
    return loop


def travel(rows):
    return np.degrees(np.abs(rows["positions"] - rows["positions"][0]).max())


def test_it_measures_a_geared_arm_whose_job_then_goes_better():
    scenario = geared("ur", "motor", TOOL, draw=7)
    loop = identifying(scenario, changed(scenario, {"robot.payload_mass": 1.2}))
    loop.until(lambda: loop.controller.identified, seconds=60)
    assert loop.phases == ["hold", "identify", "hold"]
    assert travel(loop.telemetry) < 10 and loop.peak_force == 0

    settings = loop.controller.identified
    findings = loop.controller.identification.findings
    found = errors(changed(scenario, {"robot.payload_mass": 1.2}), findings)
    assert found["delay"] < 0.5 and found["side"]
    assert max(found["rotor"], found["friction"], found["mode"]) < 0.1
    assert settings["robot"]["payload_mass"] == pytest.approx(1.2, abs=0.3)
    assert settings["robot"]["ripple"]["periods"][:3] == [200] * 3
    sensor = settings["sensor"]
    assert sensor["sign"] == "by_tool"
    assert sensor["tool_mass"] == pytest.approx(1.2, abs=0.03)
    assert sensor["tool_center"] == pytest.approx(TOOL["plant.tool_center"], abs=0.003)
    assert sensor["bias"] == pytest.approx(TOOL["plant.sensor_bias"], abs=0.15)
    assert sensor["delay"] == pytest.approx(0.021, abs=0.004)
    assert findings.measured["sensor_noise"] == pytest.approx(scenario.plant.force_noise, rel=0.1)

    job = score(run_offline(changed(scenario, findings.flat)))
    assert job["completed"] and job["force_rms_error"] < 0.5 and job["path_rms_error"] < 4e-4


def test_a_ripple_of_the_torque_is_told_from_one_of_the_angle_and_cancelled():
    scenario = load_scenario("geared", {"control.rate": 250, "plant.gearbox.transmission_error": 0})
    sizes = np.array([0.8, 1.2, 0.5])

    def rippling(loop):
        plant = loop.plant
        advance = plant.advance

        def turned():  # When the command acts.
            return 202 * (plant.positions + 0.008 * plant.velocities) + 1

        plant.advance = lambda command: advance(command - sizes * np.sin(turned()))
        return loop

    controller = rippling(identifying(scenario)).until_rest().controller
    ripple = controller.identified["robot"]["ripple"]
    assert ripple["periods"] == [202] * 3 and max(ripple["error"]) < 2e-5
    assert ripple["torque"] == pytest.approx(sizes, rel=0.15)
    known = changed(scenario, controller.identification.findings.flat)
    before, after = (
        rippling(Loop(told)).until_phase("retract").force_error()
        for told in (changed(known, {"robot.ripple.periods": 0}), known)
    )
    assert after < 0.6 * before


def test_lists_are_in_the_users_order_and_a_rigid_arm_gets_no_gearboxes():
    settings = {
        "control.rate": 250,
        "robot.joints": list(Arm(load_scenario("default")).joint_names[::-1]),
        "plant.joint_friction": [0.5, 1.0, 2.0],
        "plant.delay": 0.008,
        "plant.mass_scale": 1.1,
    }
    findings = identify_offline(load_scenario("default", settings)).findings
    assert findings.flat["robot.joint_friction"] == pytest.approx([0.5, 1.0, 2.0], rel=0.05)
    assert findings.flat["driver.delay"] == pytest.approx(0.008, abs=0.001)
    assert not {"robot.gearing", "robot.rotor_inertia", "robot.payload_mass"} & set(findings.flat)
    assert {"first mode", "sensor sign", "sensor delay"} <= set(findings.not_measured)


@pytest.mark.parametrize(("row", "side"), [("ur_125", "link"), ("panda_100", "motor")])
def test_it_measures_the_lag_of_a_position_servo(row, side):
    scenario = positioned(row, side, {"driver.delay": None, "plant.servo.repeats": 0.05}, draw=1)
    identification = identify_offline(scenario)
    findings = identification.findings
    found = errors(scenario, findings)
    assert identification.elapsed < 60 and travel(identification.rows) < 10
    assert found["delay"] < 0.5 and "robot" not in findings.settings
    assert "rotor inertia" in findings.not_measured
    if side == "link":
        assert found["side"] and found["mode"] < 0.2


def test_a_driver_that_echoes_its_commands_gives_no_lag():
    servo = {"plant.servo.echoes": True, "plant.servo.dead_time": 0.1}
    findings = identify_offline(positioned("panda_100", "motor", servo)).findings
    assert "driver.delay" not in findings.flat and "delay" in findings.not_measured
    assert "reports its commands" in findings.warnings[0]


@pytest.mark.parametrize("positional", [False, True])
@pytest.mark.parametrize("swapped", [(1, 2), (3, 5)])
def test_swapped_commands_are_named_with_the_order_that_mends_them(swapped, positional):
    settings = {"driver.adds_gravity": not positional}
    loop = identifying(positioned("ur_125") if positional else geared("ur", "motor", settings))
    order = np.arange(6)
    order[list(swapped)] = swapped[::-1]
    advance = loop.plant.advance
    loop.plant.advance = lambda command: advance(command[order])
    loop.until(lambda: loop.command.fault, seconds=8)
    names = ", ".join(np.array(loop.controller.joint_names)[order])
    loop.run(0.02)
    assert loop.controller.needs_driver
    assert f"driver.command_joints: [{names}]" in loop.controller.fault_message
    assert loop.controller.identified is None
    assert loop.plant.time < 0.2 if positional else travel(loop.telemetry) < 5


@pytest.mark.parametrize("told", [False, True])
def test_a_wrong_adds_gravity_ends_it_at_once(told):
    settings = {"driver.adds_gravity": told, "plant.adds_gravity": not told}
    loop = identifying(geared("ur", "motor", settings)).until_rest(5)
    assert loop.command.fault == "gravity_mismatch" and travel(loop.telemetry) < 3
    assert "driver.adds_gravity" in loop.controller.identification.problem


def test_it_keeps_clear_of_an_obstacle_that_it_would_otherwise_hit():
    scenario = load_scenario("default", {"control.rate": 250})
    free = identifying(scenario).run(7).truth["position"]
    farthest = free[np.linalg.norm(free - free[0], axis=1).argmax()]
    ball = {"type": "sphere", "center": farthest.tolist(), "radius": 0.02}
    loop = identifying(changed(scenario, {"obstacles": {"ball": ball}})).run(12)
    assert loop.command.phase == "identify" and travel(loop.telemetry) > 2
    assert np.linalg.norm(loop.truth["position"] - farthest, axis=1).min() > 0.04


def test_a_tool_at_the_part_is_refused_and_stays():
    scenario = load_scenario("default")
    arm = Arm(scenario)
    start = start_positions(scenario, arm)
    plane = {"type": "plane", "point": (arm.tool_pose(start).translation - [0, 0, 0.013]).tolist()}
    loop = identifying(changed(scenario, {"surface": plane, "plant.start": start.tolist()}))
    loop.until_rest(3)
    assert "too near the workpiece" in loop.controller.identification.problem
    assert loop.phases == ["hold"] and loop.controller.identified is None


def test_stop_ends_it_and_the_task_still_runs():
    loop = identifying(load_scenario("default", {"control.rate": 500})).run(4)
    with pytest.raises(Refused, match="already running"):
        loop.controller.identify()
    loop.controller.stop()
    loop.until_rest(3)
    assert "stopped" in loop.controller.identification.problem
    assert loop.controller.identified is None
    loop.controller.start()
    loop.until_phase("slide")


def test_a_dry_run_refuses():
    with pytest.raises(Refused, match="dry run"):
        Controller(load_scenario("default"), shadow=True).identify()
