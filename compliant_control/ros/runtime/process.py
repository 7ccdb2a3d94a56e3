"""The life of a node's process: signals, the log, and the exit status."""

import logging
import signal
import sys
from collections import deque
from collections.abc import Callable
from importlib import import_module
from time import monotonic
from typing import Any

import rclpy
from rclpy.logging import get_logger
from rclpy.node import Node
from rclpy.serialization import serialize_message
from rclpy.signals import SignalHandlerOptions

from compliant_control.errors import CompliantControlError, not_installed
from compliant_control.messages import cdr

DONE, FAULTED, BAD_INPUT = range(3)
"""The exit statuses."""


class RosLog(logging.Handler):
    """Sends the package's log to the node's."""

    def __init__(self, logger: Any) -> None:
        super().__init__()
        self.logger = logger
        self.deferred = False
        """While set, records wait for `flush`, so the thread that logs does not write."""
        self._records: deque[logging.LogRecord] = deque(maxlen=1000)

    def createLock(self) -> None:
        self.lock = None  # The deque needs none, and the loop must not wait for one.

    def handle(self, record: logging.LogRecord) -> bool:
        self._records.append(record)
        if not self.deferred:
            self.flush()
        return True

    def flush(self) -> None:
        while self._records:
            record = self._records.popleft()
            # rclpy ties a severity to each line that logs.
            if record.levelno >= logging.ERROR:
                self.logger.error(self.format(record))
            elif record.levelno >= logging.WARNING:
                self.logger.warning(self.format(record))
            else:
                self.logger.info(self.format(record))


def _make_message(message_type: str, *fields: Any) -> Any:
    package, _, name = message_type.split("/")
    kind = getattr(import_module(f"{package}.msg"), name)
    values = (field.tolist() if hasattr(field, "tolist") else field for field in fields)
    return kind(**dict(zip(kind.get_fields_and_field_types(), values, strict=True)))


class Process:
    """A node that answers SIGINT and SIGTERM itself.

    rclpy's handlers would shut the context down before a last safe command could be sent.
    """

    node: Node

    def __init__(self, name: str, node_class: type[Node] = Node) -> None:
        self.name = name
        self._node_class = node_class
        self.log = RosLog(get_logger(name))
        self.started_at = monotonic()
        self.stop_reason: str | None = None
        """The name of a fault, once the process has been asked to end."""

    def stop(self, reason: str) -> None:
        """Ask the process to end. The first reason stands."""
        self.stop_reason = self.stop_reason or reason

    def run(self, job: Callable[["Process"], int], arguments: list[str] | None) -> int:
        """Make the node, do the job, and return the exit status."""
        package_log = logging.getLogger("compliant_control")
        package_log.addHandler(self.log)
        package_log.setLevel(logging.INFO)
        self._on_signal(self._exit_now)
        cdr.use_library(_make_message, serialize_message)
        try:
            self._make_node(arguments)
            return job(self)
        except CompliantControlError as error:
            self.log.logger.fatal(str(error))
            return BAD_INPUT
        except ModuleNotFoundError as error:
            self.log.logger.fatal(not_installed(error.name))
            return BAD_INPUT
        finally:
            self._on_signal(signal.SIG_IGN)
            self.log.flush()
            package_log.removeHandler(self.log)
            if hasattr(self, "node"):
                self.node.destroy_node()
            rclpy.try_shutdown()

    def go_live(self) -> None:
        """Until now a signal ended the process at once. From now on it sets `stop_reason`."""
        self._on_signal(lambda *_: self.stop("shutdown"))

    def _make_node(self, arguments: list[str] | None) -> None:
        try:
            rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
            self.node = self._node_class(
                self.name, automatically_declare_parameters_from_overrides=True
            )
        except (RuntimeError, ValueError) as error:
            raise CompliantControlError(
                f"ROS cannot start the node: {' '.join(str(error).split())}. Check the words after "
                "--ros-args, and the ROS_* variables."
            ) from None
        self.log.logger = self.node.get_logger()

    def _exit_now(self, *_: object) -> None:
        self.stop("shutdown")  # In case the compiler, calling back from C, swallows the exit.
        sys.exit(DONE)

    @staticmethod
    def _on_signal(handler: Any) -> None:
        signal.signal(signal.SIGINT, handler)
        signal.signal(signal.SIGTERM, handler)
        if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # As nohup leaves it.
            signal.signal(signal.SIGHUP, handler)
