"""The controller takes the arm from its driver and gives it back, in lockstep on DDS."""

import signal
from importlib.util import find_spec

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from std_msgs.msg import Float64MultiArray
from support.driven import ARMS, HOLDING, MANAGED, OURS, DrivenArm, managed_arm
from support.interfaces import provide_service_types
from support.nodes import QUICK, node_bench
from support.recordings import gives_its_torques_back, read_whole

TARGET = 20
JUMP = 2e-3
"""Metres that the tool may move when the arm changes hands."""
SAG = 5e-3
"""The same, as the controller takes an arm that is heavier than it is told. The jog is 30 mm."""
SWAY = 5e-3
"""m/s at which a geared arm still counts as held."""


@pytest.fixture(scope="module")
def cell(tmp_path_factory):
    """The checklist's test hands a rigid arm over, too."""
    folder = tmp_path_factory.mktemp("cell")
    with managed_arm(folder, ARMS["geared"]) as arm:
        arm.start_controller(record=str(folder / "run"))
        yield arm


@pytest.fixture
def arm(cell):
    """Held by its driver, with no fault latched."""
    cell.ask("hand_back")
    cell.until(lambda: cell.holder == "holding" and cell.ask("clear_fault"))
    cell.until(lambda: cell.status == ("hold", None))
    return cell


def slide(arm):
    arm.until(lambda: arm.ask("start"))
    arm.until(lambda: arm.status[0] in ("slide", "fault"))
    arm.run_for(0.2)
    assert arm.status == ("slide", None), arm.log
    arm.until(lambda: arm.holder == "effort")


def is_handed_back(arm):
    return arm.until(lambda: arm.holder == "holding")


def is_free_and_still(arm):
    arm.run_for(0.2)
    last = arm.trace("plant_node", last=20)["row"]
    return last["peak_force"].max() == 0 and last["speed"].max() < SWAY


def check_takes_it_where_it_is(arm, take):
    began_ns = arm.now_ns
    take()
    arm.until(lambda: arm.holder == "effort")
    arm.run_for(1.0)
    assert arm.status == ("hold", None), arm.log
    assert arm.travel(began_ns) < SAG


def test_it_stands_by_while_the_arm_is_moved_and_takes_it_where_it_is(arm):
    arm.until(lambda: f"hold; standing by: {HOLDING} has the arm" in arm.health().message)
    assert arm.health().level == DiagnosticStatus.OK
    arm.jog_aside([0.1, 0.0, 0.0])
    assert arm.status == ("hold", None)
    check_takes_it_where_it_is(arm, lambda: arm.ask("take_arm"))
    arm.until(lambda: {v.key: v.value for v in arm.health().values}["active_controller"] == OURS)
    assert arm.ask("hand_back") and is_handed_back(arm)

    arm.jog_aside([-0.1, 0.0, 0.0])
    check_takes_it_where_it_is(arm, lambda: arm.pendant("switch", True))
    assert arm.ask("hand_back") and is_handed_back(arm)


def test_the_sensor_can_be_tared_while_the_driver_holds_the_arm(arm):
    arm.run_for(0.5)
    assert arm.ask("tare") and arm.holder == "holding"


def test_start_takes_the_arm_for_the_job_alone(arm):
    slide(arm)
    assert arm.ask("stop") and is_handed_back(arm)
    assert is_free_and_still(arm) and arm.status == ("hold", None)
    assert "the job has ended" in arm.log


def test_an_arm_that_was_taken_is_kept_until_it_is_asked_for_even_in_mid_job(arm):
    arm.until(lambda: arm.ask("take_arm"))
    assert arm.ask("start") and arm.ask("stop")
    arm.run_for(1.0)
    assert (arm.status, arm.holder) == (("hold", None), "effort")
    slide(arm)
    answer = arm.bench.ask("hand_back")
    assert answer.success and "once it rests" in answer.message
    assert is_handed_back(arm) and is_free_and_still(arm) and arm.status == ("hold", None)


def test_start_is_refused_while_the_arm_moves_or_the_manager_will_not_switch(arm):
    jog = arm.bench.talk(Float64MultiArray, "plant_node/jog")
    jog(Float64MultiArray(data=[0.1, 0.0, 0.0]))
    arm.until(lambda: arm.telemetry(last=1)["row"]["velocities"][0, 0] > 0.09)
    arm.run_for(0.1)
    assert f"The arm moves, under {HOLDING}" in arm.bench.ask("start").message
    arm.pendant("run_program", False)
    arm.until(lambda: "program is stopped" in arm.bench.ask("start").message)
    arm.pendant("run_program", True)
    assert arm.status == ("hold", None)


