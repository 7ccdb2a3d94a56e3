"""The figures of the job that runs, by the sensor's force, as a report would have them."""

import math
from collections import deque
from functools import partial
from typing import Any

import numpy as np

from compliant_control.applications.surface.system import System
from compliant_control.control.phases import SLIDE
from compliant_control.recording.acceptance import Strokes, excess, stated_tolerance
from compliant_control.recording.cycles import CycleReader
from compliant_control.recording.plan import Plan
from compliant_control.ros.loop.cycle import Loop
from compliant_control.ros.runtime.ring import Cycles

CHUNK = 500
"""Cycles that are scored together. Each batch on its own would take several times as long."""
BETWEEN = 4.0
"""Seconds from one stroke to the next, until the job has shown its own."""


class Score:
    """A sink. It begins anew with each start, job or path."""

    def __init__(self, loop: Loop, system: System) -> None:
        self._loop = loop
        self._system = system
        self._events: deque[tuple[int, str]] = deque()
        self._waiting: list[Cycles] = []
        self._count = 0
        self._streamed = False
        for name in ("start", "job", "path", "resume"):
            loop.mailbox.after[name] = partial(self._note, name)
        self._begin()

    def __call__(self, cycles: Cycles) -> None:
        end = self._loop.ring.drained
        while self._events and self._events[0][0] < end:
            cycle, name = self._events.popleft()
            cut = max(len(cycles) - (end - cycle), 0)
            if name == "resume":
                self._keep(cycles[:cut])
                self._flush()
                self._strokes.resume()
            else:
                self._streamed = name == "path" or (name == "start" and self._streamed)
                self._begin()
            cycles = cycles[cut:]
        self._keep(cycles)
        if self._count >= CHUNK:
            self._flush()

    @property
    def between(self) -> float:
        """The mean seconds that it takes to get from one stroke to the next."""
        return (BETWEEN + self._seconds - self._slid) / (1 + self._visits)

    def figures(self) -> dict[str, Any]:
        """Of all the cycles so far, ready for JSON. The errors leave out a touch-off's probes."""
        self._flush()
        scenario = self._system.runner.setup.scenario
        strokes = self._strokes.figures()
        work = [one for one in strokes if one["tolerance"] is not None]
        broken = [one for one in work if excess(one) > 0]
        worst = max(work, key=excess, default=None)
        figures = {
            "duration": self._seconds,
            "strokes": len(strokes),
            "failed_strokes": sum(not one["passed"] for one in strokes),
            "breaks_tolerance": any(stated_tolerance(scenario, one["step"]) for one in broken),
            "worst": worst and worst["worst"] | {key: worst[key] for key in ("step", "stroke")},
        }
        for name in ("force", "path"):
            slid = [one for one in work if one["duration"] and one[f"{name}_rms_error"] is not None]
            squares = sum(one["duration"] * one[f"{name}_rms_error"] ** 2 for one in slid)
            seconds = sum(one["duration"] for one in slid)
            figures[f"{name}_rms_error"] = math.sqrt(squares / seconds) if slid else None
        for key in ("force_max_error", "path_max_error", "peak_force"):
            figures[key] = max((one[key] for one in work if one[key] is not None), default=None)
        return figures

    def _note(self, name: str) -> None:
        self._events.append((self._loop.mailbox.cycle, name))

    def _begin(self) -> None:
        self._reader = CycleReader(self._system.scenario, None)
        self._reader.streams(self._streamed)
        self._strokes = Strokes()
        self._seconds = self._slid = 0.0
        self._visits = self._count = 0
        self._waiting = []

    def _keep(self, cycles: Cycles) -> None:
        if cycles["row"]["phase"].any():  # Else the arm only holds.
            self._waiting.append(cycles)
            self._count += len(cycles)

    def _flush(self) -> None:
        if not self._waiting:
            return
        joined = b"".join(cycles.view(np.uint8).data for cycles in self._waiting)
        rows = np.frombuffer(joined, self._loop.ring.dtype)["row"]
        self._waiting = []
        self._count = 0
        setup = self._system.runner.setup
        self._reader.plan = plan = Plan.known(setup.scenario, setup.job)
        with np.errstate(invalid="ignore", over="ignore", divide="ignore"):
            cycles = self._reader.read(rows, None)
            self._loop.ring.give_way()
            self._strokes.add(plan, cycles)
        period = 1 / setup.scenario.control.rate
        self._seconds += period * len(rows)
        self._slid += period * np.count_nonzero(rows["phase"] == SLIDE)
        self._visits = int(cycles.visits[-1])
