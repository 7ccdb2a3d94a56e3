"""Writes a freeform panel as a mesh in millimetres: a dome with a twist and two swells.

python benchmarks/freeform.py config/meshes/panel.ply 20000
"""

import argparse
from pathlib import Path

import numpy as np
import trimesh

from compliant_control.kernels import Array

SIDE = 360.0


def height(x: Array, y: Array) -> Array:
    dome = -(x**2) / 900 - y**2 / 1400 + x * y / 2500
    return np.array(dome + 7 * np.sin(x / 45 + 0.5) * np.cos(y / 55) + 3 * np.sin((x + y) / 40))


def write_panel(path: Path, triangles: int) -> Path:
    """With at least that many triangles, in the format that the name ends in."""
    cells = int(np.ceil(np.sqrt(triangles / 2)))
    line = np.linspace(-SIDE / 2, SIDE / 2, cells + 1)
    x, y = (grid.ravel() for grid in np.meshgrid(line, line, indexing="ij"))
    corner = np.arange(len(x)).reshape(cells + 1, -1)[:-1, :-1].reshape(-1, 1)
    faces = np.add(corner, [0, cells + 1, cells + 2, 0, cells + 2, 1]).reshape(-1, 3)
    trimesh.Trimesh(np.column_stack([x, y, height(x, y)]), faces, process=False).export(path)
    return path


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("triangles", type=int)
    arguments = parser.parse_args()
    write_panel(arguments.file, arguments.triangles)
