"""The look of an arm: the visuals of its URDF, and sticks where it has none that can be found."""

import re
import xml.etree.ElementTree as ET
from pathlib import Path
from typing import Any

import numpy as np
import pinocchio as pin
import trimesh

from compliant_control.kernels import Array, Matrix
from compliant_control.model.arm import Arm, joint_of
from compliant_control.model.shape_files import find_mesh, numbers, origin_of
from compliant_control.model.urdf import Tree
from compliant_control.report.scene import Colour, Shape, shape_of
from compliant_control.scenario import Scenario
from compliant_control.scenario.tool import Cylinder, Disc, ToolSettings

GREY = (184, 191, 204)
BLUE = (41, 97, 173)
DARK = (50, 58, 70)
SIDES = 40
"""Of a cylinder, enough to look round."""
CREASE = np.radians(35)
"""Radians. A sharper edge is shaded as an edge, and a gentler one smoothly."""


def arm_shapes(arm: Arm, scenario: Scenario) -> tuple[list[Shape], int]:
    """Shapes on the bodies "0" (the base) to "n", and how many visuals could not be drawn.

    A URDF that came as text, as from a bag, does not get to name mesh files on this machine.
    """
    urdf = None if scenario.description else scenario.robot.urdf
    tree = Tree(arm.description, "The URDF")
    palette = _palette(arm.description)
    shapes = []
    missing = []
    for name, link in tree.links.items():
        frame = arm.model.frames[arm.model.getFrameId(name, pin.FrameType.BODY)]
        for visual in link.findall("visual"):
            try:
                mesh = _geometry(visual, urdf)
                mesh.apply_transform(frame.placement.homogeneous @ origin_of(visual))
                shapes.append(_shape(mesh, _colour(visual, palette), joint_of(frame)))
            except Exception:  # Mesh readers raise anything, and a stick will do.
                missing.append(str(joint_of(frame)))
    drawn = {shape.body for shape in shapes} - set(missing)
    for body in range(arm.size + 1):
        if str(body) not in drawn:
            shapes += _stick(arm, body)
    tool = _tool(arm.tool).apply_transform(arm.tool_in_joint.homogeneous)
    return [*shapes, _shape(tool, DARK, arm.size)], len(missing)


def body_poses(model: Any, q: Array) -> dict[str, Matrix]:
    """The 4 × 4 pose of each body that `arm_shapes` names, for joints in chain order."""
    data = model.createData()
    pin.forwardKinematics(model, data, q)
    return {str(body): np.array(pose.homogeneous) for body, pose in enumerate(data.oMi)}


def _shape(mesh: Any, colour: Colour, body: int) -> Shape:
    if not len(mesh.faces) or not np.isfinite(mesh.vertices).all():
        raise ValueError("no shape")
    mesh = trimesh.graph.smooth_shade(mesh, CREASE, facet_minarea=None)
    return shape_of(mesh, colour, str(body))


def _tool(shape: ToolSettings) -> Any:
    """At its real size, in the tool's frame. Only a ball too small to see is drawn larger."""
    if isinstance(shape, Disc):
        pad = trimesh.creation.cylinder(shape.radius, shape.thickness, SIDES)
        return pad.apply_translation([0, 0, -shape.thickness / 2])
    if isinstance(shape, Cylinder):
        return trimesh.creation.cylinder(shape.radius, shape.length, SIDES)
    return _ball(max(shape.radius, 0.003), np.zeros(3))


def _geometry(visual: ET.Element, urdf: Path | None) -> Any:
    element = visual.findall("geometry/*")[0]
    size = element.attrib
    if element.tag == "box":
        return trimesh.creation.box(numbers(size["size"]))
    if element.tag == "cylinder":
        return trimesh.creation.cylinder(float(size["radius"]), float(size["length"]), SIDES)
    if element.tag == "sphere":
        return _ball(float(size["radius"]), np.zeros(3))
    mesh = trimesh.load_mesh(find_mesh(size["filename"], urdf), skip_materials=True)
    mesh = trimesh.Trimesh(mesh.vertices, mesh.faces)
    return mesh.apply_scale(numbers(size.get("scale", "1 1 1")))


def _palette(description: str) -> dict[str | None, str]:
    """The colour of each named material, wherever the URDF defines it."""
    robot = ET.fromstring(re.sub(r"^\W*<\?xml.*?\?>", "", description.lstrip("\ufeff")))
    return {
        material.get("name"): colour.attrib["rgba"]
        for material in robot.iter("material")
        for colour in material.findall("color[@rgba]")
    }


def _colour(visual: ET.Element, palette: dict[str | None, str]) -> Colour:
    own = [colour.attrib["rgba"] for colour in visual.findall("material/color[@rgba]")]
    named = [palette.get(material.get("name")) for material in visual.findall("material")]
    for rgba in filter(None, own + named):
        red, green, blue = (255 * numbers(rgba)[:3]).clip(0, 255)
        return int(red), int(green), int(blue)
    return GREY


def _stick(arm: Arm, body: int) -> list[Shape]:
    last = body == arm.size
    end = (arm.tool_in_joint if last else arm.model.jointPlacements[body + 1]).translation
    radius = arm.reach * (0.008 if last else 0.02)
    shapes = [_shape(_ball(0.032 * arm.reach, np.zeros(3)), BLUE, body)]
    if np.linalg.norm(end) > 1e-6:
        rod = trimesh.creation.cylinder(radius, segment=[np.zeros(3), end], sections=SIDES)
        shapes.append(_shape(rod, GREY, body))
    return shapes


def _ball(radius: float, center: Array) -> Any:
    return trimesh.creation.icosphere(3, radius).apply_translation(center)
