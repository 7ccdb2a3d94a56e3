"""Covers any parts with a ball and with a disc, on the geared six-joint arm.

    python benchmarks/parts.py FILE ...

Each part is scaled to 0.3 m, and laid with its thinnest extent upright. Exit status 1 if one that
passes the check then faults.
"""

import logging
import sys
import tempfile
from itertools import product
from multiprocessing import Pool
from pathlib import Path

import numpy as np
import trimesh

from compliant_control import load_scenario
from compliant_control.cspace.check import Check
from compliant_control.recording.offline import simulate_offline
from compliant_control.report.metrics import summarize
from compliant_control.scenario.task import Mesh
from compliant_control.task.mesh_file import read_mesh

SIZE = 0.3
TOOLS = {"ball": (0.01, 0.02), "disc": (0.025, 0.025)}
"""The radius and the spacing, in metres."""


def laid_flat(file):
    vertices, faces, _ = read_mesh(Mesh(file=file))
    extents = np.ptp(vertices, axis=0)
    vertices = np.roll(vertices, 2 - extents.argmin(), axis=1) * SIZE / extents.max()
    low = vertices.min(axis=0)
    high = vertices.max(axis=0)
    top = [*(low[:2] + high[:2]) / 2, high[2]]
    return trimesh.Trimesh(vertices - top, faces, process=False)


def cover(file, tool):
    """The table's cell, and whether the check was right."""
    logging.disable(logging.WARNING)
    radius, spacing = TOOLS[tool]
    with tempfile.TemporaryDirectory() as folder:
        laid_flat(file).export(part := Path(folder, "part.ply"))
        settings = {
            "robot.tool_offset": [0, 0, 0.03],
            "tool": {"type": tool, "radius": radius},
            "part.position": [0.55, 0, 0.2],
            "surface": {"type": "mesh", "file": str(part)},
            "path": {"type": "cover", "spacing": spacing, "speed": 0.05},
            "plant.stiffness": 16_000,
        }
        scenario = load_scenario("geared_six_joint", settings)
        if problems := Check(scenario).verdict().problems:
            return f"Refused: `{problems[0].kind}`", True
        result = summarize(simulate_offline(scenario))
    if result["fault"]:
        return f"`{result['fault']}` in stroke {len(result['strokes'])}", False
    peak = result["peak_force"] / scenario.force.target
    return f"{result['coverage']:.0%}, {result['force_rms_error']:.1f} N, {peak:.1f} ×", True


if __name__ == "__main__":
    files = [Path(name) for name in sys.argv[1:]]
    with Pool() as pool:
        cells = pool.starmap(cover, product(files, TOOLS), chunksize=1)
    for file, ball, disc in zip(files, cells[::2], cells[1::2], strict=True):
        print(f"| `{file.stem}` | {len(laid_flat(file).faces)} | {ball[0]} | {disc[0]} |")
    sys.exit(not all(right for _, right in cells))
