"""Learning through a job. Each stroke has a learner of its own, and a place in the one file."""

import logging
from collections.abc import Iterator
from itertools import repeat
from typing import cast

import numpy as np

from compliant_control.control.pipeline import Pipeline
from compliant_control.control.reference.generator import ArmGenerator
from compliant_control.learning import file
from compliant_control.learning.learner import Learner
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario
from compliant_control.task.job import Stroke

log = logging.getLogger(__name__)


class JobLearning:
    """`learner` is that of the present stroke. Probes and steered strokes have none."""

    def __init__(self, scenario: Scenario, arm: Arm, pipeline: Pipeline) -> None:
        self._parts = (scenario, arm, pipeline)
        self._stored = file.load(scenario) or {}
        self._learners: dict[int, Learner] = {}
        self.learner: Learner | None = None

    def turn_to(self, index: int, stroke: Stroke) -> Iterator[None] | None:
        """Learn on that stroke from here on. Returns the work to do, unless that stays the same."""
        if stroke.probes or stroke.steering:
            self.learner = None
            cast(ArmGenerator, self._parts[2].generator).learnt.slopes = np.zeros(0)
            return repeat(None)
        known = self._learners.get(index)
        if known and known.is_for(stroke):
            learner = known
        else:
            learner = self._learners[index] = Learner(*self._parts, index, stroke)
            if known and known.table.errors:
                log.warning("The job has changed, so what was learnt is dropped.")
            elif stored := file.of_stroke(self._stored, index):
                learner.restore(stored)
        if learner is self.learner:
            return None
        self.learner = learner
        return learner.run()
