"""A driver in this process, which times from outside whichever node answers its joint states."""

import gc
import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from time import monotonic_ns, sleep, time_ns

import conditions  # noqa: F401 (it puts the tests' support on the path)
import numpy as np
from geometry_msgs.msg import WrenchStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from support.nodes import node_bench

from compliant_control import load_scenario
from compliant_control.machine import real_time_priority
from compliant_control.messages.cdr import JointStateEncoder, WrenchEncoder, decode_command
from compliant_control.plant.plant import Plant
from compliant_control.ros.children import Child
from compliant_control.ros.runtime.wire import (
    COMMAND_QOS,
    RawPublisher,
    RawSubscription,
    sensor_qos,
)

WARM_UP, SECONDS = 4.5, 4.0
"""Ours slides after the first, and is measured over the second."""


@dataclass
class Timing:
    latency: np.ndarray
    """µs from sending a state to DDS's stamp on the command. Infinite if none came in time."""
    jitter: np.ndarray
    """µs by which the time between two commands differs from the period."""
    cpu: float
    """The share of one core."""
    start: float
    """Seconds from starting the node to its first command."""


def measure(node: str, rate: int, **parameters: object) -> Timing:
    """`node` is ours, callback or timer."""
    settings = {"control.rate": rate, "path.laps": 100}
    with tempfile.TemporaryDirectory() as folder, node_bench(Path(folder)) as bench:
        box, plant = bench.sandbox, Plant(load_scenario("default", settings))
        if node == "ours":
            child = box.start(
                "controller_node",
                {"scenario": "default", "autostart": True} | settings | parameters,
            )
        else:
            script = str(Path(__file__).with_name("peers") / "echo_node.py")
            command = [sys.executable, script, node, box.namespace, str(rate)]
            child = Child("echo", command, box.environment, box.folder / "echo.log")
        try:
            with real_time_priority():
                gc.disable()
                timing = _drive(bench, plant, child, node == "ours")
            log = child.output.read_text()
            if node == "ours" and ("Fault" in log or ": slide" not in log):
                raise RuntimeError(log.splitlines()[-2:])
            return timing
        finally:
            gc.enable()
            child.process.kill()
            child.process.wait()


def _drive(bench, plant: Plant, child: Child, closed: bool) -> Timing:
    started_ns = time_ns()
    states = RawPublisher(bench.node, JointState, "joint_states", sensor_qos(1))
    wrenches = RawPublisher(bench.node, WrenchStamped, "wrench", sensor_qos(1))
    commands = RawSubscription(bench.node, Float64MultiArray, "effort_commands", COMMAND_QOS)
    bench.node.create_subscription(JointState, "controller_node/force_torque", print, 1)  # Unspun.
    state, wrench = JointStateEncoder(plant.joint_names).encode, WrenchEncoder("tool").encode
    period, torque, stamp, tick = plant.period_ns, None, time_ns(), monotonic_ns()
    first, sent, answered = round((WARM_UP if closed else 0.5) * 1e9 / period), [], []
    while len(sent) < first + SECONDS * 1e9 / period:
        if not child.running:
            raise RuntimeError(child.output.read_text())
        wrenches.publish(wrench(stamp, plant.wrench))
        sent_ns = time_ns()
        states.publish(state(stamp, plant.positions, plant.velocities))
        tick, stamp = max(tick + period, monotonic_ns() + period // 2), stamp + period
        sleep(max(tick - monotonic_ns(), 0) * 1e-9)
        if taken := commands.take():
            torque = decode_command(taken[0])
        if torque is not None:
            sent.append(sent_ns)
            answered.append(taken[1]["source_timestamp"] if taken else np.inf)
            plant.advance(torque) if closed else None
        if len(sent) == first:
            began, used = monotonic_ns(), _cpu_seconds(child)
    cpu = (_cpu_seconds(child) - used) / (monotonic_ns() - began) * 1e9
    times = np.array(answered[first:], float)
    jitter = np.abs(np.diff(times[np.isfinite(times)]) - period) / 1e3
    return Timing((times - sent[first:]) / 1e3, jitter, cpu, (sent[0] - started_ns) / 1e9)


def _cpu_seconds(child: Child) -> float:
    fields = Path(f"/proc/{child.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
