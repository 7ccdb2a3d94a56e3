"""A driver in this process, which times from outside whichever node answers its joint states."""

import gc
import os
import re
import sys
import tempfile
from array import array
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic_ns, sleep, time_ns

import conditions  # noqa: F401 (it puts the tests' support on the path)
import numpy as np
from geometry_msgs.msg import WrenchStamped
from rclpy.logging import LoggingSeverity, set_logger_level
from rclpy.qos import QoSProfile
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from support.nodes import node_bench

from compliant_control import load_scenario
from compliant_control.machine import PRIORITY
from compliant_control.messages.cdr import JointStateEncoder, WrenchEncoder, decode_command
from compliant_control.plant.plant import Plant
from compliant_control.ros.children import Child
from compliant_control.ros.runtime.wire import RawPublisher, RawSubscription, sensor_qos

PEERS = Path(__file__).with_name("peers")
UNTIL_SLIDING = 4.5
"""Seconds from our first command."""

# Or each driver that starts warns, amid the figures, of the variable that Humble needs.
set_logger_level("rcl", LoggingSeverity.ERROR)


class FaultError(RuntimeError):
    """Our node faulted during a run, or fell silent."""


@dataclass
class Timing:
    """Of one run or more, in µs."""

    latency: list[float] = field(default_factory=list)
    """From sending a state to DDS's stamp on the command, if that is before the next state."""
    jitter: list[float] = field(default_factory=list)
    """By how much the time between two commands differs from the period."""
    cpu: list[float] = field(default_factory=list)
    """The share of one core, for each run."""
    periods: float = 0.0
    on_time: int = 0

    @property
    def late(self) -> float:
        """The share of periods with no answer within a period, or that the driver slept through."""
        return 1 - self.on_time / self.periods if self.periods else np.nan

    def __add__(self, other: "Timing") -> "Timing":
        return Timing(*(mine + vars(other)[name] for name, mine in vars(self).items()))


