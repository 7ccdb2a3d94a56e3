"""The plant's physics on MuJoCo, which shares no dynamics with the controller.

MuJoCo computes the arm's motion, the friction in its joints and the normal force. The tool
touches a plane that is put tangent to the true surface before every step, so any shape will do.

MuJoCo's friction cone makes a sliding tool skip. So its contact is frictionless, and Coulomb
friction is applied from here: a stiff, damped bristle that gives way at μ times the normal force.

The springs of a disc or a cylinder are applied from here too, and the plane is kept away.
"""

import math
from collections.abc import Callable
from typing import Any

import mujoco
import numpy as np
import pinocchio as pin

from compliant_control.kernels import (
    ZERO,
    Array,
    Matrix,
    Struct,
    Vec,
    assign,
    bind,
    clip,
    cross,
    dot,
    kernel,
    load,
    norm,
    store,
    tangent,
)
from compliant_control.model.arm import Arm
from compliant_control.plant.actuator import drive_links, turn_rotors
from compliant_control.plant.mjcf import BALL_RADIUS, make_model
from compliant_control.plant.patch import inverse_mass, press
from compliant_control.plant.patch_friction import friction_bounds
from compliant_control.plant.relief import rising_speed
from compliant_control.plant.rig import Rig, begin_cycle, read_out
from compliant_control.plant.world import (
    World,
    contact_pace,
    lay_patch,
    power_tool,
    touch_now,
    true_model,
)
from compliant_control.scenario import Scenario

LEAST_PACE = 5000.0
"""Steps a second, where the contact asks for no more."""
BRISTLE_STIFFNESS = 0.3
"""In units of the tip's least apparent mass over the step squared, in which it is stable."""
BRISTLE_DAMPING = 0.7
"""In units of that mass over the step."""


class Coupling(Struct):
    """Views of MuJoCo's data, and the state of the friction between its steps."""

    qpos: Array
    qvel: Array
    motor_torque: Array  # What the motors are asked for.
    applied_torque: Array
    applied_wrench: Array  # On the last link, about its centre of mass.
    link_center: Array
    tool_position: Array
    tool_rotation: Matrix
    plane_position: Array
    plane_quaternion: Array
    contact_force: Array  # The normal force comes first.
    jacobian: Matrix  # Of the contact point: linear rows, then angular.
    response: Matrix  # J M⁻¹
    contact_point: Array
    dt: float = 0.0
    inverse_mass: float = 0.0  # The trace of J M⁻¹Jᵀ, a bound on the tip's inverse mass.
    bristle: Vec = ZERO  # Its elastic force on the tool.
    inverse_inertia: float = 0.0  # The same two, about the normal.
    twisted_bristle: float = 0.0


def make_engine(scenario: Scenario, arm: Arm, rig: Rig) -> Callable[[], None]:
    """The call that runs one cycle of the rig."""
    world = rig.world
    truth = true_model(scenario, arm)
    truth_data = truth.createData()
    model = make_model(arm, truth, world)
    data = mujoco.MjData(model)
    coupling = Coupling(
        qpos=data.qpos,
        qvel=data.qvel,
        motor_torque=np.zeros(arm.size),
        applied_torque=data.qfrc_applied,
        applied_wrench=data.xfrc_applied[arm.size],
        link_center=data.xipos[arm.size],
        tool_position=data.site_xpos[0],
        tool_rotation=data.site_xmat[0].reshape(3, 3),
        plane_position=data.mocap_pos[0],
        plane_quaternion=data.mocap_quat[0],
        contact_force=np.zeros(6),
        jacobian=np.zeros((6, arm.size)),
        response=np.zeros((6, arm.size)),
        contact_point=np.array(world.position),
    )
    steps = _set_up(model, data, coupling, world, rig.period_ns * 1e-9)
    begin = bind(begin_cycle, rig)
    follow = bind(follow_step, coupling, world)
    finish = bind(read_out, rig)

    def run_cycle() -> None:
        begin()
        if not world.actuator.geared:
            coupling.applied_torque[:] = world.torque
        elif world.adds_gravity:  # At the motors, so that the springs still carry the arm.
            weight = pin.computeGeneralizedGravity(truth, truth_data, world.q)
            coupling.motor_torque[:] = world.torque + weight
        else:
            coupling.motor_torque[:] = world.torque
        for _ in range(steps):
            mujoco.mj_step(model, data)
            if data.ncon:
                mujoco.mj_contactForce(model, data, 0, coupling.contact_force)
            mujoco.mj_kinematics(model, data)
            follow()
        _weigh_tip(model, data, coupling)
        finish()

    return run_cycle


def _set_up(model: Any, data: Any, c: Coupling, world: World, period: float) -> int:
    """Put the arm at its start, and return the steps a period that resolve the contact."""
    c.qpos[:] = world.q
    mujoco.mj_forward(model, data)
    _weigh_tip(model, data, c)
    lightest = c.inverse_mass
    if world.has_area:
        lightest = inverse_mass(
            world.patch, c.jacobian @ c.response.T, load(world.rotation.T[2], 0)
        )
    pace = bind(contact_pace, world, lightest)()
    steps = math.ceil(period * max(pace, LEAST_PACE, world.actuator.pace) - 1e-9)
    c.dt = model.opt.timestep = period / steps
    c.contact_force[0] = world.normal_force
    bind(couple, c, world)()
    return steps


