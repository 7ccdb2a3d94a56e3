"""How two nodes that would command the same topic find each other, and which of them gives way.

Each states its claim ten times a second, on a hidden topic below the command topic. So their names
and namespaces do not matter, and neither does the entry that DDS keeps for a killed process.
"""

import json
import os
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress
from threading import Lock
from time import monotonic, sleep, time_ns
from typing import NamedTuple

from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import String

from compliant_control.errors import Refused
from compliant_control.ros.runtime.process import Process
from compliant_control.ros.runtime.repeater import Repeater
from compliant_control.ros.runtime.wire import RawPublisher, RawSubscription, sensor_qos

PERIOD = 0.1
"""Seconds between two statements."""
MATCHING = 0.5
"""Seconds for which a claim is stated at least, in a process that has discovered the others."""
MORE_ROUNDS = 15
"""Further statements, while DDS knows of a claimant that has not been heard."""
LAPSE = 1.0
"""Seconds of silence, as in a frozen process, after which a granted claim counts as new."""


class Statement(NamedTuple):
    """The least wins: a granted claim, then the earliest."""

    pending: bool
    since_ns: int
    token: str
    claimant: str


class Claim:
    """Stated from now until `close`, by a node in the role "controller" or "guard"."""

    def __init__(self, process: Process, command_topic: str, role: str, patience: float) -> None:
        """It is not granted until the process is `patience` seconds old, as discovery is slow."""
        self._on_lost: Callable[[str], None] = lambda _: None
        self._lock = Lock()
        node = process.node
        self._process = process
        self._role = role
        self._topic = node.resolve_topic_name(command_topic)
        topic = f"{self._topic}/_{role}s"
        self._in = RawSubscription(node, String, topic, sensor_qos(16))
        self._out = RawPublisher(node, String, topic, sensor_qos(1))
        name = (
            f"{node.get_fully_qualified_name()} (process {os.getpid()} on {socket.gethostname()})"
        )
        self._ours = Statement(True, time_ns(), secrets.token_hex(8), name)
        self._heard = {self._ours.token}
        self._refusal: str | None = None
        left = max(patience - (monotonic() - process.started_at), min(patience, MATCHING))
        self._rounds_left = round(left / PERIOD)
        self._stated_at = monotonic()
        self._repeater = Repeater(process, self._state, PERIOD, "claim")
        self._repeater.start()

    def wait(self, on_lost: Callable[[str], None]) -> None:
        """Return once the claim is granted. Raises Refused, with the name of whoever came first.

        Should it have to give way after all, `on_lost` gets the reason, on another thread.
        """
        while self._ours.pending and not (self._refusal or self._process.stop_reason):
            sleep(PERIOD / 10)
        with self._lock:
            if self._refusal or self._ours.pending:
                raise Refused(self._refusal or "The node is ending.")
            self._on_lost = on_lost

    def close(self) -> None:
        """Give up the claim."""
        self._repeater.close()

    def _state(self) -> None:
        if self._refusal:
            return
        if not self._ours.pending and monotonic() - self._stated_at > LAPSE:
            self._ours = self._ours._replace(since_ns=time_ns())
        self._stated_at = monotonic()
        if (first := self._listen()) is not None:
            with self._lock:
                self._refusal = (
                    f"Another {self._role} has {self._topic}: {first.claimant}. Stop that one "
                    "first, or give this one the topics of another arm."
                )
                self._on_lost(self._refusal)
            return
        if self._ours.pending:
            all_heard = len(self._heard) >= self._in.publishers
            if self._rounds_left <= (0 if all_heard else -MORE_ROUNDS):
                self._ours = self._ours._replace(pending=False)
            self._rounds_left -= 1
        self._out.publish(serialize_message(String(data=json.dumps(self._ours))))

    def _listen(self) -> Statement | None:
        """A claim that goes before ours, if one has been stated."""
        while (taken := self._in.take()) is not None:
            with suppress(TypeError, ValueError, RuntimeError):
                theirs = Statement(*json.loads(deserialize_message(taken[0], String).data))
                self._heard.add(theirs.token)
                if theirs.token != self._ours.token and theirs < self._ours:
                    return theirs
        return None