class Driver:
    """Sends a wrench and a state as soon as it wakes, and steps the plant once it is answered."""

    def __init__(self, node, plant: Plant, child: Child, *, closed: bool) -> None:
        self.child, self._plant, self._closed = child, plant, closed
        self._states = RawPublisher(node, JointState, "joint_states", sensor_qos(1))
        self._wrenches = RawPublisher(node, WrenchStamped, "wrench", sensor_qos(1))
        self._commands = RawSubscription(
            node, Float64MultiArray, "effort_commands", QoSProfile(depth=16)
        )
        self._encode_state = JointStateEncoder(plant.joint_names).encode
        self._encode_wrench = WrenchEncoder("tool").encode
        self._stamp, self._tick, self._torque = time_ns(), monotonic_ns(), None
        self._sent, self._commanded = array("q"), array("q")

    def warm_up(self, seconds: float) -> None:
        while self._torque is None:
            self._cycle()
        self.run(seconds)

    def run(self, seconds: float) -> Timing:
        period, used = self._plant.period_ns, self._cpu_ns()
        self._sent, self._commanded = array("q"), array("q")
        self._tick = began = monotonic_ns()
        for _ in range(round(seconds * 1e9 / period)):
            self._cycle()
        cpu = (self._cpu_ns() - used) / (monotonic_ns() - began)
        sent, commanded = np.array(self._sent), np.append(self._commanded, time_ns() + 10**9)
        answered = commanded[np.searchsorted(commanded, sent)]
        latency = (answered - sent)[answered < np.append(sent[1:], sent[-1] + period)]
        return Timing(
            latency=(latency / 1e3).tolist(),
            jitter=(np.abs(np.diff(self._commanded) - period) / 1e3).tolist(),
            cpu=[cpu],
            periods=(self._tick - began) / period,
            on_time=int(np.sum(latency < period)),
        )

    def _cycle(self) -> None:
        plant, period = self._plant, self._plant.period_ns
        wrench = self._encode_wrench(self._stamp, plant.wrench)
        state = self._encode_state(self._stamp, plant.positions, plant.velocities)
        if (early_ns := self._tick - monotonic_ns()) > 0:
            sleep(early_ns * 1e-9)
        # After a stall the ticks slip, as the plant node's do.
        self._tick = max(self._tick + period, monotonic_ns() + period // 2)
        self._wrenches.publish(wrench)
        self._sent.append(time_ns())
        self._states.publish(state)
        self._stamp += period
        if not self._answered() and not self.child.running:
            raise RuntimeError(self.child.output.read_text())
        if self._closed and self._torque is not None:
            plant.advance(self._torque)

    def _answered(self) -> bool:
        commands = self._commands
        while True:
            commands.wait(self._tick - monotonic_ns())
            if (taken := commands.take()) is None:
                return False
            self._torque = decode_command(taken[0])
            self._commanded.append(taken[1]["source_timestamp"])
            if self._commanded[-1] > self._sent[-1]:
                return True

    def _cpu_ns(self) -> int:
        threads = Path(f"/proc/{self.child.process.pid}/task").glob("*/schedstat")
        return sum(int(file.read_text().split()[0]) for file in threads)


@contextmanager
def driven(node: str, rate: int, load: Sequence[str] = (), script: str = "") -> Iterator[Driver]:
    """A driver of a node that is under way. `node` is ours, or a pattern of `echo_node.py`.

    `load` may name record, and what `user.py` takes. A `script` of `peers/` may start ours.
    """
    settings = {"control.rate": rate, "path.laps": 1000}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        bench = stack.enter_context(node_bench(folder))
        box = bench.sandbox

        def start(program: str, *words: object) -> Child:
            command = [sys.executable, str(PEERS / program), *map(str, words)]
            child = Child(program, command, box.environment, folder / f"{program}.log")
            stack.callback(child.stop)
            return child

        def checked() -> int:
            return user.output.read_text().count("Checked")

        sends = {"jobs", "paths"} & {*load}
        user = start("user.py", box.namespace, bench.trace, *load)
        if node == "ours":
            own = {"record": str(folder / "bag")} if "record" in load else {}
            own |= {"trace": str(bench.trace)} if "viewer" in load else {}
            own |= {"scenario": "default", "autostart": "jobs" not in load} | settings
            arguments = box.arguments("controller_node", own)
            child = start(script, *arguments) if script else box.start("controller_node", own)
        else:
            child = start("echo_node.py", node, box.namespace, rate)
        stack.callback(child.stop)
        while user.running and "Ready" not in user.output.read_text():
            sleep(0.1)
        plant = Plant(load_scenario("default", settings))
        driver = Driver(bench.node, plant, child, closed=node == "ours")
        with _real_time():
            driver.warm_up(UNTIL_SLIDING if node == "ours" else 0.5)
            while user.running and sends and not checked():
                driver.run(0.5)
            before = checked()
            yield driver
        if sends and checked() == before:
            raise RuntimeError(f"Nothing was checked meanwhile. {user.output.read_text()}")
        log = child.output.read_text()
        if fault := re.search("Fault .*", log):
            raise FaultError(fault[0])
        if not user.running:
            raise RuntimeError(log + user.output.read_text())
        if node == "ours" and "jobs" not in load and ": slide" not in log:
            raise FaultError("It logged no slide: the loop may have starved its other threads.")


@contextmanager
def _real_time() -> Iterator[None]:
    """For every thread of this process, DDS's too."""

    def schedule(policy: int, priority: int) -> None:
        for thread in map(int, os.listdir("/proc/self/task")):
            os.sched_setscheduler(thread, policy, os.sched_param(priority))

    try:
        schedule(os.SCHED_FIFO, PRIORITY)
    except PermissionError:
        sys.exit("This needs SCHED_FIFO. compliant-control doctor says how to allow it.")
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
        schedule(os.SCHED_OTHER, 0)
