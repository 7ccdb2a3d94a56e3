"""The true arm and the true surface: what an engine is given, and what it reports."""

import math
from typing import Any

import numpy as np
import pinocchio as pin

from compliant_control.errors import ScenarioError
from compliant_control.kernels import (
    ZERO,
    Array,
    Matrix,
    Struct,
    Vec,
    as_vec,
    cross,
    kernel,
    load,
    norm,
    tangent,
)
from compliant_control.model.arm import Arm
from compliant_control.plant.actuator import Actuator, make_actuator
from compliant_control.plant.drive import adds_gravity
from compliant_control.plant.flank import lay_side, lay_side_on_mesh
from compliant_control.plant.pad import lay_face
from compliant_control.plant.patch import Patch, face_nearest, make_patch, measure_spread, press
from compliant_control.plant.patch_friction import drag
from compliant_control.plant.powered_tool import PoweredTool, circle, make_powered_tool, run_tool
from compliant_control.plant.relief import Relief, make_relief, raised
from compliant_control.scenario import Scenario, task
from compliant_control.task.facets import make_facets, probe_facets
from compliant_control.task.frame import PartFrame
from compliant_control.task.strokes import mesh_of, path_start
from compliant_control.task.surface import MESH, Surface, probe, shape
from compliant_control.task.tool import CYLINDER, make_tool

DAMPING_RATIO = 0.1
"""Of the contact, where the scenario gives no `plant.damping`."""
DAMPED_MASS = 5.0
"""kg. The apparent mass of the tool at which the contact has that ratio."""


class World(Struct):
    """Joints are in chain order. Vectors are in the root frame, and SI units."""

    # Constant.
    surface: Surface
    relief: Relief
    tool_radius: float
    has_area: bool  # The tool is no ball, and touches with `patch`.
    stiffness: float
    damping: float
    rigid: bool
    epsilon: float  # Infinite unless the contact is perturbed.
    friction: float
    joint_friction: Array
    adds_gravity: bool

    # Written by the drive. With a position servo these are its positions.
    torque: Array

    # Written by the engine.
    actuator: Actuator
    tool: PoweredTool
    patch: Patch
    time: float = 0.0
    q: Array
    v: Array
    rotation: Matrix  # The tool's axes, as columns.
    position: Vec = ZERO  # Of the tool's origin.
    velocity: Vec = ZERO
    normal_force: float = 0.0
    built_up: float = 0.0  # The part of it that obeys ε ḟ = −Φ.
    peak_force: float = 0.0  # The largest normal force of this period.
    friction_force: Vec = ZERO  # On the tool, at the contact point.


def make_world(scenario: Scenario, arm: Arm, start: Array) -> World:
    """The world with the arm at rest at `start`."""
    plant = scenario.plant
    _check_tool(scenario)
    surface = true_surface(scenario)
    pose = arm.tool_pose(start)
    usual_damping = 2 * DAMPING_RATIO * math.sqrt(plant.stiffness * DAMPED_MASS)
    world = World(
        surface=surface,
        relief=make_relief(plant.relief),
        actuator=make_actuator(scenario, arm, start, true_weight(scenario, arm, start)),
        tool=make_powered_tool(plant.tool, arm.tool),
        patch=make_patch(make_tool(scenario), len(surface.facets.rows)),
        has_area=arm.tool.type != "ball",
        tool_radius=arm.tool_radius,
        stiffness=plant.stiffness,
        damping=usual_damping if plant.damping is None else plant.damping,
        rigid=plant.contact == "rigid",
        epsilon=plant.epsilon if plant.contact == "perturbed" else math.inf,
        friction=plant.friction,
        joint_friction=arm.per_joint(plant.joint_friction, "plant.joint_friction"),
        adds_gravity=adds_gravity(scenario),
        torque=np.zeros(arm.size),
        q=np.array(start),
        v=np.zeros(arm.size),
        rotation=np.array(pose.rotation, order="C"),
        position=as_vec(pose.translation),
    )
    depth = arm.tool_radius - touch_now(world, world.position)[0]
    world.normal_force = world.peak_force = plant.stiffness * max(depth, 0.0) * (not world.rigid)
    if world.has_area:
        world.patch.deepest = max(depth, 0.0)
        lay_patch(world, world.position, world.rotation)
        world.normal_force = world.peak_force = world.patch.force
    return world


def _check_tool(scenario: Scenario) -> None:
    kind = scenario.tool_shape.type
    plant = scenario.plant
    if kind != "ball" and plant.contact != "spring":
        raise ScenarioError(
            f"{scenario.source}: plant.contact: {plant.contact} is for a ball, and the tool is a "
            f"{kind}. Set plant.contact to spring, with a high plant.stiffness for a hard part."
        )
    if kind != "ball" and plant.tool.pad_radius == 0:
        raise ScenarioError(
            f"{scenario.source}: plant.tool.pad_radius is 0, but the tool is a {kind}. Remove it, "
            "and tool.radius is taken."
        )


