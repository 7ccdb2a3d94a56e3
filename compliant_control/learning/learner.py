"""Takes the trace of each slide through the rule and into the table, a little in each cycle."""

import logging
import math
from collections.abc import Iterator
from functools import partial
from itertools import chain, repeat
from typing import cast

import numpy as np

from compliant_control.control import faults
from compliant_control.control.estimation.position_estimator import PositionEstimator
from compliant_control.control.estimation.ripple_fit import ripple_sums
from compliant_control.control.gains import geared_latency, latency
from compliant_control.control.phases import FAULT, RETRACT, SLIDE
from compliant_control.control.pipeline import Pipeline
from compliant_control.control.reference.generator import ArmGenerator
from compliant_control.control.reference.learnt import (
    AHEAD,
    DISTANCE,
    FEEDBACK,
    FORCE,
    ROWS,
    TARGET,
)
from compliant_control.kernels import Array, Matrix
from compliant_control.learning import file
from compliant_control.learning.rule import BLOCK, LastPass, Rule
from compliant_control.learning.table import Table
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario
from compliant_control.task.job import Stroke
from compliant_control.task.path import POSITION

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
DAMPED = 0.1
"""Seconds by which an arm's damping makes the force lag a slow change of its push, roughly."""
CREEPING = 0.02
"""The share of the path's speed below which the tool counts as standing, and teaches nothing."""
IDLE = 0.05
"""Seconds between two looks at the trace."""
BLAMED = (faults.FORCE_LIMIT, faults.OSCILLATION, faults.CONTACT_LOST, faults.SURFACE_STEP)
"""The faults that a wrong correction may cause."""

log = logging.getLogger(__name__)


