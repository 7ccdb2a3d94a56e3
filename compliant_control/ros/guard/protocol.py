"""How the controller and the guard agree on who commands the arm.

    guard/engaged   Bool, latched       First sent once the guard is ready. True while it commands.
    guard/torque    Float64MultiArray   Its command, in `joint_names` order, while it is engaged.
    guard/positions Float64MultiArray   In its place, if the commands are positions.
    guard/release   Bool                True: let go. False: only answer on guard/engaged.

Either request is answered, and counts as a sign of life. So a controller that has slept asks
before it commands, and a "false" in reply leaves it a whole timeout in which to do so.

The buffers of a frozen process overflow, and DDS may take seconds to send a lost answer again. So
while an answer is overdue, a command from the guard counts as "true".
"""

from collections.abc import Callable
from time import monotonic_ns

import numpy as np
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.serialization import serialize_message
from std_msgs.msg import Bool, Float64MultiArray

from compliant_control.kernels import Array
from compliant_control.messages.cdr import decode_command
from compliant_control.ros.runtime.wire import LATCHED, RawPublisher, RawSubscription, sensor_qos
from compliant_control.scenario import Scenario
from compliant_control.scenario.driver import DriverSettings

ENGAGED = "guard/engaged"
TORQUE = "guard/torque"
POSITIONS = "guard/positions"
RELEASE = "guard/release"
REQUESTS = QoSProfile(depth=8)

TIMEOUT = 0.01
"""Seconds of joint states with no command, after which the guard takes over. Also the least."""
ANSWER_NS = 20_000_000
"""The longest that a controller waits for an answer."""
ABANDONED = 0.25
"""Seconds of joint states after which a controller takes a silent, engaged guard for dead."""

_BOOL = {value: serialize_message(Bool(data=value)) for value in (False, True)}
_VALUE = 4  # After the CDR header.


def tolerated_states(rate: float, timeout: float = TIMEOUT) -> int:
    """Joint states in a row that find no new command. The first may only have outrun its answer."""
    return max(3, round(timeout * rate))


def shortest_silence_ns(rate: float, timeout: float = TIMEOUT) -> int:
    """The guard never takes over sooner after a command, even if states come in a burst."""
    return round((tolerated_states(rate, timeout) - 1.25) * 1e9 / rate)


def report_topic(driver: DriverSettings) -> str:
    """Where the guard repeats its commands. Each kind has its own, so that they are never mixed."""
    return POSITIONS if driver.takes_positions else TORQUE


class GuardWatch:
    """The controller's side. Use it on the loop's thread, and not at all in a dry run.

    Before the first command, wait until `lacking` returns None. Then call `look` before each step,
    and put every command, repeats too, behind `if watch.permits():`. Keep stepping while it says
    no, and `take_over(None)` once it says yes again. After `clear_fault`, call `release`.

    on_takeover: called once a takeover. It must `stand_by`, or the controller winds up against the
        guard's hold and jerks the arm when it gets it back; and trip `guard_takeover`.
    on_command: called with what the guard sent in place of this step's command; `note_applied`.
    required: wait for a guard even if none has been discovered; the parameter `require_guard`.
    """

    def __init__(
        self,
        node: Node,
        scenario: Scenario,
        on_takeover: Callable[[], None],
        on_command: Callable[[Array], None],
        *,
        required: bool = False,
    ) -> None:
        self.engaged = False
        rate = scenario.control.rate
        self._driver = driver = scenario.driver
        self._node = node
        self._required = required
        self._on_takeover = on_takeover
        self._on_command = on_command
        self._status = RawSubscription(node, Bool, ENGAGED, LATCHED)
        self._reports = RawSubscription(
            node, Float64MultiArray, report_topic(driver), sensor_qos(1)
        )
        self._requests = RawPublisher(node, Bool, RELEASE, REQUESTS)
        self._gap_ns = shortest_silence_ns(rate)
        self._patience = round(ABANDONED * rate)
        self._command: Array | None = None
        self._answers = self._overdue = self._releasing = False
        self._polled_ns = self._silent = 0

    def lacking(self, command_topic: str) -> str | None:
        """What must still come before the first command. Any thread may ask."""
        if not self._answers:
            if self._required or self._status.publishers:
                return f"the guard on {self._status.topic}. Start guard_node, or read its log."
        elif self._node.count_subscribers(command_topic) < 2:  # The guard is one.
            return (
                f"a driver that subscribes to {command_topic}. Activate its "
                f"{self._driver.interface} controller, or remap {self._driver.commands.topic}."
            )
        return None

    def listen(self) -> bool:
        """Take the guard's word, if there is any. Call it while `lacking` is waited for."""
        if (taken := self._status.take()) is None:
            return False
        self._believe(bool(taken[0][_VALUE]))
        return True

    def look(self) -> None:
        """Catch up with the guard, before a step takes a freeze for stale input. This may wait."""
        self.listen()
        for _ in range(3):  # The wait may itself be slept through.
            now_ns = monotonic_ns()
            slept = now_ns - self._polled_ns > self._gap_ns
            self._polled_ns = now_ns
            if self.engaged or not (slept and self._answers):
                break
            self._ask()
        if self._overdue and self._reports.take() is not None:
            self._believe(True)

    def permits(self, deaf: bool = False) -> bool:
        """Whether a command may go out now. `deaf` if no joint state has come for this cycle."""
        self.look()
        if self.engaged:
            self._follow(deaf)
        return not self.engaged

    def release(self) -> None:
        """Ask an engaged guard to let go. `permits` says yes from the cycle in which it has."""
        self._releasing = self.engaged

    def forget(self) -> None:
        """Drop the guard's last command, which is too old to go on from."""
        self._command = None

    def _believe(self, engaged: bool) -> None:
        self._answers = True
        self._overdue = False
        if engaged and not self.engaged:
            self._command = None
            self._silent = 0
            self._on_takeover()
        self.engaged = engaged
        self._releasing = engaged and self._releasing

    def _ask(self) -> None:
        self._reports.take()  # One may be left from an earlier takeover.
        self._requests.publish(_BOOL[False])
        self._status.wait(ANSWER_NS)
        self._answers = self.listen()
        self._overdue = not self._answers

    def _follow(self, deaf: bool) -> None:
        self._silent += not deaf  # What keeps the states from us may keep the guard's commands too.
        if (taken := self._reports.take()) is not None:
            self._command = np.array(decode_command(taken[0]))
            self._silent = 0
        if self._silent > self._patience:
            self.engaged = self._releasing = self._answers = False
        if self._releasing or not self.engaged:  # A frozen guard reads this as it wakes.
            self._requests.publish(_BOOL[True])
        if self.engaged and self._command is not None:
            self._on_command(self._command)


class GuardVoice:
    """The guard's side. Its publisher tells a controller to wait, until the first `announce`."""

    def __init__(self, node: Node) -> None:
        self._status = RawPublisher(node, Bool, ENGAGED, LATCHED)
        self._requests = RawSubscription(node, Bool, RELEASE, REQUESTS)

    def announce(self, engaged: bool) -> None:
        """Say whether the guard commands the arm."""
        self._status.publish(_BOOL[engaged])

    def request(self) -> bool | None:
        """True if it is asked to let go, False if only to answer, None if nothing."""
        asked = None
        while (taken := self._requests.take()) is not None:
            asked = asked or bool(taken[0][_VALUE])
        return asked