def true_surface(scenario: Scenario) -> Surface:
    """`plant.surface` or else the described one, turned about its centre and then shifted."""
    plant = scenario.plant
    settings = PartFrame.of(scenario).surface(plant.surface or scenario.surface)
    if isinstance(settings, task.Unknown):
        settings = task.Waves(point=path_start(scenario), normal=-as_vec(settings.approach))
    turn = pin.rpy.rpyToMatrix(*plant.surface_rpy)
    shift = as_vec(plant.surface_offset)
    if isinstance(settings, task.Mesh):
        mesh = mesh_of(scenario, settings)
        center = mesh.center + shift
        if not any(plant.surface_rpy + plant.surface_offset):
            return Surface(kind=MESH, center=center, facets=mesh.facets)
        vertices = (mesh.vertices - np.array(mesh.center)) @ turn.T + np.array(center)
        return Surface(kind=MESH, center=center, facets=make_facets(vertices, mesh.faces))
    surface = shape(settings)
    surface.axis = as_vec(turn @ tuple(surface.axis))
    surface.center += shift
    return surface


def true_model(scenario: Scenario, arm: Arm) -> Any:
    """The arm's pinocchio model with the true masses and inertias."""
    model = arm.model.copy()
    links = arm.per_joint(scenario.plant.link_scales, "plant.link_scales")
    for i, scale in enumerate((scenario.plant.mass_scale * links).tolist(), start=1):
        body = arm.model.inertias[i]
        model.inertias[i] = pin.Inertia(scale * body.mass, body.lever, scale * body.inertia)
    return model


def true_weight(scenario: Scenario, arm: Arm, q: Array) -> Array:
    """The torque that holds the true arm at q."""
    model = true_model(scenario, arm)
    return np.array(pin.computeGeneralizedGravity(model, model.createData(), q))


@kernel
def touch(surface: Surface, x: Vec) -> tuple[float, Vec]:
    """`probe` for a true surface, where a mesh is its triangles and has no smooth field."""
    return probe_facets(surface.facets, x) if surface.kind == MESH else probe(surface, x)


@kernel
def touch_now(world: World, x: Vec) -> tuple[float, Vec]:
    """`touch`, with the waves and the breathing of the present instant."""
    distance, normal = touch(world.surface, x)
    return raised(world.relief, world.time, x, distance, normal)


@kernel
def lay_patch(world: World, position: Vec, rotation: Matrix) -> None:
    """Lay the springs of a disc or a cylinder at this pose, and load them as at rest."""
    patch = world.patch
    surface = world.surface
    axis = load(rotation.T[2], 0)
    patch.count = 0
    most_depth = math.inf
    if patch.shape.kind == CYLINDER and surface.kind == MESH:
        most_depth = lay_side_on_mesh(
            patch, surface.facets, world.relief, world.time, position, axis
        )
    elif patch.shape.kind == CYLINDER:
        most_depth = lay_side(patch, surface, world.relief, world.time, position, axis)
    if most_depth > 0:
        lay_face(patch, surface, world.relief, world.time, position, rotation, most_depth)
    if patch.count == 0:
        patch.normal = touch_now(world, position)[1]
        patch.center = patch.shape.contact_point(axis, patch.normal)
    face_nearest(patch)
    press(patch, world.stiffness, 0.0, (ZERO, ZERO, 0.0), (ZERO, ZERO, 0.0))
    measure_spread(patch)


@kernel
def contact_now(world: World) -> tuple[Vec, Vec]:
    """The true normal under the tool, and from its origin to the centre of pressure."""
    if world.has_area:
        return world.patch.normal, world.patch.center
    _, normal = touch_now(world, world.position)
    return normal, -world.tool_radius * normal


@kernel
def power_tool(world: World, normal: Vec) -> None:
    """Bring the load of a powered tool up to the present instant."""
    tool = world.tool
    run_tool(tool, world.time, world.rotation)
    if tool.level * tool.rim_speed <= 0:
        return
    if world.has_area:
        drag(tool, world.patch, world.friction, world.rotation, world.velocity)
    else:
        speed = norm(tangent(world.velocity, normal))
        circle(tool, world.rotation, normal, world.friction * world.normal_force, speed)


@kernel
def contact_wrench(world: World, normal: Vec) -> tuple[Vec, Vec]:
    """The force on the tool, from the surface and its motor, and its moment about the origin."""
    friction = tangent(world.friction_force, normal)
    force = world.normal_force * normal + friction + world.tool.force
    if world.has_area:
        patch = world.patch
        rubbing = cross(patch.center, friction) + patch.torsion * normal
        return force, patch.moment + rubbing + world.tool.moment
    return force, cross(-world.tool_radius * normal, friction) + world.tool.moment


@kernel
def contact_pace(world: World, inverse_mass: float) -> float:
    """Steps a second that resolve the contact, for the tool's inverse apparent mass."""
    omega = math.sqrt(world.stiffness * inverse_mass) + (inverse_mass / world.epsilon) ** (1 / 3)
    return 4 * omega + 2 * world.damping * inverse_mass
