"""The grammar of the command line. A new verb needs only its place in VERBS."""

import argparse
import xml.etree.ElementTree as ET
from typing import NoReturn

from compliant_control.cli import (
    calibrate,
    check,
    compare,
    doctor,
    identify,
    job,
    replay,
    report,
    reproduce,
    sim,
    view,
)
from compliant_control.errors import CompliantControlError, suggest
from compliant_control.share import share_directory

VERBS = {
    verb.name: verb
    for verb in [
        sim.VERB,
        check.VERB,
        job.VERB,
        replay.VERB,
        report.VERB,
        view.VERB,
        identify.VERB,
        calibrate.VERB,
        compare.VERB,
        reproduce.VERB,
        doctor.VERB,
    ]
}

STATUSES = "Exit status: 0 done, 1 the run faulted or the check failed, 2 bad input."


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise CompliantControlError(f"{message}. See {self.prog} --help.")


def parse(words: list[str]) -> argparse.Namespace:
    """The arguments, with the chosen Verb as `verb`."""
    if words and not words[0].startswith("-") and words[0] not in VERBS:
        raise CompliantControlError(f"{words[0]} is no verb. {suggest(words[0], VERBS)}")
    return _parser().parse_args(words or ["--help"])


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="compliant-control",
        description="Make an arm press a tool on a surface while it follows a path.",
        epilog=f"Start with: compliant-control sim. {STATUSES}",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {_version()}")
    verbs = parser.add_subparsers(title="verbs", metavar="VERB", required=True)
    for verb in VERBS.values():
        own = verbs.add_parser(
            verb.name, help=verb.job, description=verb.job, epilog=STATUSES, allow_abbrev=False
        )
        own.set_defaults(verb=verb)
        verb.add_arguments(own)
        own.add_argument(
            "--out", metavar="DIR", help="the folder for results (default: a new one in runs/)"
        )
        own.add_argument(
            "--json", action="store_true", help="print one JSON object, and nothing else"
        )
    return parser


def _version() -> str:
    try:
        return ET.parse(share_directory() / "package.xml").findtext("version", "")
    except OSError:
        return "(version unknown)"
