"""The verb `job`: send a job to the running node, and wait for its end."""

import signal
import sys
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from typing import Any

from compliant_control.cli.progress import Progress
from compliant_control.cli.verb import Outcome, Verb, add_set_argument, printable
from compliant_control.errors import CompliantControlError

FIGURES = (
    ("Force error, RMS", "force_rms_error", 1.0, "N"),
    ("Force error, most", "force_max_error", 1.0, "N"),
    ("Path error, most", "path_max_error", 1e3, "mm"),
    ("Peak force", "peak_force", 1.0, "N"),
    ("Duration", "duration", 1.0, "s"),
)
"""A label, the key, the scale and the unit."""


def add_arguments(parser: ArgumentParser) -> None:
    """Add FILE or --resume, and the node."""
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument(
        "scenario",
        nargs="?",
        metavar="FILE",
        help="a scenario, or a file with some of part, surface, job, path, force and obstacles",
    )
    which.add_argument(
        "--resume", action="store_true", help="go on with the node's paused or faulted job"
    )
    add_set_argument(parser)
    parser.add_argument(
        "--node",
        default="controller_node",
        metavar="NAME",
        help="the running node, which will move its arm (default: controller_node)",
    )


def run(arguments: Namespace) -> Outcome:
    """It fails unless the job is completed within its stated tolerance. Ctrl-C cancels it."""
    from compliant_control.scenario import parse_assignments
    from compliant_control.scenario.order import order_in_file

    if arguments.resume and arguments.set:
        raise CompliantControlError("A resumed job stays as it is. Leave out --set.")
    overrides = parse_assignments(arguments.set)
    order = None if arguments.resume else order_in_file(arguments.scenario, overrides)
    if find_spec("rclpy") is None:
        raise CompliantControlError(
            "Reaching the node needs ROS 2, and rclpy is not installed. Source your ROS "
            "installation, or try the job with sim --offline."
        )
    from compliant_control.ros.job_client import JobClient, run_job
    from compliant_control.ros.runtime.own_node import own_node

    with own_node("job") as node, Progress() as progress, _Signals() as caught:
        client = JobClient(node, arguments.node)
        client.on_status = lambda status: progress(*_shown(status))
        status = run_job(client, order, arguments.resume, lambda: bool(caught))
    return Outcome(status["succeeded"], status, printable(_lines(status)), *caught[:1])


class _Signals:
    """Notes the first Ctrl-C or SIGTERM, so that the arm is stopped. The second interrupts."""

    def __enter__(self) -> list[int]:
        self._caught: list[int] = []
        self._usual = {n: signal.signal(n, self._catch) for n in (signal.SIGINT, signal.SIGTERM)}
        return self._caught

    def __exit__(self, *_: object) -> None:
        for number, handler in self._usual.items():
            signal.signal(number, handler)

    def _catch(self, number: int, _: object) -> None:
        if self._caught:
            raise KeyboardInterrupt
        self._caught.append(number)
        print("\nCancelling. A second Ctrl-C leaves without waiting.", file=sys.stderr)


def _shown(status: dict[str, Any]) -> tuple[float, str, float | None]:
    if status["state"] == "running":
        return status["progress"], printable([status["step_name"]]), status["time_left"]
    if status["state"] in ("pausing", "paused", "stopping"):
        return status["progress"], status["state"], None
    return 0.0, "checking", None


def _lines(status: dict[str, Any]) -> list[str]:
    figures = status["figures"] or {}
    return [
        _verdict(status),
        *(
            f"  {label:<20}{scale * figures[key]:.2f} {unit}"
            for label, key, scale, unit in FIGURES
            if figures.get(key) is not None
        ),
        *([status["touch_off"]["summary"]] if status["touch_off"] else []),
        *(f"Warning: {warning}" for warning in status["warnings"]),
    ]


def _verdict(status: dict[str, Any]) -> str:
    state = status["state"]
    if state == "refused":
        return f"Refused. {status['message']}"
    where = f"at {status['progress']:.0%}"
    if state == "fault":
        resume = " Once it is cleared, --resume goes on from there." * status["resumable"]
        return f"Fault {status['fault']} {where}: {status['message']}{resume}"
    if state == "cancelled":
        return f"Cancelled {where}. {status['message'] or ''}".strip()
    figures = status["figures"]
    if status["passed"]:
        return "Completed and passed: the force kept to its tolerance from touchdown to lift-off."
    failed = f"Completed, but {figures['failed_strokes']} of {figures['strokes']} strokes failed."
    if (worst := figures["worst"]) is None:
        return failed
    return (
        f"{failed} In stroke {worst['stroke']} the force was {worst['error']:+.2f} N off its "
        f"target, and the tolerance is {worst['tolerance']:.2f} N."
    )


VERB = Verb("job", "Send a job to the running node, and wait for its end.", add_arguments, run)
