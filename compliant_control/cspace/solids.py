"""The arm, the workpiece and the obstacles as shapes of coal."""

import xml.etree.ElementTree as ET
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from pathlib import Path as File
from typing import Any

import numpy as np
import pinocchio as pin

from compliant_control.cspace.tool_gap import tool_convex
from compliant_control.kernels import Array, Matrix
from compliant_control.model.arm import Arm, joint_of
from compliant_control.model.shape_files import find_mesh, numbers, origin_of
from compliant_control.model.urdf import Tree
from compliant_control.scenario import obstacles

try:
    import coal
except ImportError:  # Its name before version 3.
    import hppfcl as coal

__all__ = [
    "TOOL",
    "Pose",
    "Solid",
    "arm_solids",
    "ball",
    "coal",
    "corners",
    "distance",
    "obstacle_solid",
]

Pose = getattr(coal, "Transform3s", None) or coal.Transform3f

TOOL = "the tool"
LINK_RADIUS = 0.025
"""Of the capsule that stands in for a link with no shape, over the arm's reach."""
STEM_RADIUS = 0.003
"""Metres, of the capsule from the last joint to the tool's tip."""


@dataclass(frozen=True)
class Solid:
    """A shape of coal, where it is, and its name in messages."""

    name: str
    shape: Any
    placement: Matrix
    """4 × 4, in the frame of its body."""
    body: int = 0
    """The joint that carries it, counted from 1. 0 stands still."""


def arm_solids(arm: Arm, urdf: File | None) -> tuple[list[Solid], list[str]]:
    """The URDF's collision shapes, else its visuals, else capsules; and last the tool.

    Also the links whose meshes could not be read. `urdf` is the file that names those.
    """
    solids = []
    unread: dict[str, int] = {}
    for name, link in Tree(arm.description, "The URDF").links.items():
        frame = arm.model.frames[arm.model.getFrameId(name, pin.FrameType.BODY)]
        body = joint_of(frame)
        found = _link_shapes(link, urdf)
        if found is None:
            unread[name] = body
        for shape, origin in found or ():
            solids.append(Solid(name, shape, frame.placement.homogeneous @ origin, body))
    shaped = {solid.body for solid in solids} - set(unread.values())
    for body in sorted(set(range(1, arm.size)) - shaped):
        end = np.array(arm.model.jointPlacements[body + 1].translation)
        name = f"the link after {arm.chain[body - 1]}"
        solids.append(_capsule(name, end, LINK_RADIUS * arm.reach, body))
    return solids + _tool_solids(arm), list(unread)


def obstacle_solid(name: str, obstacle: obstacles.Obstacle) -> Solid:
    """A scenario's obstacle, in the root frame."""
    center = np.array(obstacle.center)
    name = f"the obstacle {name}"
    if isinstance(obstacle, obstacles.Box):
        pose = pin.SE3(pin.rpy.rpyToMatrix(*obstacle.rpy), center)
        return Solid(name, coal.Box(*obstacle.size), np.array(pose.homogeneous))
    if isinstance(obstacle, obstacles.Cylinder):
        shape = coal.Cylinder(obstacle.radius, obstacle.length)
        return Solid(name, shape, _along(np.array(obstacle.axis), center))
    if isinstance(obstacle, obstacles.Sphere):
        return ball(name, center, obstacle.radius)
    raise TypeError(f"No shape for an obstacle of type {obstacle.type}.")


def ball(name: str, center: Array, radius: float, body: int = 0) -> Solid:
    """A sphere, with its centre in the frame of its body."""
    return Solid(name, coal.Sphere(radius), _along(np.zeros(3), center), body)


def distance(a: Solid, at_a: Matrix, b: Solid, at_b: Matrix) -> float:
    """Between two solids at 4 × 4 poses. Negative where they overlap."""
    first, second = (Pose(at[:3, :3].copy(), at[:3, 3].copy()) for at in (at_a, at_b))
    query = coal.DistanceRequest(), coal.DistanceResult()
    found = coal.distance(a.shape, first, b.shape, second, *query)
    return found if found > 1e-9 else min(max(found, -1.0), -1e-9)


def corners(shape: Any) -> Matrix:
    """Those of a box or a mesh."""
    if isinstance(shape, coal.Box):
        return np.array(list(product((-1.0, 1.0), repeat=3))) * shape.halfSide
    return np.array(shape.points() if hasattr(shape, "points") else shape.vertices())


def _tool_solids(arm: Arm) -> list[Solid]:
    """A stem from the last joint, and the tool's own shape."""
    frame = np.array(arm.tool_in_joint.homogeneous)
    axis, tip = frame[:3, 2:].T
    if arm.tool.type == "ball":
        head = ball(TOOL, tip, max(arm.tool_radius, STEM_RADIUS), arm.size)
        return [_capsule(TOOL, tip, STEM_RADIUS, arm.size), head]
    size = tool_convex(arm.tool)
    shape = coal.Cylinder(size.radius, size.high - size.low)
    head = Solid(TOOL, shape, _along(axis, tip + (size.low + size.high) / 2 * axis), arm.size)
    return [_capsule(TOOL, tip + size.low * axis, min(STEM_RADIUS, size.radius), arm.size), head]


def _link_shapes(link: ET.Element, urdf: File | None) -> list[tuple[Any, Matrix]] | None:
    """None if the link has shapes, but neither kind can be read."""
    kinds = [elements for tag in ("collision", "visual") if (elements := link.findall(tag))]
    for elements in kinds:
        with suppress(Exception):  # Mesh readers raise anything, and a capsule will do.
            return [(_shape(element, urdf), origin_of(element)) for element in elements]
    return None if kinds else []


def _shape(element: ET.Element, urdf: File | None) -> Any:
    geometry = element.findall("geometry/*")[0]
    size = geometry.attrib
    if geometry.tag == "box":
        return coal.Box(*numbers(size["size"]))
    if geometry.tag in ("cylinder", "capsule"):
        shape = coal.Cylinder if geometry.tag == "cylinder" else coal.Capsule
        return shape(float(size["radius"]), float(size["length"]))
    if geometry.tag == "sphere":
        return coal.Sphere(float(size["radius"]))
    file = find_mesh(size["filename"], urdf)
    return _hull(file, size.get("scale", "1 1 1"), file.stat().st_mtime_ns)


@lru_cache(maxsize=64)
def _hull(file: File, scale: str, _version: int) -> Any:
    """A mesh's convex hull, which is solid and far quicker. Without qhull, the mesh itself."""
    mesh = coal.MeshLoader().load(str(file), numbers(scale))
    with suppress(RuntimeError, ValueError):
        mesh.buildConvexHull(True, "Qt")
        return mesh.convex
    return mesh


def _capsule(name: str, end: Array, radius: float, body: int) -> Solid:
    shape = coal.Capsule(radius, max(float(np.linalg.norm(end)), 1e-6))
    return Solid(name, shape, _along(end, end / 2), body)


def _along(axis: Array, center: Array) -> Matrix:
    """A pose whose z is along an axis."""
    up = np.array([0.0, 0.0, 1.0])
    turn = pin.Quaternion.FromTwoVectors(up, axis if axis.any() else up)
    return np.array(pin.SE3(turn.matrix(), center).homogeneous)
