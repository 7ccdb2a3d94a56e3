"""A long run must not drift, and a step must cost the same on a longer path and later in a run.

    python benchmarks/endurance.py                        eight hours on the three-joint arm
    python benchmarks/endurance.py --arm panda --hours 1  with joints to spare

Hours are of simulated time, at 1 kHz, under the rough condition on the sphere. The run is scored
in windows of ten minutes, or of a tenth of it if that is shorter. Steps are timed in turns, so
that the machine's load cancels. Exit status 1 if something drifts or grows.
"""

import argparse
import math
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product
from pathlib import Path
from resource import getpagesize
from time import perf_counter_ns

import numpy as np
from conditions import ARMS, CASES, build_scenario

from compliant_control import Controller
from compliant_control.control.phases import SLIDE
from compliant_control.control.telemetry import row_dtype
from compliant_control.plant.plant import Plant
from compliant_control.plant.truth import TRUTH_DTYPE
from compliant_control.scenario import Scenario, changed
from compliant_control.scenario.through import Polyline, Spline

WARM_UP = 20
"""Seconds that are not scored: the way in, and the first laps."""
DRIFTS = {
    "force RMS, N": 0.02,
    "force mean, N": 0.01,
    "path RMS, mm": 0.01,
    "lag, mm": 0.1,
    "posture, mrad": 1.0,
    "memory, MB": 10.0,
}
"""How far each figure may move from the first window's. Memory is free to fall."""
MOST_GROWTH = 1.1
TURN = 100
"""Steps that one loop is timed for, before the next."""


