"""When an application's controller falls silent, the guard holds the system as a fault would."""

import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from support.guarded import guarded_arm

from compliant_control import Controller, load_scenario
from compliant_control.applications import make_plant
from compliant_control.applications.shared_load.plant import HELD

SYSTEMS = ["gripped_load", "shared_load", "stewart_platform", "juggling"]


def step(controller, plant):
    controller.note_motion(plant.motion)
    return controller.step(plant.time, plant.positions, plant.velocities, plant.wrench)


def take_over(scenario, after, prepare=lambda controller: None):
    """The plant and the guard, once that has taken over in mid-work and come to rest."""
    plant, controller = make_plant(scenario), Controller(scenario)
    prepare(controller)
    guard = Controller(scenario, autostart=False)
    guard.stand_by()
    while plant.time < after:
        command = step(controller, plant)
        assert step(guard, plant).fault is None
        guard.note_applied(command.torque)
        plant.advance(command.torque)
    assert command.phase == "work"
    guard.take_over()
    last, most = command.torque, 1.001 * guard.system.pipeline.output.most_change
    while plant.time < after + 2.5:
        command = step(guard, plant)
        assert np.all(np.abs(command.torque - last) <= most)
        plant.advance(last := command.torque)
    assert (command.fault, guard.at_rest) == ("guard_takeover", True)
    return plant, guard


@pytest.mark.parametrize("after", [0.9, 1.7])
@pytest.mark.parametrize("name", SYSTEMS)
def test_the_guard_brings_the_system_to_rest(name, after):
    plant, _ = take_over(load_scenario(name, {"plant.mass_scale": 1.1}), after)
    assert np.abs(plant.velocities).max() < 0.02
    assert getattr(plant, "held", True)


@pytest.mark.parametrize("name", SYSTEMS)
def test_frozen_states_are_a_fault_and_call_for_the_driver(name):
    scenario = load_scenario(name)
    plant, controller = make_plant(scenario), Controller(scenario)
    while plant.time < 1.5:
        plant.advance(step(controller, plant).torque)
    assert not controller.needs_driver
    states = plant.positions.copy(), plant.velocities.copy()
    while plant.time < 1.85:
        controller.note_motion(plant.motion)
        command = controller.step(plant.time, *states, plant.wrench)
        plant.advance(command.torque)
    assert (command.fault, controller.needs_driver) == ("frozen_joints", True)


@pytest.mark.parametrize("name", SYSTEMS[:2])
def test_the_guard_keeps_a_squeeze_that_was_raised(name):
    scenario = load_scenario(name)
    raised = 1.2 * scenario.force.peak
    _, guard = take_over(scenario, 1.5, lambda c: c.change({"force.target": raised}))
    assert guard.system.pipeline.estimate.squeeze == pytest.approx(raised, rel=0.05)


def test_a_load_is_not_dropped_when_its_controller_is_killed(tmp_path):
    settings = {"scenario": "gripped_load", "control.rate": 250, "path.laps": 1000}
    with guarded_arm(tmp_path, settings, {"takeover_after": 0.04}) as arm:
        arm.start_controller()
        arm.until(lambda: arm.ask("start"))
        arm.run_for(1.5)
        assert arm.status == ("work", None) and not arm.engaged
        arm.hit(signal.SIGKILL)
        arm.until(lambda: arm.engaged)
        arm.run_for(2.0)
        truth = arm.trace("plant_node", last=100)["row"]
        assert truth["extra"][:, HELD].all() and truth["speed"].max() < 0.002


def test_a_system_that_must_not_hold_still_is_refused_a_guard(tmp_path):
    program = """
import sys
from compliant_control.applications.juggling.settings import Juggling
from compliant_control.ros.guard_node import main
Juggling.guarded = False
sys.exit(main(["guard_node", "--ros-args", "-p", "scenario:=juggling"]))
"""
    (tmp_path / "unguarded.py").write_text(program)
    environment = os.environ | {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
    command = [sys.executable, tmp_path / "unguarded.py"]
    child = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=120)
    assert child.returncode == 2
    assert "cannot be guarded" in child.stderr and "Traceback" not in child.stderr
