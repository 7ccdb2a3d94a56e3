"""The time to plan a cover of generated panels, and what a job's size does to a control step.

    python benchmarks/coverage.py

Exit status: 0 if 200 000 triangles are planned in under 10 s from the file, and ten times the area
in at most 12 times as long; else 1.
"""

import sys
import time
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import trimesh
from conditions import Loop, line, on_table
from scipy.spatial import cKDTree

from compliant_control.cspace.job import plan_job
from compliant_control.model.arm import Arm
from compliant_control.scenario import load_scenario
from compliant_control.scenario.paths import Cover
from compliant_control.task.coverage import footprint, lay_out
from compliant_control.task.described import make_surface
from compliant_control.task.strokes import mesh_of

PLACE = {"position": [0.55, 0, 0.2], "rpy": [0, 0, np.pi / 2]}
PAD = {"type": "disc", "radius": 0.0625}
BALL = {"type": "ball", "radius": 0.01}
TOOLS = [(PAD, 0.05), (BALL, 0.01)]
"""Each with its spacing."""
PARTS = [(1, 5000, 0), (0.25, 20_000, 0), (1, 200_000, 0), (1, 200_000, 2e-4), (2.5, 200_000, 0)]
"""The area in panels of 0.4 × 0.3 m, the triangles, and the noise in metres.
The first only loads the kernels."""


def write_panel(file: Path, area: float, triangles: int, noise: float) -> None:
    """A wavy sheet with a hole of 90 mm. No two are quite alike, so that no cache helps."""
    rows = round(np.sqrt(triangles / 2 * 4 / 3))
    x, y = np.sqrt(area) * np.mgrid[-0.2 : 0.2 : rows * 1j, -0.15 : 0.15 : rows * 3 // 4 * 1j]
    z = 0.02 * np.cos(8 * x) * np.cos(6 * y) + np.random.default_rng().normal(
        0, noise + 1e-7, x.shape
    )
    index = np.arange(x.size).reshape(x.shape)
    quads = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], axis=-1)
    faces = quads[np.hypot(x, y)[1:, 1:] > 0.045][:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    trimesh.Trimesh(np.stack([x, y, z], axis=-1).reshape(-1, 3), faces, process=False).export(file)


def measure(file: Path, tool: dict[str, Any], spacing: float) -> tuple[Any, int, float]:
    """Seconds to load, to lay out and to fit to the arm; the strokes; the share that is swept."""
    settings = {"surface": {"type": "mesh", "file": str(file)}, "tool": tool}
    settings |= {"path": {"type": "cover", "spacing": spacing}, "part": PLACE}
    scenario = load_scenario("six_joint", settings | {"robot.tool_offset": [0, 0, 0.03]})
    assert isinstance(scenario.path, Cover)
    times = [time.perf_counter()]
    mesh_of(scenario, scenario.surface)
    times.append(time.perf_counter())
    layout = lay_out(scenario, scenario.path)
    times.append(time.perf_counter())
    job = plan_job(scenario, Arm(scenario), make_surface(scenario))
    times.append(time.perf_counter())
    gaps, _ = cKDTree(np.vstack([s.points for s in layout.strokes])).query(layout.samples)
    reach = footprint(scenario.tool_shape, scenario.path)
    swept = np.average(gaps <= reach, weights=layout.sample_areas)
    return np.diff(times), len(job.strokes), float(swept)


def step_ratio(strokes: int) -> float:
    """The median step in a job of so many strokes, over that in one. They take turns."""
    step = {"path": line(-0.1, 0.1), "force": 15}
    loops = [Loop(on_table(None, job=[step] * count)).into_slide() for count in (strokes, 1)]
    times = np.zeros((3000, 2))
    for cycle, (i, loop) in product(range(len(times)), enumerate(loops)):
        plant = loop.plant
        began = time.perf_counter()
        command = loop.controller.step(plant.time, plant.positions, plant.velocities, plant.wrench)
        times[cycle, i] = time.perf_counter() - began
        plant.advance(command.sent)
    many, one = np.median(times, axis=0)
    return float(many / one)


def main() -> int:
    met = True
    print("tool  area m²  triangles  noise mm  load s  lay out s  fit s  strokes  swept")
    with TemporaryDirectory() as folder:
        for tool, spacing in TOOLS:
            totals = []
            for number, (area, triangles, noise) in enumerate(PARTS):
                file = Path(folder) / f"{tool['type']}_{number}.stl"
                write_panel(file, area, triangles, noise)
                times, strokes, swept = measure(file, tool, spacing)
                if number:
                    print(
                        f"{tool['type']} {0.12 * area:8.2f} {triangles:10} {1000 * noise:9.1f} "
                        f"{times[0]:7.2f} {times[1]:10.2f} {times[2]:6.2f} {strokes:8} {swept:6.1%}"
                    )
                totals.append(times.sum())
            print(f"Ten times the area and triangles: {totals[-1] / totals[1]:.1f} times as long.")
            met &= max(totals[2:]) < 10 and totals[-1] <= 12 * totals[1]
    print(f"A step in a job of 1000 strokes: {step_ratio(1000):.2f} times that in one.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
