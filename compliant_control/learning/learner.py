"""Takes the trace of each slide through the learning rule and into the table, a little each cycle."""

import logging
import math
from collections.abc import Iterator
from itertools import repeat
from typing import cast

import numpy as np

from compliant_control.control import faults
from compliant_control.control.gains import geared_latency, latency
from compliant_control.control.phases import RETRACT, SLIDE
from compliant_control.control.pipeline import Pipeline
from compliant_control.control.reference.generator import ArmGenerator
from compliant_control.control.reference.learnt import (
    DISTANCE,
    FEEDBACK,
    FORCE,
    LEARNT,
    ROWS,
    TARGET,
)
from compliant_control.kernels import Array, Matrix
from compliant_control.learning import file
from compliant_control.learning.rule import BLOCK, Rule
from compliant_control.learning.table import LastPass, Table
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario
from compliant_control.task.path import POSITION, Path

PERIOD = 0.004
"""Seconds between the trace's samples, at least, and between the table's nodes at full speed."""
MOST_NODES = 200_000
"""Of a lap. A longer one has them further apart."""
MOST_HEIGHT = 0.02
"""Metres: the largest correction of a position,"""
STEEPEST = 0.25
"""and its largest slope."""
MOST_FORCE = 0.6
"""The largest correction of a force, over the target,"""
QUICKEST = 60.0
"""and its fastest change at full speed, in targets a second."""
CREEPING = 0.05
"""The share of the path's speed below which the tool counts as standing, and teaches nothing."""
IDLE = 16
"""Cycles between two looks at the trace."""
BLAMED = (faults.FORCE_LIMIT, faults.OSCILLATION, faults.CONTACT_LOST, faults.SURFACE_STEP)
"""The faults that a wrong correction may cause."""

log = logging.getLogger(__name__)


class Learner:
    """For one job. It sets out from what the scenario has stored, if that was for the same job."""

    def __init__(self, scenario: Scenario, arm: Arm, path: Path, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._positional = scenario.driver.takes_positions
        self._file = scenario.control.learn_file
        self._arm = arm
        self._path = path
        self._job = file.describe(scenario, arm, path)
        self._settings = (scenario.path.speed, scenario.force)
        self._learnt = learnt = cast(ArmGenerator, pipeline.generator).learnt
        speed = scenario.path.speed
        force = scenario.force.peak
        learnt.every = math.ceil(PERIOD * scenario.control.rate - 1e-9)
        period = learnt.every / scenario.control.rate
        lag = (latency if self._positional else geared_latency)(scenario)
        nodes = min(max(round(path.lap_length / speed / PERIOD), 8), MOST_NODES)
        ends = path.rows[[1, 1 + round(path.lap_length / path.step)], POSITION : POSITION + 3]
        ways = 1 if np.allclose(*ends, rtol=0, atol=path.step / 10) else 2
        # On a short lap, a step comes too late for the next pass.
        turns = ways * path.lap_length / speed / (1.1 * BLOCK + lag)
        pace = 1.0 if turns > 1 else turns / 2
        steepest = STEEPEST if self._positional else QUICKEST * force / speed
        self.table = Table(ways, nodes, path.lap_length / nodes, steepest, pace)
        self._last = LastPass(ways * nodes, self.table.step)
        self._rule = Rule(period, lag)
        self._shift = round(lag / period)
        self._creeping = CREEPING * speed * period
        learnt.slopes = self.table.slopes.reshape(-1)
        learnt.step = self.table.step
        learnt.length = path.length
        learnt.most = MOST_HEIGHT if self._positional else MOST_FORCE * force

    @property
    def state(self) -> dict[str, np.ndarray]:
        """The arrays that are stored, besides the errors. They are the ones in use."""
        return {
            "slopes": self.table.slopes,
            "best": self.table.best,
            "standing": self.table.standing,
            "seen": self._last.seen,
        }

    def is_for(self, scenario: Scenario, path: Path) -> bool:
        """Whether its job is still that one, with these live settings and on this path."""
        if (scenario.path.speed, scenario.force) != self._settings:
            return False
        if path is not self._path:
            job = file.describe(scenario, self._arm, path)
            if file.what_changed(self._job, job, {}) or path.length != self._path.length:
                return False
            self._path = path
        return True

    def restore(self, stored: file.Stored) -> None:
        """Go on from there, unless the job, the tool or the arm has changed."""
        if change := file.what_changed(stored, self._job, self.state):
            log.warning("The %s has changed, so what was learnt is dropped.", change)
            return
        for name, array in self.state.items():
            array[...] = stored[name]
        self.table.errors = stored["errors"].tolist()

    def run(self) -> Iterator[None]:
        """It is taken a little further after each step, without end."""
        learnt = self._learnt
        slides = learnt.slides
        while True:
            while learnt.slides == slides:
                yield from repeat(None, IDLE)
            slides = learnt.slides
            yield from self._follow_slide()
            if self._file and not self._pipeline.mode.shadow:
                file.save(self._file, self._job, self.state, self.table.errors)

    def _follow_slide(self) -> Iterator[None]:
        learnt = self._learnt
        mode = self._pipeline.mode
        rule = self._rule
        rule.begin()
        first = 0
        stale = 0  # Rows up to this one were made with a table that has since been given up.
        distance = None
        while True:
            needed = first + rule.hop + self._shift + 1
            while mode.phase in (SLIDE, RETRACT) and learnt.cycles // learnt.every < needed:
                if mode.phase == RETRACT and learnt.cycles - learnt.slid > self._shift * learnt.every:
                    break
                yield from repeat(None, IDLE // 4)
            slid = learnt.slid // learnt.every
            if mode.fault or slid < 2 or first > slid + rule.hop:
                break
            behind = distance
            distance, samples = self._read(first, slid)
            yield
            samples[2:4] = self._last.differences(distance, np.array([np.diff(distance), *samples[2:4]]))
            yield
            rule.take(samples)
            yield
            compliance = self._pipeline.estimate.contact.compliance
            inverse = rule.inverse(compliance if self._positional else 1.0)
            yield
            change, error = rule.give(inverse)
            yield
            if behind is not None:
                counts = (np.diff(behind) > self._creeping) & (np.arange(first - rule.hop, first) >= stale)
                if self.table.add(behind, change, error, counts.astype(float)):
                    stale = learnt.cycles // learnt.every
                yield
            first += rule.hop
        self.table.end(mode.fault in BLAMED)

    def _read(self, first: int, slid: int) -> tuple[Array, Matrix]:
        """A hop of the trace: its distances, and the changes of b, e, v and e, and then e."""
        trace = self._learnt.trace
        rows = np.minimum(np.arange(first, first + self._rule.hop + 1), slid - 1)
        now = trace[rows % ROWS].T
        newest = self._learnt.cycles // self._learnt.every - 1
        error = trace[np.minimum(rows + self._shift, newest) % ROWS, FORCE] - now[TARGET]
        changes = np.diff([now[FEEDBACK], error, now[FEEDBACK] + now[LEARNT], error])
        return now[DISTANCE], np.vstack([changes, error[1:]])
