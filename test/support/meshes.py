"""Meshes to test on, whose top lies under the default scenario's circle."""

import numpy as np
import trimesh

from compliant_control.scenario import load_scenario

TOP = np.array([0.8, 0, 0.5])


def ball(subdivisions=3):
    return trimesh.creation.icosphere(subdivisions, 0.3).apply_translation([0, 0, -0.3])


def plate(thickness=0.05):
    return trimesh.creation.box([0.2, 0.2, thickness]).apply_translation([0, 0, -thickness / 2])


def raw(vertices, faces):
    return trimesh.Trimesh(vertices, faces, process=False)


def on_mesh(file, mesh=None, overrides=None, **surface):
    """A short line across the top of a mesh, which is first written to `file`."""
    if mesh is not None:
        mesh.export(file)
    return load_scenario(
        "default",
        {
            "surface": {"type": "mesh", "file": str(file), "position": TOP.tolist()} | surface,
            "path": {"type": "line", "start": [0.77, 0.01, 0.5], "end": [0.83, 0.01, 0.5]},
        }
        | (overrides or {}),
    )
