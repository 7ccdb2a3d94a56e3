"""Obstacles by topic, and the planner beside the node, on real DDS."""

import signal

import numpy as np
import pytest
from support.loop import Loop
from support.nodes import QUICK, node_bench
from visualization_msgs.msg import Marker, MarkerArray

from compliant_control import load_scenario
from compliant_control.control.planning import to_request
from compliant_control.cspace.worker import Worker
from compliant_control.errors import Refused
from compliant_control.model.arm import Arm
from compliant_control.offline import run_offline
from compliant_control.ros.controller.markers import LATCHED
from compliant_control.ros.controller.obstacles import from_marker, to_markers
from compliant_control.ros.simulation import run_nodes
from compliant_control.scenario.obstacles import Obstacles

pytest.importorskip("ompl")


def hand(x, y, z, frame="base", name="hand"):
    marker = Marker(ns=name, type=Marker.SPHERE)
    marker.header.frame_id = frame
    marker.pose.position.x, marker.pose.position.y, marker.pose.position.z = x, y, z
    marker.scale.x = marker.scale.y = marker.scale.z = 0.04
    return marker


def test_an_obstacle_moved_by_topic_stops_the_arm(tmp_path):
    with node_bench(tmp_path) as bench:
        bench.start("plant_node", QUICK)
        controller = bench.start("controller_node", QUICK | {"autostart": True})
        drawn = []
        bench.node.create_subscription(
            MarkerArray, "controller_node/markers/obstacles", drawn.append, LATCHED
        )
        publish = bench.talk(MarkerArray, "controller_node/set_obstacles")

        def tell(markers, names):
            drawn.clear()
            publish(MarkerArray(markers=markers))
            bench.until(lambda: drawn and [m.ns for m in drawn[-1].markers[1:]] == names)

        tell([hand(0.0, 0.0, 0.0, "camera", "other"), hand(-1.0, 0.0, 0.0)], ["hand"])
        bench.until(lambda: "The frame 'camera' is no link" in controller.output.read_text())
        bench.reach("slide")
        tell([hand(0.7, 0.0, 0.55)], ["hand"])
        bench.until(lambda: "The obstacle is hand." in controller.output.read_text())
        tell([Marker(action=Marker.DELETEALL)], [])
        bench.until(lambda: bench.ask("clear_fault").success)
        assert bench.newest("plant_node")["force"] == 0
        controller.process.send_signal(signal.SIGTERM)
        bench.until(lambda: not controller.running)


def test_a_detour_in_lockstep_equals_offline():
    quick = {"control.rate": 200, "control.move_speed": 0.5, "path.laps": 0.02}
    scenario = load_scenario("obstacles", quick | {"driver.lockstep": True})
    offline, nodes = run_offline(scenario), run_nodes(scenario)
    assert nodes.completed
    assert nodes.telemetry["torque"].tobytes() == offline.telemetry["torque"].tobytes()


def test_the_worker_answers_as_the_planner_does_and_its_death_is_an_answer():
    loop = Loop(load_scenario("obstacles"))
    loop.controller.await_routes()
    cell, worker = loop.run(0.01).controller.cell, Worker(loop.controller.scenario)
    try:
        worker.start().stdin.close()
        assert "ended without an answer" in worker.plan(cell.question)
        worker.close()
        theirs = worker.plan(cell.question)
    finally:
        worker.close()
    assert to_request(1, theirs) == to_request(1, cell.planner.plan(cell.question))


def test_markers_read_back_as_the_obstacles_they_show():
    given = {
        "a": {"type": "box", "center": [1, 2, 3], "size": [0.1, 0.2, 0.3], "rpy": [0.3, 0.5, 1]},
        "b": {"type": "cylinder", "center": [1, 0, 0], "radius": 1, "length": 3, "axis": [0, 1, 0]},
        "c": {"type": "sphere", "center": [0, 0, 1], "radius": 0.5},
    }
    for marker in to_markers(Obstacles().parse(given, None), "base").markers[1:]:
        read = from_marker(marker, Arm(load_scenario("default")))
        assert read.pop("type") == given[marker.ns]["type"]
        for key, value in read.items():
            np.testing.assert_allclose(value, given[marker.ns][key], atol=1e-12)
    marker.type = Marker.ARROW
    with pytest.raises(Refused, match="Use CUBE"):
        from_marker(marker, Arm(load_scenario("default")))
