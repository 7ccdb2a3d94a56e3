"""The guard's loop: it shadows the arm while commands flow, and commands once they stop."""

import logging
from time import monotonic_ns

import numpy as np
from rclpy.node import Node
from std_msgs.msg import Float64MultiArray

from compliant_control.applications.surface.system import System
from compliant_control.control.telemetry import row_dtype
from compliant_control.controller import Controller
from compliant_control.kernels import Array
from compliant_control.messages.cdr import CommandEncoder
from compliant_control.ros.driver.commands import CommandFormat
from compliant_control.ros.driver.interlock import Interlock
from compliant_control.ros.driver.link import DriverLink
from compliant_control.ros.driver.tool_switch import FLEETING, ToolSwitch
from compliant_control.ros.guard.protocol import (
    GuardVoice,
    report_topic,
    shortest_silence_ns,
    tolerated_states,
)
from compliant_control.ros.guard.silence import Silence
from compliant_control.ros.guard.surface import SurfaceListener
from compliant_control.ros.guard.turns import in_same_turn
from compliant_control.ros.loop.pacer import IDLE_NS, Pacer
from compliant_control.ros.runtime.ring import Ring
from compliant_control.ros.runtime.wire import RawPublisher, RawSubscription, sensor_qos

log = logging.getLogger(__name__)


