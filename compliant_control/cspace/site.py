"""An arm at its workpiece, with the measures that the check and the screen of a job share."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from compliant_control.cspace.collision import Collision, Proximity
from compliant_control.cspace.course import Tracer
from compliant_control.cspace.findings import Which, capitalized
from compliant_control.cspace.fit import Fit
from compliant_control.cspace.route import WIDEST_TURN
from compliant_control.cspace.stopping import Stopping
from compliant_control.kernels import Array
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario, task
from compliant_control.task.job import Job
from compliant_control.task.path import Path, altered
from compliant_control.task.surface import PLANE, Surface
from compliant_control.task.tool import make_tool


def expected(scenario: Scenario, told: Surface) -> tuple[Surface, float]:
    """The surface, and how far it lies under the one that the controller is told.

    An unknown one is the plane where it is expected, and is approached from above its range.
    """
    if not isinstance(unknown := scenario.surface, task.Unknown):
        return told, 0.0
    center = told.center - unknown.range * told.axis
    return Surface(kind=PLANE, center=center, axis=told.axis), unknown.range


def strokes_named(scenario: Scenario, job: Job) -> list[Which]:
    """Steps and strokes are counted from 1, and strokes through the whole job."""
    first = Which(make_tool(scenario))
    named = []
    for i, stroke in enumerate(job.strokes):
        words = [step_name(scenario, stroke.step), f"stroke {i + 1}" * (len(job.strokes) > 1)]
        name = ", ".join(filter(None, words))
        named.append(replace(first, step=stroke.step, stroke=i, name=capitalized(name)))
    return named


def step_name(scenario: Scenario, step: int) -> str:
    """Nothing, where the scenario has no job."""
    if not scenario.job:
        return ""
    name = scenario.steps[step].name
    return f"step {step + 1} ({name})" if name else f"step {step + 1}"


class Site:
    """`told` is the controller's surface. One thread at a time may ask."""

    def __init__(self, scenario: Scenario, arm: Arm, told: Surface) -> None:
        self.scenario = scenario
        self.arm = arm
        self.surface, self._depth = expected(scenario, told)
        clearance = scenario.control.clearance + self._depth
        self.collision = Collision(scenario, arm, self.surface)
        self.fit = Fit(scenario, self.surface, self.collision.facets, clearance)
        self.tracer = Tracer(arm, clearance)
        self.stopping = Stopping(scenario, arm) if scenario.obstacles else None

    def lowered(self, path: Path) -> Path:
        """One of the controller's paths, on the expected surface."""
        if not self._depth:
            return path
        rows = path.rows.copy()
        rows[:, :3] -= self._depth * np.array(self.surface.axis)
        return altered(path, rows=rows)

    def hit_between(self, waypoints: list[Array]) -> tuple[Proximity, Array] | None:
        """What a move hits deepest, and the pose then. Margins do not count."""
        legs = pairwise(waypoints)
        poses = [np.linspace(a, b, int(np.abs(b - a).max() / WIDEST_TURN) + 2) for a, b in legs]
        margins = self.collision.margins
        distances = self.collision.along(q := np.vstack(poses), -margins) + margins
        if distances.min(initial=0.0) >= 0:
            return None
        at, pair = divmod(int(distances.argmin()), len(margins))
        return self.collision.proximity(pair, distances[at, pair] - margins[pair]), q[at]
