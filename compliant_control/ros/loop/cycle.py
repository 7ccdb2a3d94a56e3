"""The fast loop: a state in, Controller.step, a command out. It touches neither disk nor log."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from time import monotonic_ns, sleep

import numpy as np
from rclpy.node import Node

from compliant_control.control.faults import FAULTS
from compliant_control.control.telemetry import FAULT, row_dtype
from compliant_control.controller import Controller
from compliant_control.kernels import Array
from compliant_control.ros.driver.interlock import Interlock
from compliant_control.ros.driver.link import STATE_DEPTH, DriverLink
from compliant_control.ros.driver.tool_switch import ToolSwitch
from compliant_control.ros.guard.protocol import GuardWatch
from compliant_control.ros.guard.turns import in_same_turn
from compliant_control.ros.loop.mailbox import Mailbox
from compliant_control.ros.loop.pacer import IDLE_NS, Pacer
from compliant_control.ros.loop.rate_check import RateCheck
from compliant_control.ros.runtime.ring import Ring
from compliant_control.ros.runtime.service import DRAIN_PERIOD

WIND_DOWN = 3.0
"""The most seconds that the arm is given to come to rest."""
LOCKSTEP_PATIENCE_NS = 1_000_000_000
"""The longest that a cycle in lockstep waits for its state, so that the node can end."""
LOCKSTEP_NAP = 1e-4
"""Seconds that it leaves to the other threads, while it waits for them."""


class Loop(ABC):
    """Answers joint states with commands. A subclass says which states, and how long to wait."""

    def __init__(self, controller: Controller, link: DriverLink) -> None:
        scenario = controller.scenario
        self.controller = controller
        self.link = link
        self.pacer = Pacer(round(1e9 / scenario.control.rate), round(scenario.limits.timeout * 1e9))
        self.ring = Ring(controller.telemetry, row_dtype(len(controller.joint_names)))
        self.rate = RateCheck(scenario.control.rate, trusted=scenario.driver.lockstep)
        self.mailbox = Mailbox(controller)
        self.guard: GuardWatch | None = None
        self.tool: ToolSwitch | None = None
        self.before_first: Callable[[], None] | None = None
        """A slow job, done once when the driver is all there and nothing has been commanded."""
        self.also_lacking: Callable[[], str | None] = lambda: None
        """What the first command waits for last, when the driver and the guard are there."""
        self.lags: Callable[[], bool] = lambda: False
        """Whether another thread has yet to catch up. Only a loop in lockstep waits for that."""
        self.obeyed = True
        """Whether the driver passes our commands on to the arm, as far as is known."""
        self.yielding = False
        """Whether the guard commands the arm."""
        self.live = False
        """Whether a command has gone out."""
        self.time = 0.0
        """That of the last step, in seconds from the first."""
        self._timeout = scenario.limits.timeout
        self._unknown = np.full(len(controller.joint_names), np.nan)
        self._positional = scenario.driver.takes_positions
        self._interlock = Interlock(controller, self._settle)
        self._positions: Array | None = None
        """Those of the last step, if the commands are positions."""
        self._command = b""
        self._phase = ""
        self._first_stamp_ns = self._woke_ns = 0
        self._wrench_time = 0.0

    def heed_guard(self, node: Node, *, required: bool) -> None:
        """Command only while no guard does."""
        self.guard = GuardWatch(
            node,
            self.controller.scenario,
            self._give_way,
            self._follow_guard,
            required=required,
        )
        self.mailbox.after["clear_fault"] = self.guard.release

    @property
    def fault(self) -> str | None:
        """The one that was latched in the last step."""
        return FAULTS[int(self.controller.telemetry[FAULT])]

    def note_obeyed(self, obeyed: bool) -> None:
        """Hold the arm where the driver gives it to us. Once it is taken away, stand by."""
        self.obeyed = obeyed
        if not obeyed:
            self.abort_job("not_following")
        self._settle()

    def abort_job(self, fault: str) -> None:
        """Latch a fault, if the task is under way."""
        if self.controller.system.is_running:
            self.mailbox.apply("trip", fault)

    def withdraw(self) -> None:
        """Send no command ever again: the topic is another controller's."""
        self.link.commands = None
        self.note_obeyed(False)

    def waiting(self) -> str:
        """Why no first command has gone out. Any thread may ask."""
        return self.rate.refusal or f"Waiting for {self._lacking() or 'the next joint state.'}"

    def connect(self) -> None:
        """Listen once, and send the first command if the driver is all there, and fast enough."""
        link = self.link
        link.states.wait(IDLE_NS)
        self.mailbox.serve()
        if self.guard:
            self.guard.listen()
        if link.state_stamp_ns is not None and not self.rate.passed:
            self._measure_rate()
            return
        now_ns = monotonic_ns()
        stamp_ns = link.read_state()
        link.read_wrench()
        link.motion.read()
        if stamp_ns is not None and self.rate.passed and not self._lacking() and self._paired():
            if (job := self.before_first) is not None:
                self.before_first = None
                job()
                return  # This state is old by now.
            self._first_stamp_ns = stamp_ns
            self._woke_ns = now_ns - self.pacer.period_ns
            self._answer(stamp_ns, now_ns)
            self.live = True

    @abstractmethod
    def cycle(self) -> bool:
        """Wait for a state, and send one command. False if none went out."""

    def wind_down(self, fault: str) -> None:
        """Latch a fault, and keep commanding until the arm is at rest."""
        self.mailbox.close()
        self.mailbox.apply("trip", fault)
        self.go_on(WIND_DOWN, lambda: self.controller.at_rest or not self.obeyed)

    def go_on(self, seconds: float, done: Callable[[], bool]) -> None:
        """Keep commanding until `done`, for so many seconds' worth of cycles at most."""
        for _ in range(round(seconds * 1e9 / self.pacer.period_ns)):
            if not self._cycle_somehow() or done():
                return

    def _cycle_somehow(self) -> bool:
        """The error that is ending the node may recur. If it stops the step, step blind."""
        before = self.time
        try:
            return self.cycle()
        except Exception:
            if self.time == before:
                sleep(self.pacer.period_ns * 1e-9)
                stamp_ns = self._first_stamp_ns + round(before * 1e9) + self.pacer.period_ns
                self._step(stamp_ns, monotonic_ns(), self._unknown, self._unknown)
            return True

    def _lacking(self) -> str | None:
        lacking = self.link.lacking()
        if self.guard and (commands := self.link.commands):
            lacking = lacking or self.guard.lacking(commands.topic)
        return lacking or self.also_lacking()

    def _measure_rate(self) -> None:
        """Every queued state counts, so that a loop that wakes late does not blame the driver."""
        for _ in range(STATE_DEPTH):
            if (taken := self.link.states.take()) is None:
                return
            if self.link.joints.decode(taken[0]):
                self.rate.add(self.link.joints.stamp_ns or taken[1]["source_timestamp"])

    def _paired(self) -> bool:
        """Whether the wrench at hand will do for the state at hand."""
        return True

    def _answer(self, stamp_ns: int, woke_ns: int) -> None:
        joints = self.link.joints
        latency = self._step(stamp_ns, woke_ns, joints.positions, joints.velocities)
        self.pacer.used(stamp_ns, woke_ns)
        self._record(stamp_ns, woke_ns, latency)

    def _step(self, stamp_ns: int, woke_ns: int, positions: Array, velocities: Array) -> float:
        """Step and publish. Returns the seconds since waking."""
        link = self.link
        self.time = time = (stamp_ns - self._first_stamp_ns) * 1e-9
        wrench = None
        if link.has_sensor:
            if link.read_wrench():
                self._wrench_time = time
            if abs(time - self._wrench_time) <= self._timeout:
                wrench = link.wrench
        if link.motion.parts:
            self.controller.note_motion(link.motion.take())
        if self.guard:
            self.guard.look()
        command = self.controller.step(time, positions, velocities, wrench)
        self.mailbox.cycle = self.ring.pushed + 1
        self._positions = command.positions
        self._interlock.note_state()
        if (sent := command.positions if self._positional else command.torque) is not None:
            self._command = link.encode(sent)
        if command.phase is not self._phase:
            self._phase = command.phase
            if self.tool and self.tool.on != self.controller.tool_on:
                self.tool.send(self.controller.tool_on)
        self._publish()
        return (monotonic_ns() - woke_ns) * 1e-9

    def _publish(self) -> None:
        yielded = self.yielding
        self.yielding = bool(self.guard and not self.guard.permits(self.pacer.silent > 0))
        if self.link.commands and not self.yielding:
            if self._command and self._interlock.open:
                self.link.commands.publish(self._command)
            if yielded:
                self._resume()

    def _settle(self) -> None:
        """Command the arm or stand by, as is due now, unless the guard has it."""
        if not (self.yielding and self._interlock.open):
            self._resume()

    def _resume(self) -> None:
        """`take_over` also forgets the guard's last command, which `stand_by` would go on from."""
        self.mailbox.apply("take_over")
        if not (self.obeyed and self._interlock.open):
            self.mailbox.apply("stand_by")

    def _follow_guard(self, command: Array) -> None:
        if self.guard and not self._interlock.open:
            self.guard.forget()
            return
        if self._positions is not None and len(command) == len(self._positions):
            command = in_same_turn(command, self._positions)
        self.mailbox.apply("note_applied", command)

    def _give_way(self) -> None:
        self.yielding = True
        self.mailbox.apply("stand_by")
        self.mailbox.apply("trip", "guard_takeover")

    def _record(self, stamp_ns: int, woke_ns: int, latency: float) -> None:
        self.ring.push(stamp_ns, (woke_ns - self._woke_ns) * 1e-9, latency, self.pacer.missed)
        self._woke_ns = woke_ns
        self.mailbox.serve()