class GuardLoop:
    """The watchdog. It steps a controller of its own, which is ready to hold the arm."""

    def __init__(
        self, node: Node, voice: GuardVoice, controller: Controller, timeout: float
    ) -> None:
        scenario = controller.scenario
        names = controller.joint_names
        rate = scenario.control.rate
        command = CommandFormat(scenario, names)
        self.controller = controller
        self._voice = voice
        self._encoder = CommandEncoder(len(names))
        self._reports = RawPublisher(
            node, Float64MultiArray, report_topic(scenario.driver), sensor_qos(1)
        )
        self._tool = ToolSwitch(node, scenario.driver, FLEETING)
        system = controller.system
        self._surface = SurfaceListener(node, system) if isinstance(system, System) else None
        controller.stand_by()
        self.link = link = DriverLink(node, scenario, names)
        assert link.commands is not None
        self._commands = link.commands
        self.topic = link.commands.topic
        self._decode = command.decode
        # Best-effort, so that a frozen guard can never hold up the controller's writer.
        self._heard = RawSubscription(node, command.message_type, self.topic, sensor_qos(1))
        self.silence = Silence(tolerated_states(rate, timeout), shortest_silence_ns(rate, timeout))
        self.pacer = Pacer(round(1e9 / rate), round(scenario.limits.timeout * 1e9))
        self.ring = Ring(controller.telemetry, row_dtype(len(names)))
        """A row for each command of the guard's own."""
        self.ready = self.engaged = False
        self.rests = False
        """Whether the guard has the arm, and has brought it to rest."""
        self.obeyed = True
        """Whether the driver passes commands on to the arm. Another thread may set it."""
        self.takeovers = 0
        self._involved = False
        """Whether the controller has commanded, or been told of commands, since it stood aside."""
        self._lockstep = scenario.driver.lockstep
        self._timeout = scenario.limits.timeout
        self._positional = scenario.driver.takes_positions
        self._interlock = Interlock(controller, self._heed_interlock)
        self._command = np.full(len(names), np.nan)
        """The last one, heard or sent. The guard does not act before it has heard one."""
        self._outdated = False
        """Whether the arm may have been moved since the last command was heard."""
        self._unknown = np.full(len(names), np.nan)
        self._first_stamp_ns = self._woke_ns = 0
        self._wrench_time = -np.inf

    def connect(self) -> None:
        """Listen once. With a whole joint state the guard can act, and says so."""
        self.link.states.wait(IDLE_NS)
        if (stamp_ns := self.link.read_state()) is not None:
            self._first_stamp_ns = stamp_ns
            self.ready = True
            self._voice.announce(False)
            log.info("Ready. Watching %s.", self.topic)

    def cycle(self) -> None:
        """Wait for a state, or for the deadline, and answer whatever has come."""
        link = self.link
        pacer = self.pacer
        link.states.wait(pacer.deadline_ns - monotonic_ns())
        now_ns = monotonic_ns()
        stamp_ns = link.read_state()
        self._listen()
        if not self.obeyed:
            self._stand_aside()
        if not self._interlock.open:  # Nor does a controller that lives send anything.
            self.silence.sign_of_life()
        if stamp_ns is not None and (pacer.wants(stamp_ns) or stamp_ns == pacer.stamp_ns):
            if not self.engaged and self.silence.too_long(now_ns):
                self._take_over()
            if self.silence.armed:
                self._step(stamp_ns, now_ns, link.joints.positions, link.joints.velocities)
            pacer.used(stamp_ns, now_ns)
        elif now_ns >= pacer.deadline_ns:
            pacer.expired(now_ns)
            if pacer.stale and not self._lockstep:
                self._interlock.note_silence(pacer.silent, obeyed=self.obeyed)
            if self.engaged and not self._lockstep:
                self._bridge(now_ns)

    def leave(self) -> None:
        """Tell a controller that is still there that the arm is its own again."""
        if self.engaged:
            self.engaged = self.rests = False
            self._voice.announce(False)

    def _stand_aside(self) -> None:
        """The driver holds the arm. No command is missed, and none says anything of the model."""
        self.silence.sign_of_life()
        self.leave()
        if self._involved:
            self._forget()

    def _forget(self) -> None:
        self._involved = False
        self.controller.take_over(None)  # This forgets the last command that was noted.
        self.controller.stand_by()

    def _heed_interlock(self) -> None:
        if not self._interlock.open:
            self._outdated = True
            self._forget()
        elif self.engaged:
            self._involved = True
            self.controller.take_over()

    def _listen(self) -> None:
        if (let_go := self._voice.request()) is not None:
            if let_go and self.engaged:
                self._let_go()
            self.silence.sign_of_life()
            self._voice.announce(self.engaged)
        if self._surface and not self.engaged:
            self._surface.listen()
        taken = self._heard.take()
        # A driver refuses a misshapen command, and so it is no sign of life.
        if taken and not self.engaged and (command := self._decode(taken[0])) is not None:
            self._command[:] = command
            self._outdated = not self._interlock.open
            self.silence.command()

    def _take_over(self) -> None:
        self.engaged = self._involved = True
        self.takeovers += 1
        self._voice.announce(True)
        self._tool.send(False)
        self.controller.take_over()
        log.warning(
            "No command came for %d joint states. The guard brings the arm to rest and holds it. "
            "To go on, start the controller if it has ended, and call its clear_fault.",
            self.silence.states,
        )

    def _let_go(self) -> None:
        self.engaged = self.rests = False
        self.controller.stand_by()
        log.info("The controller has the arm again.")

    def _step(self, stamp_ns: int, woke_ns: int, positions: Array, velocities: Array) -> None:
        link = self.link
        time = (stamp_ns - self._first_stamp_ns) * 1e-9
        if link.read_wrench():
            self._wrench_time = time
        wrench = link.wrench if abs(time - self._wrench_time) <= self._timeout else None
        if link.motion.parts:
            self.controller.note_motion(link.motion.take())
        command = self.controller.step(time, positions, velocities, wrench)
        own = command.positions if self._positional else command.torque
        follows = self.obeyed and not self._outdated
        # Where no command is known to hold, its own is what to go on from if none comes later.
        if own is not None and (self.engaged or not follows):
            self._command = own
        self._interlock.note_state()
        if self.engaged:
            self._send()
            latency = (monotonic_ns() - woke_ns) * 1e-9
            self.ring.push(stamp_ns, (woke_ns - self._woke_ns) * 1e-9, latency, self.pacer.missed)
            self.rests = self.controller.at_rest
        elif follows:
            if command.positions is not None:
                self._command = in_same_turn(self._command, command.positions)
            self.controller.note_applied(self._command)
            self._involved = True
        self._woke_ns = woke_ns

    def _bridge(self, now_ns: int) -> None:
        """Repeat the last command; once the input is stale, stop the arm by dead reckoning."""
        if self.pacer.stale:
            self._step(self.pacer.reckoned_ns, now_ns, self._unknown, self._unknown)
        else:
            self._send()

    def _send(self) -> None:
        if self._interlock.open:
            self._commands.publish(self.link.encode(self._command))
        self._reports.publish(self._encoder.fill(self._command))
