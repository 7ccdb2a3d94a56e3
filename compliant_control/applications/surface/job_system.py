"""What an operator can ask about the job of an arm on a surface, and how that job stands."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from compliant_control.applications.surface.cell import Cell
from compliant_control.applications.surface.job_state import (
    COMPLETED,
    FAULTED,
    PAUSED,
    PAUSING,
    RUNNING,
    JobState,
)
from compliant_control.applications.surface.runner import Runner
from compliant_control.applications.surface.setup import Setup
from compliant_control.control import system
from compliant_control.control.faults import FAULTS
from compliant_control.control.phases import FAULT, HOLD
from compliant_control.control.reference.generator import SLOWEST_LAGGING, SLOWEST_TOUCHDOWN
from compliant_control.control.supervision.monitor import search_depth
from compliant_control.errors import Refused
from compliant_control.kernels import as_vec
from compliant_control.task.job import Job, one_stroke
from compliant_control.task.path import Path
from compliant_control.task.surface import Surface

DETOUR = 120.0
"""Seconds that planning and going around obstacles are given."""


class JobSystem(system.System):
    """The part of `System` that starts, pauses, steers and replaces jobs."""

    runner: Runner
    cell: Cell
    _state: JobState

    @property
    def surface(self) -> Surface:
        """As it is described, or where a touch-off has found it."""
        return self.runner.setup.surface

    @property
    def job(self) -> Job:
        """The one that runs, or the next if it has just been replaced."""
        return self.runner.setup.job

    @property
    def path(self) -> Path:
        """That of the job's first stroke."""
        return self.job.strokes[0].path

    @property
    def longest_run(self) -> float:
        scenario = self.scenario
        control = scenario.control
        slowest = SLOWEST_LAGGING if scenario.driver.takes_positions else SLOWEST_TOUCHDOWN
        moves = min(control.move_speed, scenario.limits.speed / 2)
        seconds = 0.0
        for stroke in self.job.strokes:
            depth = control.clearance + search_depth(scenario) + 2 * stroke.path.leeway
            seconds += 30 + depth / (control.approach_speed or slowest)
            seconds += 10 * self.arm.reach / moves + DETOUR * bool(self.cell.obstacles)
            seconds += 2 * replace(stroke, speed=self.runner.speed or stroke.speed).duration
        return seconds

    @property
    def is_running(self) -> bool:
        idle = self.pipeline.mode.phase in (HOLD, FAULT)
        return not idle or self.pipeline.requests.start or self.work is not None

    @property
    def state(self) -> JobState:
        """As it is after the last step."""
        mode = self.pipeline.mode
        rests = mode.at_rest or mode.standing_by or not self.pipeline.estimate.known
        if rests and not (self.is_running or self.pipeline.requests.trip):
            self._state.rest(mode.completed)
        return self._state

    def start(self) -> None:
        self._state.start()
        self._run(self.runner.begin())

    def stop(self) -> None:
        self.state.stop()
        self._halt()

    def pause(self) -> None:
        """Lift the tool, and keep the place."""
        moves = self.state.name == RUNNING
        self._state.pause()
        if moves:
            self._halt()

    def resume(self) -> None:
        """Go on from there."""
        if self.state.name != PAUSING and self.is_running:
            raise Refused("The task is already running.")
        self._state.resume()
        self._run(self.runner.go_on())

    def prepare_job(self, setup: Setup) -> Callable[[], None]:
        """The quick call that makes it the next job. Any thread may ask."""
        prepared = self.runner.prepare(setup)

        def take() -> None:
            self.refuse_unless_free()
            live = self.scenario.control
            self.scenario = replace(setup.scenario, control=live)
            self._state.replace()
            self.pipeline.mode.completed = False
            self.runner.take(prepared)

        return take

    def refuse_unless_free(self) -> None:
        """Raise Refused if no other job can be taken now."""
        mode = self.pipeline.mode
        if self.is_running or (name := self.state.name) in (PAUSING, PAUSED):
            raise Refused("A job is under way. Wait for its end or stop it, and send this again.")
        if name == FAULTED and mode.fault and not mode.at_rest:
            raise Refused("The arm is not at rest after its fault. Wait, and send this again.")

    def steer(self, linear: Any, angular: Any, in_tool: bool) -> None:
        """Give a steered stroke its next twist. Any other stroke pays no heed."""
        try:
            twist = np.array([linear, angular], float).reshape(2, 3)
        except (TypeError, ValueError):
            twist = np.full((2, 3), np.nan)
        if not (np.abs(twist) < 1e6).all():
            raise Refused("A twist is two vectors of three finite numbers: m/s, and rad/s.")
        steering = self.runner.source.steering
        steering.linear, steering.angular = map(as_vec, twist)
        steering.in_tool = bool(in_tool)
        steering.age = 0.0

    def withdraw_start(self) -> None:
        """Drop a start of the task that has not moved the arm yet."""
        mode = self.pipeline.mode
        waits = mode.phase == HOLD and self.is_running and not mode.between
        if waits and self.state.name == RUNNING:
            self.pipeline.requests.start = False
            self.work = None
            self._state.replace()

    def follow(self, path: Path) -> None:
        """Take a new path, and go there if the task is under way."""
        runs = self.state.name == RUNNING and self.is_running and not self.pipeline.requests.trip
        self.runner.follow(one_stroke(path, self.scenario.steps[0]))
        self.pipeline.mode.completed = False
        self._state.replace()
        if runs:
            self.pipeline.requests.stop = True
            self.start()

    def take_notice(self) -> None:
        estimate = self.pipeline.estimate
        mode = self.pipeline.mode
        if mode.fault and not self.pipeline.requests.resume:
            if mode.completed:
                self._state.rest(completed=True)
            self._state.fail(str(FAULTS[mode.fault]), self.explain_fault())
        runs = self._state.name == RUNNING
        if mode.between and mode.entered and not runs:
            mode.between = False
        elif mode.between and mode.entered and self.work is None:
            self.work = self.runner.go_on()
        rewound = mode.shadow and estimate.clock.jumped and estimate.clock.interval < 0
        if rewound and self._state.name in (RUNNING, COMPLETED):
            self.start()

    def _run(self, work: Iterator[None]) -> None:
        self.pipeline.mode.completed = False
        self.cell.forget()
        self.runner.fits.question = None
        self.work = work

    def _halt(self) -> None:
        self.work = None
        self.pipeline.mode.between = False
        super().stop()
