"""A disc's or a cylinder's contact in the pinocchio engine: M v̇ + h = τ + Jᵀ (F, M) + friction.

The springs are laid once a segment, at its midpoint, and loaded in every substep.
"""

import numpy as np

from compliant_control.kernels import (
    Matrix,
    Struct,
    Vec,
    dot,
    inner,
    kernel,
    load,
    norm,
    times_transposed,
)
from compliant_control.model.dynamics import Dynamics
from compliant_control.plant.friction import Friction, add_scaled
from compliant_control.plant.patch import inverse_mass, press
from compliant_control.plant.patch_friction import friction_bounds
from compliant_control.plant.relief import rising_speed
from compliant_control.plant.world import World


class PatchResponse(Struct):
    """How the arm answers a wrench at the tool's origin, during one segment."""

    rows: Matrix  # J
    response: Matrix  # J M⁻¹
    mobility: Matrix  # J M⁻¹Jᵀ
    inverse_mass: float = 0.0  # Of the springs' fastest mode.
    rising: float = 0.0  # m/s, of a surface that breathes.


def make_patch_response(size: int) -> PatchResponse:
    """For an arm of `size` joints."""
    return PatchResponse(
        rows=np.zeros((6, size)), response=np.zeros((6, size)), mobility=np.zeros((6, 6))
    )


@kernel
def freeze_patch(frozen: PatchResponse, d: Dynamics, friction: Friction, world: World) -> None:
    """Take the response and the torsion's row from the midpoint, where the springs are laid."""
    normal = world.patch.normal
    for i in range(len(d.q)):
        friction.twist_row[i] = dot(normal, load(d.jacobian.T[i], 3))
        for k in range(6):
            frozen.rows[k, i] = d.jacobian[k, i]
    for i in range(len(d.q)):
        friction.twist_response[i] = inner(d.inverse_mass[i], friction.twist_row)
    friction.twist_carried = dot(normal, d.carried_spin)
    times_transposed(frozen.rows, d.inverse_mass, frozen.response)
    times_transposed(frozen.rows, frozen.response, frozen.mobility)
    frozen.inverse_mass = inverse_mass(world.patch, frozen.mobility, load(d.rotation.T[2], 0))
    frozen.rising = rising_speed(world.relief, world.time)


@kernel
def push_patch(frozen: PatchResponse, d: Dynamics, world: World, t: float, dt: float) -> None:
    """Load the springs, `t` after the midpoint, and add to v what they do in `dt`."""
    shift = t * d.carried_velocity + t * t / 2 * d.bias_acceleration
    turn = t * d.carried_spin + t * t / 2 * d.angular_bias_acceleration
    velocity = d.carried_velocity + t * d.bias_acceleration
    spin = d.carried_spin + t * d.angular_bias_acceleration
    for i in range(len(d.q)):
        linear = load(d.jacobian.T[i], 0)
        angular = load(d.jacobian.T[i], 3)
        shift += (world.q[i] - d.q[i]) * linear
        turn += (world.q[i] - d.q[i]) * angular
        velocity += world.v[i] * linear
        spin += world.v[i] * angular
    patch = world.patch
    pose = (shift, turn, t * frozen.rising)
    press(patch, world.stiffness, world.damping, pose, (velocity, spin, frozen.rising))
    for k in range(3):
        add_scaled(world.v, dt * patch.force * patch.normal[k], frozen.response[k])
        add_scaled(world.v, dt * patch.moment[k], frozen.response[3 + k])


@kernel
def share_grip(friction: Friction, world: World, grip: float) -> float:
    """Bound the torsion by its part of `grip`, and return the part that is left to the force."""
    first = inner(friction.slip_rows[0], world.v) + friction.first_carried
    second = inner(friction.slip_rows[1], world.v) + friction.second_carried
    twist = inner(friction.twist_row, world.v) + friction.twist_carried
    bounds = friction_bounds(world.patch, grip, norm(Vec(first, second, 0.0)), twist)
    friction.twist_bound = bounds[1]
    return bounds[0]
