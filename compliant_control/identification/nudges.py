"""Nudges each joint in turn, just enough to see what moves.

A joint goes from rest to rest, so the mean torque on its way is a first measure of its friction.
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from compliant_control.control.pipeline import Pipeline
from compliant_control.control.reference.experiment import Experiment
from compliant_control.kernels import Array
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario

ANSWER = 1e-3
"""rad by which some joint must move."""
GROWTH = 25.0
"""1/s, at which a nudge grows."""
MOST_TORQUE = 0.3
"""Of the torque limit."""
MOST_OFFSET = 0.01
"""rad, for an arm that takes positions."""
LINGERING = 0.35
"""Seconds for which the largest nudge is kept up: longer than any lag."""
SETTLING = 0.2
"""Seconds between two nudges."""


class Nudges:
    """`unit` is what counts as a radian, for each joint."""

    def __init__(self, scenario: Scenario, arm: Arm, unit: Array, pipeline: Pipeline) -> None:
        self.answers = 1 + 0.1 * np.eye(arm.size)
        """A row for each command: how far each joint moved. It says little until its nudge."""
        self.ignored: list[str] = []
        """The joints whose commands moved nothing."""
        self.friction = np.zeros(arm.size)
        """Under torque commands. It may be off by what the model misses of the weight."""
        self._arm = arm
        self._unit = unit
        self._estimate = pipeline.estimate
        self._torque = pipeline.command.total
        self._positional = scenario.driver.takes_positions

    def run(self, experiment: Experiment, joints: Iterable[int], pause: float) -> Iterator[None]:
        """Nudge these, each after so many seconds. It is taken a little further after each step."""
        signal = experiment.q if self._positional else experiment.torque
        for joint in joints:
            yield from self._wait(pause)
            way = 1.0 if self._estimate.q[joint] < self._arm.middle[joint] else -1.0
            places = []
            torques = []
            for _ in self._nudge(signal, joint, way):
                places.append(way * self._estimate.q[joint])
                torques.append(way * self._torque[joint])
                yield
            moved = (np.array(places) - places[0]) / self._unit[joint]
            first = np.argmax(moved > 0.1 * ANSWER)
            last = np.argmax(moved >= 0.97 * moved.max())
            if last > first:
                self.friction[joint] = max(np.mean(torques[first:last]) - torques[0], 0.0)

    def _nudge(self, signal: Array, joint: int, way: float) -> Iterator[None]:
        estimate = self._estimate
        before = estimate.q.copy()
        usual = signal[joint]
        least, most = self._sizes(joint)
        time = 0.0
        while np.abs(moved := (estimate.q - before) / self._unit).max() < ANSWER:
            if time > math.log(most / least) / GROWTH + LINGERING:
                self.ignored.append(self._arm.chain[joint])
                break
            signal[joint] = usual + way * min(least * math.exp(GROWTH * time), most)
            yield
            time += estimate.clock.dt
        else:
            self.answers[joint] = moved
        signal[joint] = usual
        yield from self._wait(SETTLING + self._positional * LINGERING / 2)

    def _wait(self, seconds: float) -> Iterator[None]:
        while seconds > 0:
            yield
            seconds -= self._estimate.clock.dt

    def _sizes(self, joint: int) -> tuple[float, float]:
        """What a nudge sets out with, and the most that it grows to."""
        if self._positional:
            most = MOST_OFFSET * self._unit[joint]
            return most / 10, most
        most = MOST_TORQUE * self._arm.torque_limit[joint]
        quick = ANSWER * self._unit[joint] * GROWTH**2 / 4
        return min(quick / self._estimate.dynamics.inverse_mass[joint, joint], most / 50), most
