"""Parts to cover, about the origin, and scenarios that hold them."""

import numpy as np
import trimesh

from compliant_control.scenario import load_scenario


def panel(size=(0.4, 0.3), hole=0.09, radius=0.8, cells=(160, 120), noise=0.0):
    """A sheet of a sphere whose top is the origin, with a round hole there."""
    x, y = np.meshgrid(
        np.linspace(-size[0] / 2, size[0] / 2, cells[0] + 1),
        np.linspace(-size[1] / 2, size[1] / 2, cells[1] + 1),
        indexing="ij",
    )
    index = np.arange(x.size).reshape(x.shape)
    quads = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], axis=-1)
    faces = quads[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    plan = np.column_stack([x.ravel(), y.ravel()])
    out = np.linalg.norm(plan, axis=1)
    faces = faces[(out[faces] >= hole / 2).any(axis=1)]
    plan *= np.maximum(hole / 2 / np.maximum(out, 1e-9), 1)[:, None]
    z = np.sqrt(radius**2 - np.sum(plan**2, axis=1)) - radius
    z += np.random.default_rng(0).normal(0, noise, len(z))
    return trimesh.Trimesh(np.column_stack([plan, z]), faces, process=False)


def block(size, top=(0, 0, 0)):
    """A box, by the middle of its top."""
    return trimesh.creation.box(size).apply_translation(np.add(top, [0, 0, -size[2] / 2]))


def holding(file, mesh, **overrides):
    """A scenario whose surface is the mesh, which is first written to `file`."""
    mesh.export(file)
    return load_scenario("default", {"surface": {"type": "mesh", "file": str(file)}} | overrides)
