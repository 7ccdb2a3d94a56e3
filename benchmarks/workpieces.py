"""Accuracy on real workpieces under the rough condition, and what a mesh costs a step.

    python benchmarks/workpieces.py                  every row
    python benchmarks/workpieces.py mesh pinocchio   only the rows with all these words

A row shows the worst of each figure over its mass errors and surface offsets.
Exit status: 0 if every row is met, 1 if one is missed, 2 for a wrong word.
"""

import argparse
import math
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from conditions import ROUGH, SURFACE_OFFSETS, build_scenario, joint_friction
from freeform import write_panel

from compliant_control import Controller
from compliant_control.control.phases import SLIDE
from compliant_control.offline import run_offline
from compliant_control.plant.plant import Plant
from compliant_control.report.metrics import at_full_speed, summarize
from compliant_control.scenario import Scenario, changed

TRIANGLES = 100_000
TIMED_STEPS = 3000


class Figure(NamedTuple):
    name: str
    measured: float
    bound: float


@dataclass(frozen=True)
class Row:
    words: str
    measure: Callable[[Path], list[Figure]]
    """Is given a folder for its files."""


def on_panel(folder: Path, arm: str, triangles: int = TRIANGLES) -> Scenario:
    """The arm's usual circle, at 0.1 m/s, on the freeform panel."""
    file, flat = folder / f"panel_{triangles}.stl", build_scenario(arm, "plane")
    if not file.exists():
        write_panel(file, triangles)
    mesh = {"type": "mesh", "file": file, "scale": 0.001, "position": flat.surface.point}
    return changed(flat, {"surface": mesh})


def roughened(scenario: Scenario, arm: str, engine: str) -> Iterator[Scenario]:
    """The scenario with each mass error, and each offset of its surface."""
    rough = ROUGH | {"plant.engine": engine, "plant.joint_friction": joint_friction(arm, scenario)}
    for scale, offset in product((1.2, 0.8), SURFACE_OFFSETS.values()):
        yield changed(scenario, rough | {"plant.mass_scale": scale, "plant.surface_offset": offset})


def worst(summaries: list[dict[str, Any]], key: str) -> float:
    """Infinite if a run did not complete."""
    return max(summary[key] if summary["completed"] else math.inf for summary in summaries)


def mesh_accuracy(arm: str, engine: str, folder: Path) -> list[Figure]:
    runs = [summarize(run_offline(s)) for s in roughened(on_panel(folder, arm), arm, engine)]
    return [
        Figure("force, N", worst(runs, "force_rms_error"), 0.5),
        Figure("path, mm", 1e3 * worst(runs, "path_rms_error"), 0.3),
    ]


def unknown_accuracy(arm: str, engine: str, _: Path) -> list[Figure]:
    """Waves with slopes up to 30°, at 5 cm/s."""
    unknown = {"surface": {"type": "unknown", "approach": [0, 0, -1]}, "path.speed": 0.05}
    runs = [run_offline(s) for s in roughened(build_scenario(arm, "plane", unknown), arm, engine)]
    angles, lost = [], 0
    for run in runs:
        alike = np.sum(run.telemetry["normal"] * run.truth["normal"], axis=1)[at_full_speed(run)]
        angles.append(math.degrees(math.acos(alike.min(initial=1.0))))
        lost += np.sum(run.truth["force"][run.telemetry["phase"] == SLIDE] <= 0)
    return [
        Figure("force, N", worst([summarize(run) for run in runs], "force_rms_error"), 1.0),
        Figure("normal at most, °", max(angles), 3.0),
        Figure("cycles off the surface", lost, 0),
    ]


def misplaced_accuracy(arm: str, engine: str, _: Path) -> list[Figure]:
    """A plane and a sphere that are 10 mm too high or too low, and turned by 5°."""
    runs = []
    for shape, height, scale in product(("plane", "sphere"), (0.01, -0.01), (1.2, 0.8)):
        off = {"plant.surface_offset": [0, 0, height], "plant.surface_rpy": [0.0873, 0, 0]}
        rough = next(roughened(build_scenario(arm, shape), arm, engine))
        runs.append(summarize(run_offline(changed(rough, off | {"plant.mass_scale": scale}))))
    return [Figure("force, N", worst(runs, "force_rms_error"), 0.5)]


def mesh_cost(folder: Path) -> list[Figure]:
    """Median times while sliding, over those on a mesh a hundred times smaller, taken in turns."""
    scenarios = [on_panel(folder, "six_joint", count) for count in (TRIANGLES, TRIANGLES // 100)]
    loops = [_timed_cycles(scenario) for scenario in scenarios]
    large, small = np.median([[next(loop) for loop in loops] for _ in range(TIMED_STEPS)], axis=0)
    step, plant = large / small
    return [Figure("controller, ratio", step, 1.2), Figure("plant, ratio", plant, 2.0)]


def _timed_cycles(scenario: Scenario) -> Iterator[tuple[float, float]]:
    controller, plant = Controller(scenario), Plant(scenario)
    while not controller.at_rest or plant.time < 1:
        start = time.perf_counter()
        command = controller.step(plant.time, plant.positions, plant.velocities, plant.wrench)
        stepped = time.perf_counter()
        plant.advance(command.torque)
        if command.phase == "slide":
            yield stepped - start, time.perf_counter() - stepped
    raise SystemExit(f"The run ended too soon to be timed. {controller.fault_message}")


ROWS = [
    *(
        Row(f"mesh {arm} {engine}", partial(mesh_accuracy, arm, engine))
        for arm, engine in product(("three_joint", "six_joint"), ("pinocchio", "mujoco"))
    ),
    Row("mesh cost", mesh_cost),
    *(
        Row(f"{name} {arm} {engine}", partial(measure, arm, engine))
        for name, measure in (("unknown", unknown_accuracy), ("misplaced", misplaced_accuracy))
        for arm, engine in (("three_joint", "pinocchio"), ("panda", "mujoco"))
    ),
]


def run_row(row: Row, folder: Path) -> bool:
    figures = row.measure(folder)
    met = all(figure.measured <= figure.bound for figure in figures)
    cells = (
        f"{name}: {value:.3f} {'≤' if value <= bound else '>'} {bound:g}"
        for name, value, bound in figures
    )
    print(f"{row.words:<32}{'   '.join(cells)}   {'pass' if met else 'FAIL'}", flush=True)
    return met


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("words", nargs="*", help="a workpiece, arm or engine")
    words = set(parser.parse_args().words)
    rows = [row for row in ROWS if words <= set(row.words.split())]
    if not rows:
        parser.error(f"No row has these words. Rows: {', '.join(row.words for row in ROWS)}.")
    with TemporaryDirectory() as folder:
        met = [run_row(row, Path(folder)) for row in rows]
    print(f"{sum(met)} of {len(met)} rows met.")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
