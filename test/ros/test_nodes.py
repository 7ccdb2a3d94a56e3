"""The nodes as processes, on real DDS."""

import signal

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.srv import GetParameters, ListParameters, SetParameters
from rclpy.parameter import Parameter
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64, String
from support.nodes import QUICK, node_bench

from compliant_control.ros.record.trace import read_outcome, read_trace

LOCKSTEP = QUICK | {"autostart": True}


@pytest.fixture
def bench(tmp_path):
    with node_bench(tmp_path) as bench:
        yield bench


def test_parameters_telemetry_and_a_shutdown_in_mid_slide(bench):
    bench.start("plant_node", LOCKSTEP)
    controller = bench.start("controller_node", LOCKSTEP | {"force.target": 12})
    bench.reach("slide")
    topics = {"phase": String, "force_target": Float64, "force_torque": JointState}
    heard = [bench.listen(kind, f"controller_node/{name}") for name, kind in topics.items()]
    health = bench.listen(DiagnosticArray, "/diagnostics")
    bench.until(lambda: all(heard) and health)
    phase, target, torque = (messages[-1] for messages in heard)
    assert (phase.data, target.data, len(torque.effort)) == ("slide", pytest.approx(12, 0.05), 3)
    assert {"latency_p99_us", "missed_cycles"} <= {v.key for v in health[-1].status[0].values}

    names = bench.call(ListParameters, "controller_node/list_parameters").result.names
    assert "surface.radius" in names and not any(name.startswith("plant.") for name in names)
    change = Parameter("control.rate", value=400).to_parameter_msg()
    (result,) = bench.call(
        SetParameters, "controller_node/set_parameters", parameters=[change]
    ).results
    assert not result.successful and "start-up" in result.reason
    values = bench.call(GetParameters, "controller_node/get_parameters", names=["force.target"])
    assert values.values[0].double_value == 12.0

    controller.process.send_signal(signal.SIGINT)
    bench.until(lambda: not controller.running)
    assert (controller.process.returncode, read_outcome(bench.trace).fault) == (0, "shutdown")
    truth = read_trace(bench.sandbox.folder / "plant_node.trace")["row"]
    assert truth["force"][-1] < 1 < truth["force"].max()


def test_it_holds_until_told_and_a_frozen_driver_is_a_fault_that_blocks_no_command(bench):
    settings = {"control.rate": 250, "limits.timeout": 1, "limits.missed_share": 1}
    plant = bench.start("plant_node", settings)
    controller = bench.start("controller_node", settings | {"exit_when_done": True})
    bench.reach("hold")
    plant.process.send_signal(signal.SIGSTOP)
    bench.until(lambda: not controller.running)
    plant.process.send_signal(signal.SIGCONT)
    outcome = read_outcome(bench.trace)
    assert (controller.process.returncode, outcome.fault) == (1, "stale_input")
    assert outcome.missed_cycles >= 250
    assert np.isfinite(read_trace(bench.trace)["row"]["torque"]).all()
    assert controller.output.read_text().count("Fault stale_input") == 1


@pytest.mark.parametrize(
    ("executable", "parameters", "words"),
    [
        ("controller_node", {"force.targt": 20}, "Did you mean target"),
        ("controller_node", {"auto_start": True}, "Did you mean autostart"),
        ("plant_node", {"scenario": ""}, "scenario is missing"),
        ("plant_node", {"surface.center": "[0, 0.5]"}, "must be [x, y, z]"),
    ],
)
def test_bad_input_is_one_message_and_status_2(bench, executable, parameters, words):
    child = bench.start(executable, parameters)
    bench.until(lambda: not child.running)
    assert child.process.returncode == 2
    assert words in child.refusal
    assert "Traceback" not in child.output.read_text()
