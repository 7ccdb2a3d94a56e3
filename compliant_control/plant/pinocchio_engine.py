"""The plant's physics on pinocchio.

    M v̇ + h = τ + Jₙᵀ f + friction          Jₙ = nᵀJ

τ comes from actuator.py, and f from contact_models.py, by the tip's depth δ in the surface. A
disc or a cylinder has the wrench of patch_dynamics.py in place of f.

A control period is cut into segments of at most 1 ms. M, h and J change slowly, so pinocchio
evaluates them once a segment, at its predicted midpoint, which is accurate to second order. The
contact is fast, so leapfrog substeps resolve it, with δ expanded about that midpoint. A moving
base is taken at the midpoint too.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from compliant_control.kernels import (
    ZERO,
    Vec,
    assign,
    bind,
    cross,
    dot,
    inner,
    kernel,
    load,
    perpendicular,
    times_transposed,
)
from compliant_control.model.arm import Arm
from compliant_control.model.base import carry, make_base
from compliant_control.model.dynamics import derive, make_dynamics
from compliant_control.plant.actuator import drive_links, turn_rotors
from compliant_control.plant.contact_models import rigid_force, yielding_force
from compliant_control.plant.friction import add_scaled, make_friction, rub
from compliant_control.plant.patch_dynamics import (
    freeze_patch,
    make_patch_response,
    push_patch,
    share_grip,
)
from compliant_control.plant.relief import rising_speed
from compliant_control.plant.rig import Rig, begin_cycle, read_out
from compliant_control.plant.segment import Segment, place_tool, predict_midpoint
from compliant_control.plant.swell import Swell
from compliant_control.plant.world import (
    World,
    contact_pace,
    lay_patch,
    power_tool,
    touch_now,
    true_model,
)
from compliant_control.scenario import Scenario
from compliant_control.task.surface import MESH, normal_rate

LONGEST_SEGMENT_NS = 1_000_000
"""The longest time over which M, h and J are taken as constant."""
LEAST_PACE = 8000.0
"""Substeps a second, where the contact asks for no more."""
MOST_SUBSTEPS = 10_000
"""Of a segment. It bounds the work where the contact is absurdly stiff."""


def make_engine(scenario: Scenario, arm: Arm, rig: Rig) -> Callable[[], None]:
    """The call that runs one cycle of the rig."""
    model = true_model(scenario, arm)
    dynamics, evaluate = make_dynamics(arm, model)
    dynamics.q[:] = rig.world.q
    dynamics.rotor_inertia = rig.world.actuator.armature
    count = math.ceil(rig.period_ns / LONGEST_SEGMENT_NS)
    segment = Segment(
        dynamics=dynamics,
        base=make_base(model, scenario.robot.base_moves),
        friction=make_friction(rig.world.joint_friction),
        patch=make_patch_response(arm.size),
        duration=rig.period_ns * 1e-9 / count,
        per_cycle=count,
        motor_torque=np.zeros(arm.size),
        net_torque=np.zeros(arm.size),
        free_acceleration=np.zeros(arm.size),
        normal_row=np.zeros(arm.size),
        normal_response=np.zeros(arm.size),
        first_velocity=np.zeros(arm.size),
    )
    integrate = bind(run_segment, segment, rig)
    if scenario.robot.base_moves:
        integrate = partial(_on_swell, Swell(scenario), segment, rig, integrate)

    def run_cycle() -> None:
        for _ in range(count):
            evaluate()
            integrate()

    return run_cycle


def _on_swell(swell: Swell, segment: Segment, rig: Rig, integrate: Callable[[], None]) -> None:
    done = (rig.cycle - (segment.done > 0)) * segment.per_cycle + segment.done
    swell.at((done + 0.5) * segment.duration).write(segment.base)
    integrate()


@kernel
def run_segment(segment: Segment, rig: Rig) -> None:
    """Integrate a segment whose midpoint pinocchio has evaluated, and predict the next one."""
    if segment.done == 0:
        begin_cycle(rig)
    world = rig.world
    _freeze(segment, world)
    _integrate(segment, world)
    place_tool(segment, world)
    predict_midpoint(segment, world)
    segment.done = (segment.done + 1) % segment.per_cycle
    if segment.done == 0:
        read_out(rig)


@kernel
def _freeze(segment: Segment, world: World) -> None:
    d = segment.dynamics
    friction = segment.friction
    derive(d)
    if segment.base.moves:
        carry(d, segment.base)
    world.time += segment.duration / 2
    if world.has_area:
        lay_patch(world, d.position, d.rotation)
        freeze_patch(segment.patch, d, friction, world)
        normal = world.patch.normal
        lever = world.patch.center
    else:
        normal = _freeze_depth(segment, world)
        lever = -world.tool_radius * normal
    segment.normal = normal
    first = segment.first_tangent = perpendicular(normal)
    second = segment.second_tangent = cross(normal, first)
    slip = d.carried_velocity + cross(d.carried_spin, lever)
    friction.first_carried = dot(first, slip)
    friction.second_carried = dot(second, slip)
    for i in range(len(d.q)):
        linear = load(d.jacobian.T[i], 0)
        at_contact = linear + cross(load(d.jacobian.T[i], 3), lever)
        segment.normal_row[i] = dot(normal, linear)
        friction.slip_rows[0, i] = dot(first, at_contact)
        friction.slip_rows[1, i] = dot(second, at_contact)
        segment.motor_torque[i] = world.torque[i] + world.adds_gravity * d.gravity[i]
    for i in range(len(d.q)):
        segment.normal_response[i] = inner(d.inverse_mass[i], segment.normal_row)
    times_transposed(friction.slip_rows, d.inverse_mass, friction.slip_response)
    times_transposed(friction.slip_rows, friction.slip_response, friction.slip_mobility)


@kernel
def _freeze_depth(segment: Segment, world: World) -> Vec:
    """Expand a ball's δ about the midpoint. Returns the normal."""
    d = segment.dynamics
    distance, normal = touch_now(world, d.position)
    faceted = world.surface.kind == MESH
    turning = ZERO if faceted else normal_rate(world.surface, d.position, d.velocity)
    segment.depth = world.tool_radius - distance
    segment.lift = dot(normal, d.bias_acceleration) + dot(turning, d.velocity)
    segment.carried = dot(normal, d.carried_velocity) - rising_speed(world.relief, world.time)
    return normal


