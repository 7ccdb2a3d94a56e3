"""The node's side of a live replay: real messages and /clock, as a bag player sends them."""

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import WrenchStamped
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from support.loop import Loop
from support.nodes import node_bench
from visualization_msgs.msg import Marker

from compliant_control import load_scenario
from compliant_control.control.phases import PHASES
from compliant_control.ros.controller.markers import ARROW, LATCHED
from compliant_control.ros.record.trace import read_trace

TASK = {"control.rate": 100, "control.clearance": 0.005}
REPLAY = {"use_sim_time": True, "dry_run": True, "autostart": True}


class Player:
    def __init__(self, bench, stamped):
        self.bench, self.stamped = bench, stamped
        self.rows = Loop(load_scenario("default", TASK)).into_slide().telemetry
        self.rows["positions"][:, 0] += 1e-12 * np.arange(len(self.rows))  # To tell them apart.
        self._state = bench.talk(JointState, "joint_states")
        self._wrench = bench.talk(WrenchStamped, "wrench")
        self._clock = bench.talk(Clock, "/clock")

    def steps(self):
        cycles = read_trace(self.bench.trace)
        return [] if cycles is None else cycles["row"]

    def send(self, index):
        row, wrench = self.rows[index], WrenchStamped()
        now = Time(nanoseconds=round((1000 + row["time"]) * 1e9)).to_msg()
        state = JointState(name=["joint_1", "joint_2", "joint_3"])
        state.position, state.velocity = row["positions"].tolist(), row["velocities"].tolist()
        force = wrench.wrench.force
        force.x, force.y, force.z = row["wrench"][:3].tolist()
        if self.stamped:
            state.header.stamp = wrench.header.stamp = now
        if index % 3 == 0:
            self._clock(Clock(clock=now))
        self._wrench(wrench)
        self._state(state)

    def play(self, indices):
        """In bursts that the node's queue can hold, so that a slow machine loses none."""
        for burst in np.array_split(indices, len(indices) // 4):
            for index in burst[:-1]:
                self.send(index)
            newest = self.rows["positions"][burst[-1]]
            self.send(burst[-1])
            self.bench.until(lambda: np.array_equal(self.bench.newest()["positions"], newest))  # noqa: B023


@pytest.mark.parametrize("stamped", [True, False], ids=["stamps", "only /clock"])
def test_it_follows_a_bag_through_a_pause_and_a_loop(tmp_path, stamped):
    with node_bench(tmp_path) as bench:
        node = bench.start("controller_node", TASK | REPLAY | {"limits.timeout": 0.2})
        health = bench.listen(DiagnosticArray, "/diagnostics")
        player, drawn = Player(bench, stamped), {}
        for name in ("workpiece", "path", "force"):
            topic = f"controller_node/markers/{name}"
            bench.node.create_subscription(
                Marker, topic, lambda m: drawn.update({m.ns: m}), LATCHED
            )
        bench.until(lambda: player.send(0) or len(player.steps()))
        player.play(np.arange(1, len(player.rows)))
        assert PHASES[int(bench.newest()["phase"])] == "slide"

        health.clear()
        bench.until(lambda: len(health) >= 1)
        before = len(player.steps())
        bench.until(lambda: len(health) >= 2)
        assert len(player.steps()) == before
        assert "stale_input" not in node.output.read_text()
        base, tip = (np.array([p.x, p.y, p.z]) for p in drawn["force"].points)
        assert np.linalg.norm(tip - base) == pytest.approx(ARROW, rel=0.05)
        assert len(drawn["workpiece"].points) % 3 == 0 and len(drawn["path"].points) > 100

        player.play(np.arange(160))
        again = player.steps()[before:]
        assert PHASES.index("move_to_start") in again["phase"]
        assert not again["fault"].any() and np.isfinite(again["torque"]).all()
        assert not bench.node.count_publishers("effort_commands")
        node.stop()
        assert node.process.returncode == 0
