"""What a verb is, and the arguments that verbs share.

A verb's module imports nothing heavy until it runs, so that --help answers at once.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from compliant_control.scenario import Scenario


@dataclass(frozen=True)
class Outcome:
    """What came of a verb. `main` prints it, and exits with 1 unless it succeeded."""

    succeeded: bool
    data: dict[str, Any]
    """What --json prints."""
    text: str
    """The same for people."""
    signal: int = 0
    """The one that cut it short, which then gives the exit status."""


def printable(lines: Iterable[str]) -> str:
    """Lines as one text, without the control characters that a name from a file may hold."""
    return "\n".join("".join(filter(str.isprintable, line)) for line in lines)


@dataclass(frozen=True)
class Verb:
    """A subcommand. `job` is its line in --help."""

    name: str
    job: str
    add_arguments: Callable[[ArgumentParser], None]
    run: Callable[[Namespace], Outcome]


def add_scenario_arguments(parser: ArgumentParser) -> None:
    """Add SCENARIO and --set, which `chosen_scenario` reads."""
    parser.add_argument(
        "scenario",
        nargs="?",
        default="default",
        metavar="SCENARIO",
        help="a YAML file, or the name of a shipped scenario (default: default)",
    )
    add_set_argument(parser)


def add_set_argument(parser: ArgumentParser) -> None:
    """Add --set, for a verb that names its scenario in another way."""
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="override a setting, such as force.target=15; may be repeated",
    )


def chosen_scenario(arguments: Namespace) -> "Scenario":
    """Load the scenario that the arguments name, with each --set applied."""
    from compliant_control.scenario import load_scenario, parse_assignments

    return load_scenario(arguments.scenario, parse_assignments(arguments.set))