class Run:
    """A closed loop that keeps no rows, and goes on for as long as it is asked to."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = changed(scenario, {"path.laps": 1e6})
        self.plant, self.controller = Plant(self.scenario), Controller(self.scenario)

    def step(self) -> int:
        """Nanoseconds that the controller took."""
        plant = self.plant
        time, start = plant.time, perf_counter_ns()
        command = self.controller.step(time, plant.positions, plant.velocities, plant.wrench)
        took = perf_counter_ns() - start
        if command.fault:
            sys.exit(f"FAULT after {time:.0f} s: {self.controller.fault_message}")
        plant.advance(command.torque)
        return took

    def second(self) -> tuple[np.ndarray, np.ndarray]:
        """The telemetry and the truth of the next second."""
        cycles, telemetry = round(1 / self.plant.period), self.controller.telemetry
        rows, truth = np.empty((cycles, len(telemetry))), np.empty((cycles, len(self.plant.truth)))
        for i in range(cycles):
            truth[i] = self.plant.truth
            self.step()
            rows[i] = telemetry
        dtype = row_dtype(len(self.plant.joint_names))
        return rows.view(dtype)[:, 0], truth.view(TRUTH_DTYPE)[:, 0]

    def warmed_up(self) -> "Run":
        for _ in range(WARM_UP):
            rows, _ = self.second()
        if not (rows["phase"] == SLIDE).all():
            sys.exit(f"The tool does not slide after {WARM_UP} s.")
        return self


def seconds(run: Run) -> Iterator[list[float]]:
    """Each second's squared and mean force error, squared path error, lag and change of posture.

    The lag is behind a point that circles at exactly the set speed. Postures are compared where
    the tool passes the circle's start.
    """
    path, lag, first_lag, postures = run.scenario.path, 0.0, None, []
    while True:
        rows, truth = run.second()
        force = truth["force"] - run.scenario.force.target
        off = np.cross(truth["position"] - rows["position_target"], truth["normal"])
        x, y, _ = (truth["position"] - path.center).T
        angle = np.arctan2(y, x)
        lag = np.unwrap(np.append(lag, path.speed / path.radius * truth["time"] - angle))[-1]
        first_lag = lag if first_lag is None else first_lag
        for i in np.flatnonzero((angle[:-1] < 0) & (angle[1:] >= 0)):
            before, after = rows["positions"][i : i + 2]
            now = before + (after - before) * angle[i] / (angle[i] - angle[i + 1])
            postures = [*postures[:1], now]
        yield [
            np.mean(force**2),
            np.mean(force),
            np.mean(np.sum(off**2, axis=1)) * 1e6,
            (lag - first_lag) * path.radius * 1e3,
            np.abs(postures[-1] - postures[0]).max() * 1e3 if postures else 0.0,
        ]


def holds_steady(run: Run, hours: float) -> bool:
    length = max(min(600, round(360 * hours)), 1)
    scores, windows = seconds(run), []
    for _ in range(math.ceil(3600 * hours / length)):
        force, mean, path, lag, posture = np.mean(list(islice(scores, length)), axis=0)
        windows.append([math.sqrt(force), mean, math.sqrt(path), lag, posture, resident_memory()])
    print(f"{f'{len(windows)} windows of {length} s':<24}{'first':>10}{'last':>10}{'worst':>10}")
    steady = True
    for (name, most), values in zip(DRIFTS.items(), np.transpose(windows), strict=True):
        change = values - values[0]
        holds = bool((change if name == "memory, MB" else np.abs(change)).max() <= most)
        cells = "".join(f"{x:10.4f}" for x in (values[0], values[-1], max(values, key=abs)))
        print(f"{name:<24}{cells}{'' if holds else '  DRIFTS'}", flush=True)
        steady &= holds
    return steady


def resident_memory() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * getpagesize() / 1e6


def spiral(arm: str, kind: type[Spline | Polyline], turns: int) -> Run:
    """A run on a path whose length and waypoints grow with its turns, and whose bends do not."""
    scenario = build_scenario(arm)
    circle, angle = scenario.path, np.linspace(0, 2 * np.pi * turns, 100 * turns + 1)
    radius = circle.radius * np.linspace(1, 0.9, len(angle))
    points = circle.center + (radius * [np.cos(angle), np.sin(angle), 0 * angle]).T
    path = kind(waypoints=tuple(map(tuple, points.tolist())), speed=circle.speed)
    # Every length starts from the circle's pose, so that all are timed in the same postures.
    plant = replace(scenario.plant, start=tuple(Plant(scenario).positions.tolist()))
    return Run(replace(scenario, path=path, plant=plant)).warmed_up()


def costs_the_same(name: str, usual: Run, larger: Run) -> bool:
    turns = [[[run.step() for _ in range(TURN)] for run in (usual, larger)] for _ in range(200)]
    medians = np.median(turns, axis=2) / 1e3
    ratio, (before, after) = np.median(medians[:, 1] / medians[:, 0]), np.median(medians, axis=0)
    verdict = "" if ratio <= MOST_GROWTH else "  GROWS"
    print(f"{name:<24}{before:10.1f}{after:10.1f}{ratio:10.2f}{verdict}", flush=True)
    return not verdict


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--arm", choices=ARMS, default="three_joint")
    parser.add_argument("--hours", type=float, default=8.0)
    arguments = parser.parse_args()
    if not 0 < arguments.hours <= 1000:
        parser.error("--hours must be above 0, and 1000 at most.")
    case = next(c for c in CASES if (c.arm, c.condition) == (arguments.arm, "rough"))
    name, scenario = next(case.scenarios())
    print(f"{' '.join(case.words)} {case.force:g}N, {name}", flush=True)

    old = Run(scenario).warmed_up()
    met = [holds_steady(old, arguments.hours)]
    print(f"\n{'a step, µs':<24}{'usual':>10}{'larger':>10}{'ratio':>10}")
    young = Run(scenario).warmed_up()
    met.append(costs_the_same(f"{old.plant.time / young.plant.time:.0f} × as late", young, old))
    for kind, times in product((Polyline, Spline), (10, 100)):
        usual, larger = spiral(arguments.arm, kind, 1), spiral(arguments.arm, kind, times)
        met.append(costs_the_same(f"{kind.type} {times} × as long", usual, larger))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
