"""Seeded random mishaps, of any input, size and length, in any phase, on five arms."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.spatial import KDTree
from support.geared import CLASSES, SANDER, SIDES, geared, told
from support.loop import Loop, rough
from support.mishaps import TARGET, Cell, Mishap, rigid

from compliant_control.scenario import changed

ARMS = ("three_joint", "six_joint", *CLASSES)
DRAWS = 13
"""Of the geared sweep, for each class and side."""
PHASES = {
    "hold": 1.0,
    "move_to_start": 1.2,
    "approach": 2.0,
    "press": 0.5,
    "slide": 2.0,
    "retract": 0.8,
    "fault": 1.0,
}
"""The seconds into each within which a mishap begins. If the phase is over, it begins then."""
LONGEST = 5.0
"""Seconds of a mishap."""
AFTERMATH = 2.5
"""Seconds that are watched after it."""
GAINS = (-1.0, 0.1, 0.5, 0.8, 1.25, 2.0, 10.0)
SIZES = {
    ("time", "missing"): None,
    ("time", "frozen"): None,
    ("time", "offset"): (1e-3, 10),
    ("time", "drift"): (1e-2, 1),
    ("time", "noise"): (1e-5, 1e-2),
    ("positions", "missing"): None,
    ("positions", "frozen"): None,
    ("positions", "zero"): None,
    ("positions", "offset"): (1e-4, 1),
    ("positions", "drift"): (1e-3, 3),
    ("positions", "gain"): GAINS,
    ("positions", "noise"): (1e-5, 0.1),
    ("positions", "late"): (2e-3, 0.3),
    ("velocities", "missing"): None,
    ("velocities", "frozen"): None,
    ("velocities", "zero"): None,
    ("velocities", "offset"): (1e-3, 10),
    ("velocities", "drift"): (1e-2, 10),
    ("velocities", "gain"): GAINS,
    ("velocities", "noise"): (1e-3, 3),
    ("velocities", "late"): (2e-3, 0.3),
    ("states", "missing"): None,
    ("states", "frozen"): None,
    ("states", "zero"): None,
    ("states", "late"): (2e-3, 0.3),
    ("all", "frozen"): None,
    ("wrench", "missing"): None,
    ("wrench", "frozen"): None,
    ("wrench", "zero"): None,
    ("wrench", "offset"): (0.5, 1000),
    ("wrench", "drift"): (0.1, 300),
    ("wrench", "gain"): GAINS,
    ("wrench", "noise"): (0.1, 100),
    ("wrench", "late"): (2e-3, 0.3),
    ("driver", "ignores"): None,
}
"""Each kind of mishap, and the range of its size in SI units. Sizes are log-uniform."""


@cache
def scenario_of(arm, side="motor", draw=0, knows=False):
    if arm == "three_joint":
        scenario = rough(arm, {"force.target": TARGET})
    else:
        scenario = rigid() if arm == "six_joint" else geared(arm, side, draw=draw)
    return changed(told(scenario) if knows else scenario, {"path.laps": 0.5})


@cache
def _route(*arm):
    """Where the tool goes when nothing is wrong."""
    return KDTree(Loop(scenario_of(*arm)).until_rest().truth["position"][::4])


@dataclass
class Outcome:
    seed: int
    arm: tuple
    phase: str
    mishaps: list
    fault: str | None
    handed_back: bool
    force: float
    """The true peak, over the target."""
    speed: float
    travel: float
    """The farthest that the tool got from its route."""

    @property
    def is_safe(self):
        return self.force < 3 and self.speed < 0.5


def draw(seed, count):
    """The arm, the phase, the seconds into it, and the mishaps."""
    random = np.random.default_rng([seed, count])
    name = ARMS[seed % len(ARMS)]
    sweep = (SIDES[random.integers(2)], int(random.integers(DRAWS)), bool(random.integers(2)))
    phase = list(PHASES)[random.integers(len(PHASES))]
    mishaps = [_mishap(random) for _ in range(count)]
    arm = (name, *sweep) if name in CLASSES else (name,)
    return arm, phase, random.uniform(0, PHASES[phase]), mishaps


def suffer(seed, count=1):
    """One run, with so many mishaps at a time."""
    arm, phase, wait, mishaps = draw(seed, count)
    cell = play(scenario_of(*arm), phase, wait, mishaps)
    truth = cell.truth
    places = np.nan_to_num(truth["position"][::10], nan=1e6)  # A plant that is thrown may diverge.
    return Outcome(
        seed=seed,
        arm=arm,
        phase=phase,
        mishaps=[Mishap(m.input, m.kind, m.size, m.length, m.channel) for m in mishaps],
        fault=cell.command.fault,
        handed_back=cell.handed_back,
        force=np.nan_to_num(cell.peak_force / TARGET, nan=np.inf),
        speed=np.nan_to_num(truth["speed"].max(), nan=np.inf),
        travel=_route(*arm).query(places)[0].max(),
    )


def alarms(arm_class, side, draw, row):
    """The fault and the warning of a whole job of the geared sweep, in which nothing is wrong."""
    scenario = geared(arm_class, side, SANDER if row == "sander" else {}, draw)
    cell = Cell(scenario if row == "rate" else told(scenario), manager=True)
    warnings = set()
    cell.until(lambda: warnings.add(cell.controller.warning) or cell.controller.at_rest).run(1)
    said = [cell.controller.fault_message, *warnings, cell.controller.warning]
    return sorted({text for text in said if text})


def play(scenario, phase, wait, mishaps):
    cell = Cell(scenario, mishaps, manager=True, autostart=phase != "hold")
    if phase == "fault":
        cell.into_slide().controller.trip("overrun")
    cell.until_phase(phase)
    due = cell.plant.time + wait
    cell.until(lambda: cell.plant.time >= due or cell.command.phase != phase)
    cell.forget().begin(*mishaps).run(max(mishap.length for mishap in mishaps))
    if phase == "hold" and not (cell.step() or cell.command.fault or cell.handed_back):
        cell.controller.start()
    return cell.run(AFTERMATH)


def _mishap(random):
    def between(low, high):
        return float(np.exp(random.uniform(np.log(low), np.log(high))))

    (name, kind), sizes = list(SIZES.items())[random.integers(len(SIZES))]
    size = 0.0
    if sizes is GAINS:
        size = float(random.choice(GAINS))
    elif sizes:
        size = between(*sizes) * (random.choice([-1, 1]) if kind in ("offset", "drift") else 1)
    one = name not in ("time", "all") and random.integers(2)
    length = LONGEST if random.integers(4) == 0 else between(0.002, LONGEST)
    channel = int(random.integers(42)) if one else None
    return Mishap(name, kind, float(size), length, channel, int(random.integers(1000)))
