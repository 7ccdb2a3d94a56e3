"""The true arm as a MuJoCo model, with a ball for its tip and a movable plane to touch."""

import xml.etree.ElementTree as ET
from typing import Any

import mujoco
import numpy as np
import pinocchio as pin

from compliant_control.model.arm import Arm
from compliant_control.plant.world import World

BALL_RADIUS = 0.01
"""Metres, of MuJoCo's ball, which cannot be a point. The plane is placed to suit the real tip."""
SOFT = 0.0001
"""MuJoCo's lowest constraint impedance, at which a contact is a plain spring and damper."""
HARD = 0.9999
"""Its highest, at which a joint's friction lets it creep least."""


def make_model(arm: Arm, true_model: Any, world: World) -> Any:
    """MuJoCo's model of the chain. Body i carries joint i, and site 0 is the tool frame."""
    root = ET.Element("mujoco")
    ET.SubElement(root, "compiler", angle="radian", inertiafromgeom="false")
    option = ET.SubElement(root, "option", gravity=_text(*true_model.gravity.linear))
    ET.SubElement(option, "flag", autoreset="disable")
    body = ground = ET.SubElement(root, "worldbody")
    for i in range(arm.size):
        body = ET.SubElement(body, "body", _pose(true_model.jointPlacements[i + 1]))
        body.set("gravcomp", _text(world.adds_gravity and not world.actuator.geared))
        _add_inertial(body, true_model.inertias[i + 1])
        _add_joint(body, arm, i, world)
    ET.SubElement(body, "site", _pose(arm.tool_in_joint))
    ET.SubElement(body, "geom", _pose(arm.tool_in_joint) | _contact(world), size=_text(BALL_RADIUS))
    plane = ET.SubElement(ground, "body", mocap="true")
    ET.SubElement(plane, "geom", _contact(world), type="plane", size="0 0 1")

    model = mujoco.MjModel.from_xml_string(ET.tostring(root, encoding="unicode"))
    for i in range(1, arm.size + 1):
        model.body_mass[i] = true_model.inertias[i].mass
        model.body_inertia[i] = np.linalg.eigvalsh(true_model.inertias[i].inertia)
    mujoco.mj_setConst(model, mujoco.MjData(model))
    model.body_invweight0[arm.size, 0] = 1.0  # See `_contact`.
    return model


def _contact(world: World) -> dict[str, str]:
    """A frictionless spring and damper.

    At the lowest impedance MuJoCo's contact force is (k δ + c δ̇) / w, where w is its estimate of
    the body's inverse mass. `make_model` sets w to 1, so that k and c are in N/m and N·s/m.
    """
    return {
        "condim": "1",
        "solref": _text(-world.stiffness, -max(world.damping, 1e-9)),
        "solimp": _text(SOFT, SOFT, 0.001),
    }


def _add_inertial(body: ET.Element, inertia: Any) -> None:
    """The centre and the principal axes. The sizes are written after compiling.

    The compiler refuses massless links and inertias that break the triangle inequality, and real
    URDFs have both.
    """
    _, axes = np.linalg.eigh(inertia.inertia)
    axes[:, 2] = np.cross(axes[:, 0], axes[:, 1])
    frame = _pose(pin.SE3(axes, inertia.lever))
    ET.SubElement(body, "inertial", frame, mass="1", diaginertia="2 3 4")


def _add_joint(body: ET.Element, arm: Arm, i: int, world: World) -> None:
    twist = pin.computeJointJacobian(arm.model, arm.model.createData(), arm.middle, i + 1)[:, i]
    ET.SubElement(
        body,
        "joint",
        type="hinge" if arm.revolute[i] else "slide",
        axis=_text(*(twist[3:] if arm.revolute[i] else twist[:3])),
        armature=_text(world.actuator.armature[i]),
        frictionloss=_text(world.joint_friction[i]),
        solimpfriction=_text(HARD, HARD, 0.001),
        solreffriction="1e-6 1",  # MuJoCo raises the time constant to the least that is stable.
    )


def _pose(placement: Any) -> dict[str, str]:
    x, y, z, w = pin.Quaternion(placement.rotation).coeffs()
    return {"pos": _text(*placement.translation), "quat": _text(w, x, y, z)}


def _text(*numbers: float) -> str:
    return " ".join(repr(float(number)) for number in numbers)
