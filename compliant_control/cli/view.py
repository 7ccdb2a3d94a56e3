"""The verb `view`, and the 3D view of `sim --view`."""

import importlib.util
import sys
from argparse import ArgumentParser, Namespace
from contextlib import AbstractContextManager, suppress
from typing import TYPE_CHECKING, Any

from compliant_control.cli.report import add_bag_arguments, chosen_run
from compliant_control.cli.verb import Outcome, Verb
from compliant_control.errors import CompliantControlError

if TYPE_CHECKING:
    from compliant_control.plant.run import Run
    from compliant_control.scenario import Scenario


def add_port_argument(parser: ArgumentParser) -> None:
    """Add --port, for the 3D view."""
    parser.add_argument(
        "--port", type=int, help="of the 3D view, on 127.0.0.1 (default: the first free from 8080)"
    )


def add_arguments(parser: ArgumentParser) -> None:
    """Add the bag and the port."""
    add_bag_arguments(parser)
    add_port_argument(parser)


class View(AbstractContextManager["View"]):
    """A task in the browser, for as long as the `with` lasts."""

    def __init__(self, scenario: "Scenario", title: str, port: int | None) -> None:
        _require_viser()
        from compliant_control.applications import part
        from compliant_control.report.viewer import Viewer

        self._task = part(scenario, "scene").Scene(scenario)
        self._viewer = Viewer(self._task.scene, title, port)
        self.url = self._viewer.url
        print(f"3D view: {self.url}", file=sys.stderr, flush=True)

    def __exit__(self, *_: object) -> None:
        self._viewer.__exit__()

    def watch(self, row: Any) -> None:
        """Show the newest row of a run that is under way."""
        self._viewer.show(self._task.frame(row))

    def play(self, run: "Run", *, at_once: bool) -> None:
        """Offer the whole run, until Ctrl-C."""
        from compliant_control.report.player import Player

        with suppress(KeyboardInterrupt):
            player = Player(self._viewer, self._task.film(run), playing=at_once)
            print(f"The run is at {self.url}. Ctrl-C ends the view.", file=sys.stderr, flush=True)
            player.run()


def view(arguments: Namespace) -> Outcome:
    """Serve the recorded run until Ctrl-C."""
    from compliant_control.report.headline import title

    _require_viser()
    run = chosen_run(arguments)
    if run.scenario is None and not run.joint_names:
        raise CompliantControlError(f"{arguments.bag}: has no joint states to show. Use report.")
    if run.scenario is None:
        raise CompliantControlError(
            f"{arguments.bag}: does not describe its arm. Give --scenario a file that names the "
            "URDF, or use report, which needs none."
        )
    if not len(run.telemetry):
        raise CompliantControlError(f"{arguments.bag}: holds no cycle, so there is nothing to see.")
    with View(run.worked or run.scenario, title(run), arguments.port) as shown:
        shown.play(run, at_once=False)
    return Outcome(True, {"url": shown.url}, "The view has ended.")


def _require_viser() -> None:
    if importlib.util.find_spec("viser") is None:
        raise CompliantControlError(
            "The 3D view needs viser, which is not installed. "
            "pip install 'compliant-control[view]' brings it."
        )


VERB = Verb("view", "Show a recorded run in 3D, in the browser.", add_arguments, view)
