"""Faults of any input, and a cell that hands the arm back as the node does."""

from collections import deque
from dataclasses import dataclass

import numpy as np
from support.arms import arm_scenario
from support.geared import CLASSES, geared
from support.loop import Loop, rough

from compliant_control.model.arm import Arm
from compliant_control.scenario import changed

TARGET = 15.0
INPUTS = ("time", "positions", "velocities", "wrench")
SWITCH = 0.05
"""Seconds that the driver takes to answer a hand-back."""


def rigid(overrides=None):
    """Six joints with hardly any friction, which fall under any error of the torque."""
    scenario = rough("six_joint", {"force.target": TARGET, "plant.mass_scale": 1.05})
    friction = 0.0005 * Arm(scenario).torque_limit
    return changed(scenario, {"plant.joint_friction": friction.tolist()} | (overrides or {}))


def cell_of(arm, overrides=None, mishaps=(), **options):
    """A cell with the `rigid` arm, or one of a geared class."""
    if arm == "rigid":
        return Cell(rigid(overrides), mishaps, **options)
    arm_scenario(CLASSES[arm][0])  # Skips the test if the URDF is not installed.
    return Cell(geared(arm, overrides=overrides), mishaps, **options)


@dataclass
class Mishap:
    """What is wrong with which input, for how many seconds.

    `input` is one of INPUTS, `states` (positions and velocities), `all`, or `driver`.
    `channel` picks one joint or axis, modulo their number; None is all of them.
    """

    input: str
    kind: str
    size: float = 0.0
    length: float = np.inf
    channel: int | None = None
    seed: int = 0

    def __post_init__(self):
        self.began = None
        self._random = np.random.default_rng(self.seed)
        self._past = {name: deque(maxlen=500) for name in INPUTS}
        self._first = {}

    def is_active(self, time):
        return self.began is not None and time < self.began + self.length

    def __call__(self, time, period, inputs):
        """Spoil the inputs, a dict, in place."""
        groups = {"states": INPUTS[1:3], "all": INPUTS, "driver": ()}
        for name in groups.get(self.input, (self.input,)):
            values = np.atleast_1d(inputs[name]).astype(float)
            self._past[name].append(values.copy())
            if self.is_active(time):
                chosen = slice(None) if self.channel is None else self.channel % len(values)
                values[chosen] = self._spoilt(name, values, time - self.began, period)[chosen]
                inputs[name] = values[0] if name == "time" else values

    def _spoilt(self, name, values, elapsed, period):
        past = self._past[name]
        first = self._first.setdefault(name, values.copy())
        size = self.size * np.ones(len(values))
        if name == "wrench":
            size[3:] /= 10  # A lever of 0.1 m.
        match self.kind:
            case "missing":
                return values * np.nan
            case "frozen":
                return first
            case "zero":
                return 0 * values
            case "offset":
                return values + size
            case "drift":
                return values + size * elapsed
            case "gain":
                return values * self.size
            case "noise":
                return values + size * self._random.standard_normal(len(values))
            case "late":  # It stands still until it is that old.
                return past[-1 - min(round(min(self.size, elapsed) / period), len(past) - 1)]
        raise ValueError(self.kind)


class Cell(Loop):
    """A loop with mishaps. With a `manager`, the driver takes the arm when that is asked for."""

    def __init__(self, scenario, mishaps=(), manager=False, **options):
        super().__init__(scenario, **options)
        self.mishaps = list(mishaps)
        self.manager = manager
        self.asked_at = None
        self.meddle = self._spoil

    def begin(self, *mishaps):
        for mishap in mishaps:
            mishap.began = self.plant.time
            if not any(mishap is known for known in self.mishaps):
                self.mishaps.append(mishap)
        return self

    @property
    def handed_back(self):
        return self.asked_at is not None and self.plant.time >= self.asked_at + SWITCH

    def step(self):
        time = self.plant.time
        if self.manager and self.asked_at is None and self.controller.needs_driver:
            self.asked_at = time
        drivers = [mishap for mishap in self.mishaps if mishap.input == "driver"]
        if self.handed_back:
            self.plant.hold()
            self.controller.stand_by()
        elif any(mishap.is_active(time) for mishap in drivers):
            self.plant.hold()
        elif drivers:
            self.plant.obey()
        super().step()

    def travel(self):
        """The farthest that the tool has been from where it was at the last `forget`."""
        position = self.truth["position"]
        return np.linalg.norm(position - position[0], axis=1).max()

    def _spoil(self, *values):
        inputs = dict(zip(INPUTS, values, strict=True))
        for mishap in self.mishaps:
            mishap(values[0], self.plant.period, inputs)
        return inputs.values()
