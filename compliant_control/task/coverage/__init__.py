"""Paths that are planned from the surface: strokes that cover it, or that follow its edges."""

from dataclasses import fields, replace
from functools import lru_cache
from typing import Any

import numpy as np

from compliant_control.errors import ScenarioError
from compliant_control.kernels import Matrix
from compliant_control.scenario import Scenario, task
from compliant_control.scenario.paths import Cover, Edge, PathSettings
from compliant_control.scenario.tool import ToolSettings
from compliant_control.task.coverage.cover import cover_patches, footprint
from compliant_control.task.coverage.edge import follow_edges
from compliant_control.task.coverage.layout import Layout, Stroke
from compliant_control.task.coverage.region import Region, axes_about
from compliant_control.task.coverage.survey import Survey
from compliant_control.task.coverage.triangles import far_start, triangles
from compliant_control.task.facets import make_facets
from compliant_control.task.frame import PartFrame
from compliant_control.task.mesh import workpiece

__all__ = ["Layout", "Stroke", "far_start", "footprint", "lay_out"]

COARSEST = 0.002
"""Metres: the side of a cell, where the part is not too large for it."""


def lay_out(scenario: Scenario, settings: Cover | Edge) -> Layout:
    """The strokes of a planned path. Raises ScenarioError, with the cause and the fix."""
    frame = PartFrame.of(scenario)
    surface = frame.surface(scenario.surface)
    file = getattr(surface, "file", None)
    version = (file.stat().st_size, file.stat().st_mtime_ns) if file and file.exists() else None
    motion: dict[str, Any] = {field.name: field.default for field in fields(PathSettings)}
    shape_only = replace(settings, **motion)
    return _lay_out(frame, surface, scenario.tool_shape, shape_only, version)


@lru_cache(maxsize=8)
def _lay_out(
    frame: PartFrame,
    surface: task.SurfaceSettings,
    tool: ToolSettings,
    settings: Cover | Edge,
    _version: object,
) -> Layout:
    facing = frame.facing(surface, settings.facing)
    region = Region.of(np.array(settings.region), frame, facing) if settings.region else None
    vertices, faces = triangles(surface, region, facing)
    axes = axes_about(facing, *frame.rotation.T)
    if isinstance(settings, Cover):
        survey = Survey(vertices, faces, region, settings)
        if settings.direction:
            axes = _along(frame.directions(settings.direction), facing)
        else:
            axes = survey.lengthwise(axes)
        patches = survey.patches(axes, min(COARSEST, settings.spacing / 6))
        return cover_patches(patches, tool, settings)
    near = frame.points(settings.near) if settings.near else None
    if isinstance(surface, task.Mesh):  # The region chooses among a mesh's edges, and adds none.
        patches = Survey(vertices, faces, None, settings).patches(axes, COARSEST / 2)
        facets = workpiece(surface, far_start(surface)).facets
        return follow_edges(patches, facets, tool, settings, region, near)
    patches = Survey(vertices, faces, region, settings).patches(axes, COARSEST / 2)
    return follow_edges(patches, make_facets(vertices, faces), tool, settings, None, near)


def _along(direction: Matrix, facing: Matrix) -> Matrix:
    if np.linalg.norm(np.cross(direction, facing)) <= 0.05:
        raise ScenarioError(
            "path.direction points at the tool or away from it. Give one along the surface."
        )
    return axes_about(facing, direction)
