"""A path of 50 000 poses, in lockstep on DDS."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path as File

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from support.driven import DrivenArm
from support.nodes import QUICK, node_bench
from support.recordings import gives_its_torques_back, read_whole

from compliant_control.errors import Refused
from compliant_control.ros.controller.planner import Planner
from compliant_control.scenario import load_scenario

COUNT = 50_000
RADIUS = 0.05


def circles():
    message = Path()
    message.header.frame_id = "base"
    for angle in np.linspace(0, 20 * np.pi, COUNT).tolist():
        message.poses.append(pose := PoseStamped())
        position = pose.pose.position
        position.x = 0.8 + RADIUS * np.cos(angle)
        position.y = RADIUS * np.sin(angle)
        position.z = 0.496
    return message


def builder(controller):
    """The id of the controller's child process that plans."""
    lists = File(f"/proc/{controller.process.pid}/task").glob("*/children")
    children = [child for file in lists for child in file.read_text().split()]
    (found,) = (c for c in children if b"planner_node" in File(f"/proc/{c}/cmdline").read_bytes())
    return int(found)


def listeners(bench):
    """The nodes that hear set_path, once DDS has their names. Those come after their topics."""
    topic = bench.node.resolve_topic_name("controller_node/set_path")
    names = [info.node_name for info in bench.node.get_subscriptions_info_by_topic(topic)]
    return None if "_NODE_NAME_UNKNOWN_" in names else names


def slides_on_the_circles(arm):
    arm.until(lambda: arm.status == ("slide", None))
    x, y, _ = arm.telemetry(last=1)["row"]["position"][0]
    return abs(np.hypot(x - 0.8, y) - RADIUS) < 0.003


def test_another_process_hears_and_builds_it_while_the_loop_runs_and_stop_is_answered(tmp_path):
    with node_bench(tmp_path) as bench:
        arm = DrivenArm(bench, QUICK, {})
        arm.start_controller(autostart=True, record=str(tmp_path / "run"))
        publish = bench.talk(Path, "controller_node/set_path")
        assert bench.until(lambda: listeners(bench)) == [f"_planner_{arm.controller.process.pid}"]

        frozen = builder(arm.controller)
        os.kill(frozen, signal.SIGSTOP)  # However long it takes, nothing else waits for it.
        try:
            arm.until(lambda: arm.status == ("slide", None))
            assert arm.ask("stop")
            arm.until(lambda: arm.status == ("hold", None))
        finally:
            os.kill(frozen, signal.SIGCONT)

        publish(circles())
        arm.until(lambda: f"Took a new path of {COUNT} points" in arm.log)
        arm.until(lambda: bench.get("path.type") == "polyline")
        assert bench.get("path.waypoints") == f"{COUNT} points, too many to list"
        assert bench.set({"path.speed": 0.05}).successful
        assert arm.ask("start") and slides_on_the_circles(arm)

        assert arm.change_state("deactivate").success and arm.change_state("activate").success
        arm.until(lambda: (tmp_path / "run-2").exists() and arm.log.count("s: slide") == 3)
        assert slides_on_the_circles(arm)
        arm.controller.stop()
    assert arm.controller.process.returncode == 0
    first, second = (read_whole(tmp_path / name) for name in ("run", "run-2"))
    (request,) = (request for request in first.requests if request.name == "path")
    assert len(request.value) == len(second.manifest.scenario.path.waypoints) == COUNT
    assert gives_its_torques_back(first) and gives_its_torques_back(second)


def test_its_process_leaves_dds_by_itself_though_another_thread_goes_on_asking(tmp_path):
    """One that is killed may keep a lock in its peers' shared memory, which can crash them."""
    with node_bench(tmp_path) as bench, ThreadPoolExecutor() as pool:
        planner = Planner(bench.node)
        assert planner.ask("next_message") is None
        process = planner._process.start()
        closing = pool.submit(planner.close)
        while not closing.done():
            with suppress(Refused):
                planner.ask("next_message")
    assert process.returncode == 0


def test_a_process_that_hangs_is_killed_and_its_question_refused(tmp_path):
    with node_bench(tmp_path) as bench, ThreadPoolExecutor() as pool:
        planner = Planner(bench.node)
        process = planner._process.start()
        process.send_signal(signal.SIGSTOP)
        asking = pool.submit(planner.verdict, load_scenario("default"), None)
        planner.close()
        with pytest.raises(Refused, match="shutting down"):
            asking.result()
    assert process.returncode == -signal.SIGKILL
