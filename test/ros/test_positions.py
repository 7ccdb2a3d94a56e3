"""Position commands over DDS: what reaches the driver from the controller and from the guard."""

import signal

import numpy as np
import pytest
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64
from support.driven import DrivenArm
from support.guarded import guarded_arm
from support.nodes import node_bench
from support.recordings import gives_its_torques_back, read_whole
from support.streamed import SCENARIO, STREAMED, TARGET, Wire, assert_smooth

from compliant_control.offline import run_offline
from compliant_control.ros.driver.interlock import BLIND
from compliant_control.ros.simulation import run_nodes
from compliant_control.scenario import changed


@pytest.mark.parametrize("command_type", ["array", "joint_trajectory"])
def test_each_message_type_gives_the_offline_run_bit_for_bit(command_type):
    names = ["wrist_roll", "elbow", "shoulder_pan", "wrist_pitch", "forearm_roll", "shoulder_lift"]
    driver = {"lockstep": True, "command_type": command_type, "command_joints": names}
    settings = {f"driver.{key}": value for key, value in driver.items()}
    scenario = changed(SCENARIO, settings | {"path.laps": 0.1})
    offline = run_offline(scenario)
    nodes = run_nodes(scenario)
    assert (nodes.completed, nodes.fault) == (True, None)
    assert nodes.telemetry["torque"].tobytes() == offline.telemetry["torque"].tobytes()
    assert nodes.truth.tobytes() == offline.truth.tobytes()


def slide_at(arm, share):
    """The tool's mean speed, once the controller has heard the slider."""
    arm.bench.talk(Float64, "plant_node/slider")(Float64(data=share))
    wanted = pytest.approx(share * SCENARIO.path.speed, abs=1e-4)
    arm.until(lambda: arm.telemetry(last=125)["row"]["speed"] == wanted)
    return arm.trace("plant_node", last=60)["row"]["speed"].mean()


def test_commands_stay_smooth_through_the_slider_a_paused_driver_and_a_shutdown(tmp_path):
    driver = {"lockstep": True, "command_type": "joint_state", "speed_topic": "speed_scaling"}
    settings = STREAMED | {f"driver.{key}": value for key, value in driver.items()}
    with node_bench(tmp_path) as bench:
        arm = DrivenArm(bench, settings, {})
        arm.start_controller(autostart=True, record=str(tmp_path / "bag"))
        shown = bench.listen(JointState, "controller_node/commanded_positions")
        arm.until(lambda: arm.status[0] == "slide" and shown)
        assert len(shown[-1].position) == 6 and not shown[-1].effort
        assert slide_at(arm, 0.1) == pytest.approx(0.01, rel=0.3)
        assert slide_at(arm, 0.0) < 1e-3
        assert bench.newest("plant_node")["force"] == pytest.approx(TARGET, abs=1)
        bench.talk(Float64, "plant_node/slider")(Float64(data=1.0))

        arm.pendant("switch", False)
        arm.until(lambda: arm.status == ("fault", "not_following"))
        arm.jog_aside([0.0, -0.02, 0.0, 0.0, 0.0, 0.0])
        arm.run_for(1)
        resumed_ns = arm.pendant("switch", True)
        arm.run_for(1)
        assert arm.travel(resumed_ns) < 3e-3

        arm.until(lambda: arm.ask("clear_fault"))
        assert arm.ask("start")
        arm.until(lambda: arm.status[0] == "slide")
        arm.hit(signal.SIGINT)
        arm.until(lambda: not arm.controller.running)
        assert arm.controller.process.returncode == 0
        assert "can fall" not in arm.log
        assert bench.newest("plant_node")["force"] == 0
    rows = arm.telemetry()["row"]
    assert (rows["torque"][0] == rows["positions"][0]).all()
    assert_smooth(rows["torque"])
    recording = read_whole(tmp_path / "bag")
    shares = [request.value for request in recording.requests if request.name == "scale_speed"]
    assert shares == [0.1, 0.0, 1.0]
    assert gives_its_torques_back(recording)


def move_unseen(arm, wire):
    """Commands stop while the joint states are lost, and set in again where the arm then is."""
    arm.pendant("withhold_states", True)
    arm.run_for(BLIND + 0.3)
    arm.pendant("switch", False)
    arm.jog_aside([0.2, 0.0, 0.0, 0.0, 0.0, 0.0], distance=0.01)
    arm.pendant("switch", True)
    assert len(wire.take())
    arm.run_for(0.1)
    assert not len(wire.take())
    seen_ns = arm.pendant("withhold_states", False)
    arm.run_for(0.7)
    assert len(wire.take()) > 10
    assert arm.travel(seen_ns) < 1e-3


def test_no_old_position_goes_out_and_the_guard_lifts_the_tool_of_a_killed_controller(tmp_path):
    """The loops run free, as only then do they notice that the states are lost."""
    task = {"force.target": TARGET, "control.approach_speed": 0.02}
    settings = STREAMED | task | {"driver.command_type": "joint_trajectory"}
    with guarded_arm(tmp_path, settings, {"takeover_after": 0.08}) as arm:
        wire = Wire(arm.bench, "joint_trajectory")
        arm.start_controller()
        move_unseen(arm, wire)
        arm.slide()
        wire.take()
        killed_ns = arm.hit(signal.SIGKILL)
        arm.come_to_rest()
        heard = wire.take()
        truth = arm.truth(killed_ns)
        lift = arm.since("guard_node", killed_ns)["row"]["torque"]
    assert 0.5 * TARGET < truth["peak_force"].max() < 3 * TARGET
    assert (truth["position"][-1] - truth["position"][0]) @ truth["normal"][0] > 0.003
    assert np.abs(lift[0] - arm.telemetry(last=1)["row"]["torque"]).max() < 0.03
    assert np.abs(np.diff(heard, axis=0)).max() < 0.01
    assert_smooth(np.vstack([lift[[0, 0, 0]], lift]))
