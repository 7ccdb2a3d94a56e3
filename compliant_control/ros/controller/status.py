"""The job's status, as JSON on the latched topic `~/status`. docs/cell.md lists the keys."""

import json
from time import monotonic
from typing import Any

from rclpy.node import Node
from rclpy.serialization import serialize_message
from std_msgs.msg import String

from compliant_control.applications.surface import job_state
from compliant_control.applications.surface.system import System
from compliant_control.control.phases import PHASES
from compliant_control.ros.controller.desk import STREAMED, Desk
from compliant_control.ros.controller.score import Score
from compliant_control.ros.loop.cycle import Loop
from compliant_control.ros.runtime.wire import LATCHED, RawPublisher

FORMAT = 1
PERIOD = 0.1
"""Seconds between two looks at the controller,"""
HEARTBEAT = 1.0
"""and between two messages while nothing changes."""
SCORED = (job_state.PAUSED, job_state.COMPLETED, job_state.CANCELLED, job_state.FAULTED)


class Status:
    """`poll` belongs to the `Service`, and `score` is one of its sinks."""

    def __init__(self, node: Node, loop: Loop, system: System, desk: Desk) -> None:
        self.score = Score(loop, system)
        self._topic = RawPublisher(node, String, "~/status", LATCHED)
        self._loop = loop
        self._system = system
        self._desk = desk
        self._seen: tuple[int, dict[str, Any], Any, Any] | None = None
        self._last: tuple[dict[str, Any], Any, Any] | None = None
        self._looks = False
        self._looked_at = self._sent_at = 0.0
        self._message = b""

    def poll(self) -> None:
        """Have the loop look, and publish what it saw once those cycles have been scored."""
        now = monotonic()
        if (seen := self._seen) is not None and self._loop.ring.drained >= seen[0]:
            self._seen = None
            self._looks = False
            self._publish(*seen[1:])
        elif not self._looks and now - self._looked_at >= PERIOD:
            self._looks = True
            self._looked_at = now
            self._loop.mailbox.post(self._look)
        if self._message and now - self._sent_at >= HEARTBEAT:
            self._send()

    def conclude(self) -> None:
        """Say how the job was left, once the loop has ended and its cycles have been drained."""
        self._look()
        self.poll()

    def _look(self) -> None:
        """On the loop, between two steps, so that all of it is of one moment."""
        system = self._system
        state = system.state
        row = system.pipeline.telemetry.named
        fault = self._loop.fault
        fresh = state.name == job_state.READY
        self._seen = (
            self._loop.ring.pushed,
            {
                "format": FORMAT,
                "name": self._desk.name,
                "id": self._desk.id,
                "state": state.name,
                "phase": PHASES[int(row["phase"])],
                "stroke": 1 if fresh else system.runner.source.stroke + 1,
                "progress": 0.0 if fresh else float(row["progress"]),
                "at_rest": self._loop.controller.at_rest,
                "fault": state.fault,
                "message": state.message,
                "latched_fault": fault,
                "resumable": state.resumable,
                "starts": state.starts,
                "resumes": state.resumes,
                "connected": self._loop.live,
                "requests": self._desk.answers,
            },
            system.runner.setup,
            system.runner.fit,
        )

    def _publish(self, status: dict[str, Any], setup: Any, fit: Any) -> None:
        if (status, setup, fit) == self._last:
            return
        self._last = status, setup, fit
        state = status["state"]
        strokes = setup.job.strokes
        done = min(status["stroke"], len(strokes)) - 1
        step = setup.scenario.steps[strokes[done].step]
        streamed = status["name"] == STREAMED and status["id"] is None
        figures = self.score.figures() if state in SCORED else None
        ended = state in SCORED and state != job_state.PAUSED
        completed = state == job_state.COMPLETED
        part = self._system.runner.part
        status = status | {
            "step": strokes[done].step + 1,
            "steps": strokes[-1].step + 1,
            "step_name": STREAMED if streamed else step.name or step.path.type,
            "strokes": len(strokes),
            "progress": 1.0 if completed else status["progress"],
            "time_left": 0.0 if completed else self._time_left(setup, done, status),
            "passed": completed and not figures["failed_strokes"] if ended and figures else None,
            "figures": figures,
            "part": {"frame": self._system.arm.root_frame, "position": part[:3], "rpy": part[3:]},
            "touch_off": fit and vars(fit) | {"summary": fit.summary},
        }
        text = json.dumps(status, default=lambda scalar: scalar.item())  # NumPy's, without numba.
        self._message = serialize_message(String(data=text))
        self._send()

    def _time_left(self, setup: Any, done: int, status: dict[str, Any]) -> float | None:
        """None while an operator is still to steer, or the speed slider is at zero."""
        runner = self._system.runner
        left = setup.job.strokes[done:]
        share = runner.source.scaling.share
        if share == 0 or any(stroke.steering for stroke in left):
            return None
        pace = share * (runner.speed or left[0].speed) / left[0].speed
        rest = 1 - status["progress"]
        moves = len(left) - (status["phase"] in ("slide", "retract") or rest < 1e-3)
        return round(rest * setup.job.duration / pace + moves * self.score.between, 1)

    def _send(self) -> None:
        self._sent_at = monotonic()
        self._topic.publish(self._message)