@kernel
def _integrate(segment: Segment, world: World) -> None:
    v = world.v
    assign(segment.first_velocity, v)
    along_normal = inner(segment.normal_row, segment.normal_response)
    pace = contact_pace(world, segment.patch.inverse_mass if world.has_area else along_normal)
    wanted = segment.duration * max(pace, LEAST_PACE, world.actuator.pace)
    substeps = math.ceil(wanted) if wanted < MOST_SUBSTEPS else MOST_SUBSTEPS
    dt = segment.duration / substeps
    mean = 0.0
    began = world.time - segment.duration / 2
    for i in range(substeps):
        add_scaled(world.q, dt / 2, v)
        world.time = began + (i + 0.5) * dt
        if i == 0 or world.actuator.geared or world.tool.present:
            _accelerate(segment, world, dt)
        force = _push(segment, world, (i + 0.5) * dt - segment.duration / 2, dt)
        rising = inner(segment.normal_row, v)
        grip = world.tool.grip * world.friction * force
        if world.has_area:
            grip = share_grip(segment.friction, world, grip)
        rub(segment.friction, segment.dynamics.inverse_mass, grip, dt, v)
        if world.actuator.geared:
            turn_rotors(world.actuator, segment.motor_torque, v, dt)
        segment.rubbing = (rising - inner(segment.normal_row, v)) / dt
        add_scaled(world.q, dt / 2, v)
        mean += force / substeps
        world.normal_force = mean if world.rigid else force  # An impact has no finite force.
        world.peak_force = max(world.normal_force, world.peak_force)
    world.time = began + segment.duration
    world.patch.torsion = segment.friction.torsion
    world.friction_force = (
        segment.friction.first * segment.first_tangent
        + segment.friction.second * segment.second_tangent
    )


@kernel
def _accelerate(segment: Segment, world: World, dt: float) -> None:
    """Set `free_acceleration` for a substep."""
    d = segment.dynamics
    actuator = world.actuator
    if actuator.geared:
        drive_links(actuator, world.q, world.v, dt)
    for i in range(len(d.q)):
        driving = actuator.joint_torque[i] if actuator.geared else segment.motor_torque[i]
        segment.net_torque[i] = driving - d.bias[i]
    if world.tool.present:
        power_tool(world, segment.normal)
        for i in range(len(d.q)):
            segment.net_torque[i] += dot(load(d.jacobian.T[i], 0), world.tool.force)
            segment.net_torque[i] += dot(load(d.jacobian.T[i], 3), world.tool.moment)
    for i in range(len(d.q)):
        segment.free_acceleration[i] = inner(d.inverse_mass[i], segment.net_torque)


@kernel
def _push(segment: Segment, world: World, since_midpoint: float, dt: float) -> float:
    """Add to v what all but friction does in a substep. Returns the normal force."""
    if world.has_area:
        push_patch(segment.patch, segment.dynamics, world, since_midpoint, dt)
        add_scaled(world.v, dt, segment.free_acceleration)
        return world.patch.force
    force = _normal_force(segment, world, since_midpoint, dt)
    add_scaled(world.v, dt, segment.free_acceleration)
    add_scaled(world.v, dt * force, segment.normal_response)
    return force


@kernel
def _normal_force(segment: Segment, world: World, since_midpoint: float, dt: float) -> float:
    depth = segment.depth - segment.lift * since_midpoint**2 / 2 - segment.carried * since_midpoint
    rate = -segment.lift * since_midpoint - segment.carried
    for i in range(len(world.q)):
        depth -= segment.normal_row[i] * (world.q[i] - segment.dynamics.q[i])
        rate -= segment.normal_row[i] * world.v[i]
    if not world.rigid:
        return yielding_force(world, depth, rate, dt)
    row = segment.normal_row
    rate += dt * (segment.rubbing - segment.lift / 2 - inner(row, segment.free_acceleration))
    return rigid_force(depth, rate, inner(row, segment.normal_response), dt)
