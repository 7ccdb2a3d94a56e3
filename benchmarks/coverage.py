"""The time to lay out a cover of generated panels, beside the time to load their meshes.

    python benchmarks/coverage.py

Exit status: 0 if 200 000 triangles are loaded and laid out in under 10 s, and ten times the area
is laid out in at most 12 times as long; else 1.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import trimesh
from scipy.spatial import cKDTree

from compliant_control.scenario import load_scenario, task
from compliant_control.scenario.paths import Cover
from compliant_control.task.coverage import far_start, footprint, lay_out
from compliant_control.task.mesh import workpiece

PAD = {"type": "disc", "radius": 0.0625}
BALL = {"type": "ball", "radius": 0.01}
TOOLS = [(PAD, 0.05), (BALL, 0.01)]
"""Each with its spacing."""
PARTS = [(1, 20_000, 0.0), (1, 200_000, 0.0), (1, 200_000, 2e-4), (10, 200_000, 0.0)]
"""The area in panels of 0.4 × 0.3 m, the triangles, and the noise in metres."""


def write_panel(file: Path, area: float, triangles: int, noise: float) -> None:
    """A wavy sheet with a hole of 90 mm."""
    rows = round(np.sqrt(triangles / 2 * 4 / 3))
    x, y = np.sqrt(area) * np.mgrid[-0.2 : 0.2 : rows * 1j, -0.15 : 0.15 : rows * 3 // 4 * 1j]
    z = 0.02 * np.cos(8 * x) * np.cos(6 * y) + np.random.default_rng(0).normal(0, noise, x.shape)
    index = np.arange(x.size).reshape(x.shape)
    quads = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], axis=-1)
    faces = quads[np.hypot(x, y)[1:, 1:] > 0.045][:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    trimesh.Trimesh(np.stack([x, y, z], axis=-1).reshape(-1, 3), faces, process=False).export(file)


def measure(file: Path, tool: dict[str, Any], spacing: float) -> tuple[float, float, int, float]:
    """Seconds to load and to lay out, the strokes, and the share that they sweep."""
    surface = {"type": "mesh", "file": str(file)}
    scenario = load_scenario("default", {"surface": surface, "tool": tool})
    assert isinstance(scenario.surface, task.Mesh)
    settings = Cover(spacing=spacing)
    began = time.perf_counter()
    workpiece(scenario.surface, far_start(scenario.surface))
    loaded = time.perf_counter()
    layout = lay_out(scenario, settings)
    laid = time.perf_counter()
    gaps, _ = cKDTree(np.vstack([s.points for s in layout.strokes])).query(layout.samples)
    swept = np.average(
        gaps <= footprint(scenario.tool_shape, settings), weights=layout.sample_areas
    )
    return loaded - began, laid - loaded, len(layout.strokes), float(swept)


def main() -> int:
    met = True
    print("tool  area m²  triangles  noise mm  load s  lay out s  strokes  swept")
    with TemporaryDirectory() as folder:
        for tool, spacing in TOOLS:
            times = []
            for number, (area, triangles, noise) in enumerate(PARTS):
                file = Path(folder) / f"{tool['type']}_{number}.stl"
                write_panel(file, area, triangles, noise)
                load, lay, strokes, swept = measure(file, tool, spacing)
                print(
                    f"{tool['type']} {0.12 * area:8.2f} {triangles:10} {1000 * noise:9.1f} "
                    f"{load:7.2f} {lay:10.2f} {strokes:8} {swept:6.1%}"
                )
                times.append(lay)
                met &= load + lay < 10
            print(f"Ten times the area and triangles: {times[-1] / times[0]:.1f} times as long.")
            met &= times[-1] <= 12 * times[0]
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
