"""What a verb is, and the arguments that verbs share.

A verb's module imports nothing heavy until it runs, so that --help answers at once.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from compliant_control.scenario import Scenario


@dataclass(frozen=True)
class Outcome:
    succeeded: bool
    data: dict[str, Any]
    """What --json prints."""
    text: str
    """The same for people."""


@dataclass(frozen=True)
class Verb:
    name: str
    job: str
    add_arguments: Callable[[ArgumentParser], None]
    run: Callable[[Namespace], Outcome]


def add_scenario_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "scenario",
        nargs="?",
        default="default",
        metavar="SCENARIO",
        help="a YAML file, or the name of a shipped scenario (default: default)",
    )
    add_set_argument(parser)


def add_set_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="override a setting, such as force.target=15; may be repeated",
    )


def chosen_scenario(arguments: Namespace) -> "Scenario":
    from compliant_control.scenario import load_scenario, parse_assignments

    return load_scenario(arguments.scenario, parse_assignments(arguments.set))
