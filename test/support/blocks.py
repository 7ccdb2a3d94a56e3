"""Parts made of boxes, for the six-joint arm with a disc or a cylinder."""

import numpy as np
import trimesh

from compliant_control import load_scenario

PART = np.array([0.55, 0, 0.2])
PAD = {"type": "disc", "radius": 0.04}
CUTTER = {"type": "cylinder", "radius": 0.005, "length": 0.02}
SLAB = [[-0.15, -0.15, -0.02], [0.15, 0.15, 0]]
FLOOR = {"type": "plane", "point": [0, 0, 0]}


def blocks(folder, *boxes):
    """The settings of a mesh. Each box is its least and its greatest corner."""
    mesh = trimesh.util.concatenate([trimesh.creation.box(bounds=box) for box in boxes])
    mesh.export(folder / "blocks.stl")
    return {"type": "mesh", "file": str(folder / "blocks.stl")}


def line(start, end, **more):
    return {"type": "line", "start": start, "end": end, **more}


def job_on(surface, tool, *paths, settings=None):
    """Each path is a step at 10 N, unless it is a whole step."""
    steps = [path if "path" in path else {"path": path, "force": {"target": 10}} for path in paths]
    given = {"part.position": PART.tolist(), "surface": surface, "tool": tool, "job": steps}
    offset = {} if tool["type"] == "ball" else {"robot.tool_offset": [0, 0, 0.06]}
    return load_scenario("six_joint", given | offset | (settings or {}))
