"""The job that a run was meant to do, planned again from its scenario, to score and draw it by."""

from functools import cached_property
from typing import Any

import numpy as np

from compliant_control.cspace.job import plan_job
from compliant_control.errors import ScenarioError
from compliant_control.kernels import Array, Indices, Matrix
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario
from compliant_control.task.described import make_surface
from compliant_control.task.job import Job
from compliant_control.task.outline import path_points, surface_mesh
from compliant_control.task.surface import Surface
from compliant_control.task.tool import make_tool

STREAMED = -1
"""In place of a step: a path that replaced the job while the controller ran."""


class Plan:
    """Of an arm on a surface. Each part is worked out when it is first asked for."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.why_none: str | None = None
        """Why `job` has no strokes."""

    @staticmethod
    def known(scenario: Scenario, job: Job) -> "Plan":
        """One whose job has been planned already."""
        plan = Plan(scenario)
        plan.job = job
        return plan

    @cached_property
    def arm(self) -> Arm:
        """The scenario's."""
        return Arm(self.scenario)

    @cached_property
    def surface(self) -> Surface:
        """As it is described."""
        return make_surface(self.scenario)

    @cached_property
    def job(self) -> Job:
        """Empty if it cannot be planned, as what was measured can still be scored."""
        try:
            return plan_job(self.scenario, self.arm, self.surface)
        except ScenarioError as error:
            self.why_none = str(error)
            return Job([])

    @cached_property
    def shares(self) -> Array:
        """The telemetry's `progress` at the start of each stroke, and at the end of the last."""
        return self.job.shares

    @cached_property
    def stroke_steps(self) -> Indices:
        """The step of each stroke."""
        return np.array([stroke.step for stroke in self.job.strokes] or [0])

    @cached_property
    def mesh(self) -> tuple[Matrix, Indices]:
        """The surface about the whole job, as vertices in the root frame and triangles."""
        if not self.job.strokes:
            return np.zeros((0, 3)), np.zeros((0, 3), np.int64)
        return surface_mesh(self.surface, [stroke.path for stroke in self.job.strokes])

    def lines(self, most: int) -> list[Matrix]:
        """Where the tool is to touch along each stroke, in about `most` points in all."""
        tool = make_tool(self.scenario)
        paths = [stroke.path for stroke in self.job.strokes]
        length = sum(path.lap_length for path in paths)
        return [path_points(p, tool, max(int(most * p.lap_length / length), 8)) for p in paths]

    def steps_of(self, rows: Any) -> Indices:
        """The step that each row of telemetry belongs to."""
        if len(self.scenario.steps) == 1:
            return np.zeros(len(rows), np.int64)
        return self.stroke_steps[strokes_of(rows).clip(max=len(self.stroke_steps) - 1)]

    def is_probe(self, steps: Indices) -> Any:
        """For each, whether it is a touch-off."""
        return np.array([*(step.probes for step in self.scenario.steps), False])[steps]

    def name(self, step: int) -> str:
        """What reports call a step."""
        if step == STREAMED:
            return "streamed path"
        settings = self.scenario.steps[step]
        return settings.name or settings.path.type


_latest: list[Plan] = []


def plan_of(scenario: Scenario | None) -> Plan | None:
    """None unless an arm works a surface. The latest is kept, as planning may take seconds."""
    if scenario is None or scenario.application is not None:
        return None
    if not _latest or _latest[0].scenario is not scenario:
        _latest[:] = [Plan(scenario)]
    return _latest[0]


def strokes_of(rows: Any) -> Indices:
    """Each row's place among the job's strokes. A recording that does not tell has only one."""
    return np.nan_to_num(rows["stroke"]).clip(0, 1e9).astype(np.int64)