def _weigh_tip(model: Any, data: Any, c: Coupling) -> None:
    """The contact point is on the last link."""
    mujoco.mj_jac(model, data, c.jacobian[:3], c.jacobian[3:], c.contact_point, model.nv)
    mujoco.mj_solveM(model, data, c.response, c.jacobian)
    c.inverse_mass = float(np.vdot(c.jacobian[:3], c.response[:3])) + 1e-9
    c.inverse_inertia = float(np.vdot(c.jacobian[3:], c.response[3:])) + 1e-9


@kernel
def follow_step(c: Coupling, world: World) -> None:
    """Move time and the rotors on with the step that MuJoCo has made, and prepare the next."""
    world.time += c.dt
    if world.actuator.geared:
        turn_rotors(world.actuator, c.motor_torque, c.qvel, c.dt)
    couple(c, world)


@kernel
def couple(c: Coupling, world: World) -> None:
    """Take over MuJoCo's state, and set the plane and the forces for its next step."""
    spin = _follow_tool(c, world)
    normal, lever = _press_patch(c, world, spin) if world.has_area else _press_ball(c, world)
    world.peak_force = max(world.peak_force, world.normal_force)
    slip = tangent(world.velocity + cross(spin, lever), normal)
    bound = world.tool.grip * world.friction * world.normal_force
    if world.has_area:
        bound, twist_bound = friction_bounds(world.patch, bound, norm(slip), dot(spin, normal))
        _twist(c, world, dot(spin, normal), twist_bound)
    _rub(c, world, slip, normal, bound)
    point = world.position + lever
    store(c.contact_point, 0, point)
    if world.tool.present:
        power_tool(world, normal)
    center = load(c.link_center, 0)
    moment = cross(point - center, world.friction_force) + world.tool.moment
    force = world.tool.force
    if world.has_area:
        force += world.normal_force * normal
        moment += world.patch.moment + world.patch.torsion * normal
    store(c.applied_wrench, 0, world.friction_force + force)
    store(c.applied_wrench, 3, moment + cross(world.position - center, force))
    if world.actuator.geared:
        drive_links(world.actuator, c.qpos, c.qvel, c.dt)
        assign(c.applied_torque, world.actuator.joint_torque)


@kernel
def _press_ball(c: Coupling, world: World) -> tuple[Vec, Vec]:
    """Take MuJoCo's normal force, and move its plane. Returns the normal and the lever."""
    world.normal_force = c.contact_force[0]
    c.contact_force[0] = 0.0
    distance, normal = touch_now(world, world.position)
    _place_plane(c, world.position - (distance - world.tool_radius + BALL_RADIUS) * normal, normal)
    return normal, -world.tool_radius * normal


@kernel
def _press_patch(c: Coupling, world: World, spin: Vec) -> tuple[Vec, Vec]:
    """Load the springs. Returns the same."""
    patch = world.patch
    lay_patch(world, world.position, world.rotation)
    rate = (world.velocity, spin, rising_speed(world.relief, world.time))
    press(patch, world.stiffness, world.damping, (ZERO, ZERO, 0.0), rate)
    world.normal_force = patch.force
    _place_plane(c, world.position - patch.normal, patch.normal)
    return patch.normal, patch.center


@kernel
def _follow_tool(c: Coupling, world: World) -> Vec:
    """Copy the arm's state into the world. Returns the tool's angular velocity."""
    assign(world.q, c.qpos)
    assign(world.v, c.qvel)
    position = load(c.tool_position, 0)
    turn = ZERO
    world.velocity = (position - world.position) / c.dt
    world.position = position
    for i in range(3):
        axis = load(c.tool_rotation.T[i], 0)
        turn += 0.5 * cross(load(world.rotation.T[i], 0), axis)
        store(world.rotation.T[i], 0, axis)
    return turn / c.dt


@kernel
def _place_plane(c: Coupling, point: Vec, normal: Vec) -> None:
    """MuJoCo's plane faces +z, and MuJoCo normalises the quaternion that turns it."""
    store(c.plane_position, 0, point)
    if normal.z > 0:
        c.plane_quaternion[0] = 1 + normal.z
        store(c.plane_quaternion, 1, Vec(-normal.y, normal.x, 0.0))
    else:  # By way of half a turn about x, which keeps the precision near −z.
        c.plane_quaternion[0] = -normal.y
        store(c.plane_quaternion, 1, Vec(1 - normal.z, 0.0, normal.x))


@kernel
def _rub(c: Coupling, world: World, slip: Vec, normal: Vec, bound: float) -> None:
    stopping = -slip / (c.inverse_mass * c.dt)
    c.bristle = _at_most(tangent(c.bristle, normal) + BRISTLE_STIFFNESS * stopping, bound)
    world.friction_force = _at_most(c.bristle + BRISTLE_DAMPING * stopping, bound)


@kernel
def _twist(c: Coupling, world: World, twist: float, bound: float) -> None:
    stopping = -twist / (c.inverse_inertia * c.dt)
    c.twisted_bristle = clip(c.twisted_bristle + BRISTLE_STIFFNESS * stopping, -bound, bound)
    world.patch.torsion = clip(c.twisted_bristle + BRISTLE_DAMPING * stopping, -bound, bound)


@kernel
def _at_most(force: Vec, bound: float) -> Vec:
    size = norm(force)
    return bound / size * force if size > bound else force
