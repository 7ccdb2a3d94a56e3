"""A segment of the pinocchio engine: what is frozen at its midpoint, and the way to the next."""

from compliant_control.kernels import ZERO, Array, Struct, Vec, cross, kernel, load, store
from compliant_control.model.base import Base
from compliant_control.model.dynamics import Dynamics
from compliant_control.plant.friction import Friction
from compliant_control.plant.patch_dynamics import PatchResponse
from compliant_control.plant.world import World


class Segment(Struct):
    """What stays frozen for one segment."""

    dynamics: Dynamics  # At the midpoint.
    base: Base
    friction: Friction
    patch: PatchResponse
    duration: float
    per_cycle: int
    motor_torque: Array  # What the motors are asked for, with the gravity that the driver adds.
    net_torque: Array  # On the links, from all but the surface.
    free_acceleration: Array  # M⁻¹ times that.
    normal_row: Array  # Jₙ
    normal_response: Array  # M⁻¹ Jₙᵀ
    first_velocity: Array
    done: int = 0  # Segments of this cycle.
    depth: float = 0.0  # δ at the midpoint.
    lift: float = 0.0  # −δ̈ when v̇ = 0: J̇v and the curvature of the surface.
    carried: float = 0.0  # −δ̇ when v = 0: the motion of the base, and breathing.
    rubbing: float = 0.0  # The part of δ̈ that friction last caused.
    normal: Vec = ZERO
    first_tangent: Vec = ZERO
    second_tangent: Vec = ZERO


@kernel
def place_tool(segment: Segment, world: World) -> None:
    """The tool's pose and velocity at the end of the segment, from those at its midpoint."""
    d = segment.dynamics
    half = segment.duration / 2
    world.position = d.position + half * d.carried_velocity + half * half / 2 * d.bias_acceleration
    world.velocity = d.carried_velocity + half * d.bias_acceleration
    turn = half * d.carried_spin + half * half / 2 * d.angular_bias_acceleration
    for i in range(len(d.q)):
        linear = load(d.jacobian.T[i], 0)
        world.position += (world.q[i] - d.q[i]) * linear
        turn += (world.q[i] - d.q[i]) * load(d.jacobian.T[i], 3)
        world.velocity += world.v[i] * linear
    for i in range(3):
        axis = load(d.rotation.T[i], 0)
        swing = cross(turn, axis)
        store(world.rotation.T[i], 0, axis + swing + 0.5 * cross(turn, swing))


@kernel
def predict_midpoint(segment: Segment, world: World) -> None:
    """Set the state at which pinocchio evaluates the next segment."""
    d = segment.dynamics
    for i in range(len(d.q)):
        d.v[i] = world.v[i] + (world.v[i] - segment.first_velocity[i]) / 2
        d.q[i] = world.q[i] + segment.duration / 4 * (world.v[i] + d.v[i])
