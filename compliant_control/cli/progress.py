"""Progress on standard error: a bar on a terminal, and a line for each phase in a log."""

import sys
from contextlib import AbstractContextManager
from typing import Any

BAR = "{desc:<14}{percentage:3.0f} % |{bar}| {elapsed}{postfix}"


class Progress(AbstractContextManager["Progress"]):
    """Call it with the fraction done and the phase. It draws nothing before the first call."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._phase = ""

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def __call__(self, fraction: float, phase: str, seconds_left: float | None = None) -> None:
        phase = phase.replace("_", " ")
        if sys.stderr.isatty():
            self._draw(min(max(fraction, 0.0), 1.0), phase, seconds_left)
        elif phase != self._phase:
            print(f"{fraction * 100:3.0f} % {phase}", file=sys.stderr, flush=True)
        self._phase = phase

    def _draw(self, fraction: float, phase: str, seconds_left: float | None) -> None:
        from tqdm import tqdm

        if self._bar is None:
            self._bar = tqdm(desc=phase, total=1.0, bar_format=BAR, leave=False, miniters=0)
        self._bar.set_description_str(phase, refresh=False)
        left = "" if seconds_left is None else f"{tqdm.format_interval(seconds_left)} left"
        self._bar.set_postfix_str(left, refresh=False)
        self._bar.n = fraction
        self._bar.update(0)
