"""τ_force and τ_motion for the phase, by the law that suits the arm."""

import numpy as np

from compliant_control.control.estimate import bearable
from compliant_control.control.geared_torques import geared_in_free_space, geared_on_surface
from compliant_control.control.joint_law import follow_route, give_way
from compliant_control.control.phases import MOVE
from compliant_control.control.rigid_torques import rigid_in_free_space, rigid_on_surface
from compliant_control.control.sequence import has_settled, near_surface
from compliant_control.control.state import Core
from compliant_control.control.surface_task import move_reference
from compliant_control.kernels import Array, kernel

RIGID_SLACK = 0.1
"""rad or m from its place of rest at which a joint of a rigid arm gives way to any push."""


@kernel
def torques(core: Core) -> tuple[Array, Array]:
    """τ_force and τ_motion."""
    if near_surface(core.progress.phase):
        move_reference(core)
        return rigid_on_surface(core) if core.rigid else geared_on_surface(core)
    _move_on_route(core)
    tau_motion = rigid_in_free_space(core) if core.rigid else geared_in_free_space(core)
    return np.zeros(len(tau_motion)), tau_motion


@kernel
def _move_on_route(core: Core) -> None:
    """Move on what the joints should do away from the surface."""
    d = core.dynamics
    route = core.route
    if core.progress.phase != MOVE and has_settled(core):
        w = bearable(core, core.gains.motion)
        stiffness = np.empty(len(d.q))
        for i in range(len(stiffness)):
            soft = core.servo.damping[i, i] * core.servo.stiffness[i]
            stiffness[i] = d.mass[i, i] * w**2 if core.rigid else soft
        # A small error of r̄ bends the servo's soft spring far, and must not drag the arm away.
        give_way(route, d, core.output.limit, stiffness, RIGID_SLACK if core.rigid else np.inf)
    follow_route(route, core.progress.elapsed)
    core.reference.position = d.position
    core.force_loop.target = 0.0
    for i in range(len(d.q)):
        core.wanted_velocity[i] = route.velocities[i] + d.v[i] - d.steady_v[i]