class RealTimeLoop(Loop):
    """Wakes on the state, and on the deadline if none comes."""

    def __init__(self, controller: Controller, link: DriverLink) -> None:
        super().__init__(controller, link)
        self.ring.period_ns = self.pacer.period_ns
        self.ring.batch = math.ceil(DRAIN_PERIOD * controller.scenario.control.rate)

    def cycle(self) -> bool:
        link = self.link
        pacer = self.pacer
        while True:
            link.states.wait(pacer.deadline_ns - monotonic_ns())
            now_ns = monotonic_ns()
            stamp_ns = link.read_state()
            if stamp_ns is not None and pacer.wants(stamp_ns):
                self._answer(stamp_ns, now_ns)
                return True
            if now_ns >= pacer.deadline_ns:
                self._bridge(now_ns)
                return True

    def _bridge(self, now_ns: int) -> None:
        """Repeat the last command; once the input is stale, stop the arm by dead reckoning."""
        pacer = self.pacer
        was_stale = pacer.stale
        pacer.expired(now_ns)
        if not pacer.stale:
            self._publish()
            self.mailbox.serve()
            return
        if not was_stale:
            self.mailbox.apply("trip", "stale_input")
        if self.link.commands:
            self._interlock.note_silence(pacer.silent, obeyed=self.obeyed)
        stamp_ns = pacer.reckoned_ns
        self._record(stamp_ns, now_ns, self._step(stamp_ns, now_ns, self._unknown, self._unknown))