def test_a_program_that_stops_and_resumes_is_a_fault_and_no_leap(arm):
    slide(arm)
    stopped_ns = arm.pendant("run_program", False)
    arm.until(lambda: arm.status == ("fault", "not_following"))
    arm.run_for(1.0)
    for service in ("start", "take_arm"):
        assert "not_following is latched" in arm.bench.ask(service).message
    resumed_ns = arm.pendant("run_program", True)
    arm.until(lambda: arm.holder != "none")
    assert is_handed_back(arm)
    arm.run_for(0.5)
    assert arm.travel(resumed_ns) < 0.025
    assert arm.truth(stopped_ns)["peak_force"].max() < 3 * TARGET


@pytest.mark.parametrize("failure", ["withhold_states", "freeze_states"])
def test_an_arm_that_cannot_be_seen_goes_back_to_its_driver(arm, failure):
    slide(arm)
    arm.pendant(failure, True)
    assert is_handed_back(arm)
    arm.run_for(1.0)
    failed_ns = arm.last_slid_ns
    truth = arm.truth(failed_ns)
    assert arm.status[0] == "fault" and truth["speed"][-1] < SWAY
    assert truth["peak_force"].max() < 3 * TARGET and truth["speed"].max() < 0.5
    assert arm.travel(failed_ns) < 0.05
    assert "stays with its driver" in arm.bench.ask("take_arm").message
    arm.pendant(failure, False)


def test_deactivate_hands_back_and_the_run_replays_and_activate_takes_it_where_it_is(arm):
    slide(arm)
    assert arm.change_state("deactivate").success and is_handed_back(arm)
    recording = read_whole(arm.bench.sandbox.folder / "run")
    assert {"stand_by", "take_over"} <= {request.name for request in recording.requests}
    assert gives_its_torques_back(recording)
    with arm.unpowered():
        assert is_free_and_still(arm)
        arm.jog_aside([0.1, 0.0, 0.0])
    assert arm.change_state("activate").success
    arm.until(lambda: arm.status == ("hold", None))
    check_takes_it_where_it_is(arm, lambda: arm.until(lambda: arm.ask("take_arm")))
    assert arm.ask("hand_back")


def test_ctrl_c_in_mid_slide_leaves_the_arm_with_its_driver(arm):
    slide(arm)
    interrupted_ns = arm.hit(signal.SIGINT)
    arm.until(lambda: not arm.controller.running)
    assert arm.controller.process.returncode == 0 and is_handed_back(arm)
    left_ns = arm.now_ns
    with arm.unpowered():
        arm.run_for(0.5)
        assert is_free_and_still(arm)
    assert arm.travel(left_ns) < JUMP
    assert np.max(arm.truth(interrupted_ns)["peak_force"]) < 1.5 * TARGET
    assert "Traceback" not in arm.log and "can fall" not in arm.log


def test_autostart_takes_the_arm_does_the_job_and_gives_it_back(tmp_path):
    """The manager's name is absolute, and yet neither node leaves the simulation's namespace."""
    with managed_arm(tmp_path, {"path.laps": 0.05, "driver.manager": "/cell/manager"}) as arm:
        arm.until(lambda: arm.holder == "holding")
        options = {"autostart": True, "exit_when_done": True, "record": str(tmp_path / "run")}
        controller = arm.bench.start("controller_node", arm.settings | options)
        services = arm.bench.node.get_service_names_and_types
        names = arm.until(lambda: [name for name, _ in services() if "switch_controller" in name])
        arm.until(lambda: not controller.running)
        assert is_handed_back(arm) and controller.process.returncode == 0
    assert names == [f"{arm.bench.sandbox.namespace}/cell/manager/switch_controller"]
    recording = read_whole(tmp_path / "run")
    assert recording.outcome.completed and gives_its_torques_back(recording)


@pytest.mark.parametrize(
    ("has_types", "words"), [(True, "does not answer"), (False, "Install controller_manager_msgs")]
)
def test_without_a_manager_it_warns_and_does_the_job(tmp_path, has_types, words):
    if not has_types and find_spec("controller_manager_msgs"):
        pytest.skip("controller_manager_msgs is installed")
    with node_bench(tmp_path) as bench:
        if has_types:
            provide_service_types(bench.sandbox.environment)
        arm = DrivenArm(bench, QUICK, {})
        arm.start_controller(autostart=True, **MANAGED)
        arm.until(lambda: arm.status == ("slide", None) and "can fall" in arm.log)
        for service in ("take_arm", "hand_back"):
            answer = bench.ask(service)
            assert not answer.success and words in answer.message
        assert arm.status == ("slide", None) and arm.log.count("can fall") == 1
