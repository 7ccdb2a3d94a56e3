"""job_server: serves the action RunJob by controller_node's standard topics and services.

It is a process of its own, as an action server beside the loop would keep the interpreter from it.
"""

import json
import logging
import math
import sys
import threading
from pathlib import Path
from typing import Any

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import MultiThreadedExecutor

from compliant_control.errors import CompliantControlError, Refused
from compliant_control.ros.job_client import JobClient, NodeLost, Status, run_job
from compliant_control.ros.runtime.process import DONE, Process
from compliant_control.scenario.order import Order, order_in_file, order_in_text
from compliant_control.scenario.reader import read_text

FED_BACK = ("running", "pausing", "paused", "stopping")

log = logging.getLogger("compliant_control.ros.job_server")


class JobServer:
    """One goal at a time. If the server is ended, it cancels its job first."""

    def __init__(self, process: Process) -> None:
        try:
            from compliant_control_interfaces.action import RunJob
        except ImportError:
            raise CompliantControlError(
                "The action needs the package compliant_control_interfaces. Build the folder "
                "interfaces with colcon, and source it. See docs/cell.md."
            ) from None
        self._process = process
        self._type = RunJob
        node = process.node
        if not node.has_parameter("controller"):
            node.declare_parameter("controller", "controller_node")
        self._client = JobClient(node, str(node.get_parameter("controller").value))
        self._busy = threading.Lock()
        self._last: Status | None = None
        self._server = ActionServer(
            node,
            RunJob,
            "run_job",
            self._execute,
            goal_callback=self._judge,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
        )

    def run(self) -> int:
        """Serve until told to stop, and return the exit status."""
        executor = MultiThreadedExecutor(3)
        executor.add_node(self._process.node)
        self._process.go_live()
        while not self._process.stop_reason or self._busy.locked():
            executor.spin_once(timeout_sec=0.1)
        for _ in range(5):  # The last result is still to be sent.
            executor.spin_once(timeout_sec=0.02)
        executor.shutdown()
        self._server.destroy()
        return DONE

    def _judge(self, _: Any) -> Any:
        if not self._process.stop_reason and self._busy.acquire(blocking=False):
            return GoalResponse.ACCEPT
        log.warning("Rejected a goal, as another is under way. Cancel that first.")
        return GoalResponse.REJECT

    def _execute(self, goal: Any) -> Any:
        def cancelled() -> bool:
            return bool(goal.is_cancel_requested or self._process.stop_reason)

        self._client.on_status = lambda status: self._feed_back(goal, status)
        try:
            status = run_job(self._client, _order(goal.request), goal.request.resume, cancelled)
        except NodeLost as error:
            status = {"state": "fault", "fault": "node_lost", "message": str(error)}
        except CompliantControlError as error:
            status = {"state": "refused", "fault": "refused", "message": str(error)}
        finally:
            self._busy.release()
        if status.get("succeeded"):
            goal.succeed()
        elif goal.is_cancel_requested and status["state"] == "cancelled":
            goal.canceled()
        else:
            goal.abort()
        return self._type.Result(
            state=status["state"],
            completed=bool(status.get("completed")),
            passed=bool(status.get("passed")),
            fault=status["fault"] or "",
            message=status["message"] or "",
            status=json.dumps(status),
        )

    def _feed_back(self, goal: Any, status: Status) -> None:
        if status is not self._last and status["state"] in FED_BACK:
            self._last = status
            told = {
                key: status[key] for key in ("state", "step_name", "step", "stroke", "progress")
            }
            left = math.nan if status["time_left"] is None else status["time_left"]
            goal.publish_feedback(self._type.Feedback(**told, time_left=left))


def _order(request: Any) -> Order | None:
    if request.resume and (request.file or request.text):
        raise Refused("A resumed job stays as it is. Leave file and text empty.")
    if not request.file:
        return order_in_text(request.text) if request.text else None
    overrides = read_text(request.text, "text", Path.cwd()) if request.text.strip() else {}
    if not isinstance(overrides, dict):
        raise Refused("Beside a file, text holds settings, such as {force: {target: 10}}.")
    return order_in_file(request.file, overrides)


def main(arguments: list[str] | None = None) -> int:
    """Run the server, and return its exit status."""
    return Process("job_server").run(lambda process: JobServer(process).run(), arguments)


if __name__ == "__main__":
    sys.exit(main())