class LockstepLoop(Loop):
    """Answers each stamp exactly once, with the wrench of that stamp, however long it takes."""

    def cycle(self) -> bool:
        link = self.link
        give_up_ns = monotonic_ns() + LOCKSTEP_PATIENCE_NS
        while (now_ns := monotonic_ns()) < give_up_ns:
            if self.lags() or self.mailbox.pending:
                self.mailbox.serve()
                sleep(LOCKSTEP_NAP)
                continue
            link.read_state()
            link.read_wrench()
            link.motion.read()
            if link.state_stamp_ns is None or link.state_stamp_ns == self.pacer.stamp_ns:
                link.states.wait(IDLE_NS)
            elif not self._paired():
                (link.motion.behind(link.state_stamp_ns) or link.wrenches).wait(IDLE_NS)
            else:
                self._answer(link.state_stamp_ns, now_ns)
                return True
        return False

    def _paired(self) -> bool:
        link = self.link
        has_wrench = not link.has_sensor or link.wrench_stamp_ns == link.state_stamp_ns
        return has_wrench and link.motion.behind(link.state_stamp_ns) is None

    def _step(self, stamp_ns: int, woke_ns: int, positions: Array, velocities: Array) -> float:
        self._wrench_time = (stamp_ns - self._first_stamp_ns) * 1e-9
        return super()._step(stamp_ns, woke_ns, positions, velocities)