class Learner:
    """For one stroke of a job. It knows nothing at first."""

    def __init__(
        self, scenario: Scenario, arm: Arm, pipeline: Pipeline, index: int, stroke: Stroke
    ) -> None:
        path = stroke.path
        self._reference = pipeline.reference
        self._mode = pipeline.mode
        self._contact = pipeline.estimate.contact
        self._positional = scenario.driver.takes_positions
        estimator = pipeline.estimator
        # The table mends what the ripple's cancellation leaves, so that must be the same next time.
        first = index == 0 and isinstance(estimator, PositionEstimator)
        self._ripple = ripple_sums(cast(PositionEstimator, estimator).ripple) if first else {}
        self._file = scenario.control.learn_file
        self._index = index
        self._stroke = stroke
        self._describe = partial(file.describe, scenario, arm)
        self._job = self._describe(stroke)
        self._learnt = learnt = cast(ArmGenerator, pipeline.generator).learnt
        rate = scenario.control.rate
        learnt.every = math.ceil(PERIOD * rate - 1e-9)
        period = learnt.every / rate
        lag = (latency if self._positional else geared_latency)(scenario)
        self.table = _make_table(stroke, self._positional, lag)
        self.table.shortest = min(path.lap_length, path.length) / 2
        self._last = LastPass(self.table.slopes.size, self.table.step)
        places = math.ceil(self.table.slopes.size * PERIOD / (BLOCK / 2))
        self._place = self.table.slopes.size * self.table.step / places
        self._rule = Rule(period, lag, 0.0 if self._positional else DAMPED, places)
        self._shift = round(lag / period)
        self._creeping = CREEPING * stroke.speed * period
        self._idle = round(IDLE * rate)

    def is_for(self, stroke: Stroke) -> bool:
        """Whether its stroke is still that one, with its speed and its force."""
        own = self._stroke
        if stroke.speed != own.speed or not np.array_equal(stroke.profile, own.profile):
            return False
        if stroke.path is not own.path:
            changed = file.what_changed(self._job, self._describe(stroke), {})
            if changed or stroke.path.length != own.path.length:
                return False
            self._stroke = stroke
        return True

    def restore(self, stored: file.Stored) -> None:
        """Go on from there, unless the job, the tool or the arm has changed."""
        if change := file.what_changed(stored, self._job, self._state):
            log.warning("The %s has changed, so what was learnt is dropped.", change)
            return
        for name, array in self._state.items():
            array[...] = stored.get(name, array)
        self.table.errors = stored["errors"].tolist()
        self.table.bound()

    def run(self) -> Iterator[None]:
        """It is taken a little further after each step, without end."""
        learnt = self._learnt
        learnt.slopes = self.table.slopes.reshape(-1)
        learnt.step = self.table.step
        learnt.length = self._stroke.path.length
        learnt.distance = self._reference.progress * learnt.length
        learnt.most = MOST_HEIGHT if self._positional else MOST_FORCE * self._stroke.peak_force
        return chain.from_iterable(repeat(None, cycles) for cycles in self._work())

    def _work(self) -> Iterator[int]:
        """Yields the cycles until it is to go on."""
        mode = self._mode
        while True:
            while mode.phase != SLIDE:
                yield self._idle
            yield from self._follow_slide()
            while mode.phase == RETRACT or (mode.phase == FAULT and mode.elapsed < mode.duration):
                yield self._idle
            if self._file and not mode.shadow:
                file.save(self._file, self._job, self._state, self.table.errors, self._index)

    @property
    def _state(self) -> dict[str, Matrix]:
        """The arrays that are stored, besides the errors. They are the ones in use."""
        table = self.table
        return {
            "slopes": table.slopes,
            "best": table.best,
            "standing": table.standing,
            "seen": self._last.seen,
            "recalled": self._rule.recalled,
            **self._ripple,
        }

    @property
    def _rows(self) -> int:
        """The whole ones that have been traced."""
        return self._learnt.cycles // self._learnt.every

    def _follow_slide(self) -> Iterator[int]:
        rule = self._rule
        rule.begin()
        first = self._rows if self._mode.elapsed > BLOCK else 0
        stale = 0  # The rows before this one were made with a table that has since been given up.
        behind = None
        while True:
            while self._awaits(first + rule.hop):
                yield self._idle
            slid = self._learnt.slid // self._learnt.every
            if self._mode.fault or slid < 2 or first > slid + rule.hop:
                break
            distance, samples = self._read(first, slid)
            yield 1
            samples[2:4] = self._last.differences(distance, samples[2:4])
            yield 1
            rule.take(samples, int(distance[0] / self._place) % len(rule.recalled))
            yield 1
            inverse = rule.inverse(self._contact.compliance if self._positional else 1.0)
            yield 1
            change, error = rule.give(inverse)
            yield 1
            if behind is not None:
                counts = np.diff(behind) > self._creeping
                counts[: max(stale - first + rule.hop, 0)] = False
                if self.table.add(behind, change, error, counts):
                    stale = self._rows
                yield 1
            behind = distance
            first += rule.hop
        self.table.end(self._mode.fault in BLAMED)

    def _awaits(self, row: int) -> bool:
        """Whether the force that answers that row, or the slide's last, is still to come."""
        if self._mode.phase == RETRACT:
            row = min(row, self._learnt.slid // self._learnt.every)
        return self._mode.phase in (SLIDE, RETRACT) and self._rows <= row + self._shift

    def _read(self, first: int, slid: int) -> tuple[Array, Matrix]:
        """A hop of the trace: its distances, and the changes of b, e, v and e, and then e."""
        trace = self._learnt.trace
        rows = np.minimum(np.arange(first, first + self._rule.hop + 1), slid - 1)
        now = trace[rows % ROWS].T
        later = np.minimum(rows + self._shift, self._rows - 1)
        error = trace[later % ROWS, FORCE] - now[TARGET]
        changes = np.diff([now[FEEDBACK], error, now[FEEDBACK] + now[AHEAD], error])
        return now[DISTANCE], np.vstack([changes, error[1:]])


def _make_table(stroke: Stroke, positional: bool, lag: float) -> Table:
    path = stroke.path
    speed = stroke.speed
    nodes = min(max(round(path.lap_length / speed / PERIOD), 8), MOST_NODES)
    ends = path.rows[[1, 1 + round(path.lap_length / path.step)], POSITION : POSITION + 3]
    ways = 1 if math.dist(*ends) < path.step / 10 else 2
    # On laps that are short and follow on, a step comes too late for the next pass.
    turns = ways * path.lap_length / speed / (1.1 * BLOCK + lag)
    pace = 1.0 if turns > 1 or path.length <= ways * path.lap_length else turns / 2
    steepest = STEEPEST if positional else QUICKEST * stroke.peak_force / speed
    return Table(ways, nodes, path.lap_length / nodes, steepest, pace)
