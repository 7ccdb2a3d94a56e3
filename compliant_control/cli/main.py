"""Runs a verb, and turns whatever comes of it into output and an exit status."""

import json
import logging
import os
import signal
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import NoReturn

from compliant_control.cli.parser import parse
from compliant_control.errors import CompliantControlError, not_installed

DONE, FAILED, BAD_INPUT = range(3)
SIGNALLED = 128  # Plus the signal's number, as in a shell.

# Read once, when NumPy loads. On small matrices, BLAS threads only add jitter.
BLAS_THREADS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS")


class Terminated(KeyboardInterrupt):
    """SIGTERM, which unwinds as Ctrl-C does, so that no node is left running."""


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit status. It raises only for --help and --version."""
    words = list(sys.argv[1:] if argv is None else argv)
    as_json = "--json" in words
    os.environ.update(dict.fromkeys(BLAS_THREADS, "1"))
    logging.basicConfig(format="%(message)s")
    try:
        arguments = parse(words)
        with _unwinding_on_sigterm(), _stdout_kept_clean():
            outcome = arguments.verb.run(arguments)
    except CompliantControlError as error:
        return _refuse(str(error), BAD_INPUT, as_json)
    except ModuleNotFoundError as error:
        return _refuse(not_installed(error.name), BAD_INPUT, as_json)
    except KeyboardInterrupt as error:
        number = signal.SIGTERM if isinstance(error, Terminated) else signal.SIGINT
        return _refuse("Interrupted.", SIGNALLED + number, as_json)
    except Exception as error:
        traceback.print_exc()
        return _refuse(f"A bug in compliant-control: {error!r}. Please report it.", FAILED, as_json)
    _print(json.dumps(outcome.data) if as_json else outcome.text)
    if outcome.signal and not outcome.succeeded:
        return SIGNALLED + outcome.signal
    return DONE if outcome.succeeded else FAILED


def _refuse(message: str, status: int, as_json: bool) -> int:
    print(f"error: {message}", file=sys.stderr)
    if as_json:
        _print(json.dumps({"error": message}))
    return status


def _print(text: str) -> None:
    """Print on any terminal, and into a pipe whose reader may have left."""
    encoding = sys.stdout.encoding or "utf-8"
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    def terminate(*_: object) -> NoReturn:
        raise Terminated

    usual = signal.signal(signal.SIGTERM, terminate)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)


@contextmanager
def _stdout_kept_clean() -> Iterator[None]:
    """Send to standard error whatever Python, a library or a child process prints."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)
