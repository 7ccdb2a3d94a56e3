"""The last bound on the torque of an arm on a surface. It needs no fault, and no cause.

    u = τ − (M a* + h − r₀)

is all that the law asks beyond the planned motion and the weight, where r₀ is the error of the
weight that is trusted. u is held to what the job needs:

    |uᵢ| ≤ ℓᵢ F + sᵢ + ε |gᵢ|          −(J⁺n)ᵀu ≤ P

F is the force limit with a margin and ℓᵢ the joint's lever on the tool, sᵢ the most that friction
holds, and ε is `limits.model_error`. P bounds the push toward the surface. A torque that brakes may
go beyond either, in proportion to the speed.

The work of u on the arm's departure from its planned motion, uᵀ(v − v*), comes out of an energy
tank, which fills slowly. As that runs dry u fades, and only a light damper is left. In a task, and
while the arm swings or its states are in doubt, work of either sign counts: on late states,
feedback that feeds a swing seems to damp it. An arm at rest may be pushed or jogged for nothing.
"""

import math
from typing import Any, Protocol

import numpy as np

from compliant_control.control.arm_signals import ArmDemand, ArmEstimate, ArmMode, Reference
from compliant_control.control.phases import FAULT, HOLD, MOVE, near_surface
from compliant_control.control.signals import JointCommand, is_open_loop
from compliant_control.control.task_space import joint_motion
from compliant_control.kernels import Array, Struct, clip, dot, inner, kernel, load, norm, times
from compliant_control.scenario import Scenario

FORCE_MARGIN = 1.25
"""F over the force limit, which leaves room for sliding friction."""
LEAST_FORCE = 25.0
"""Newtons, of F."""
SHORTEST_LEVER = 0.1
"""Metres, for the moments on the tool."""
PUSH_SHARE = 0.8
"""P over the force limit,"""
PUSH_HEADROOM = 15.0
"""but at least this many newtons over the goal."""
HEAVIEST = 1.2
"""The share of the weight that r₀ may be until it is proven: the driver may add all of it."""
BRAKING = 20.0
"""1/s: what a braking torque may add, over the inertia and the speed."""
DAMPING = 8.0
"""1/s, of the damper that is left. It is stable behind any delay that could hold the arm."""
TANK_SPEED = 0.5
"""rad/s. The tank holds the energy of the heaviest joint at this speed,"""
SAG = 0.1
"""and what it takes to lift a weight that is not yet proven by so many rad,"""
REFILL = 1.0
"""and fills this often in a second,"""
PRESSING_SPEED = 0.03
"""besides the power of pressing in at this many m/s."""
RESERVE = 0.25
"""The share of the tank below which u fades."""
SWINGING = 0.25
"""Seconds after its last swing for which the arm counts as swinging."""


class Bound(Protocol):
    """What an output keeps a law's torque within."""

    def confine(self, mode: Any, estimate: Any, demand: Any, torque: Array, command: Any) -> None:
        """Change `torque`, which is finite, in place."""


class Unbounded(Struct):
    """A `Bound` for an application, which is held by its torque limits alone."""

    share: float = 1.0

    @kernel
    def confine(self, mode: Any, estimate: Any, demand: Any, torque: Array, command: Any) -> None:
        command.feedback_share = self.share


class Envelope(Struct):
    """The `Bound` of an arm on a surface."""

    reference: Reference
    force: float  # F
    push: float  # P, unless the goal needs more.
    headroom: float
    model_error: float  # ε
    feedback: Array  # u
    error: Array  # v − v*
    tank: float = 1.0  # The share of it that is left.

    @kernel
    def confine(
        self,
        mode: ArmMode,
        estimate: ArmEstimate,
        demand: ArmDemand,
        torque: Array,
        command: JointCommand,
    ) -> None:
        d = estimate.dynamics
        u = self.feedback
        reference = self.reference
        planned = times(d.mass, _planned_acceleration(mode, estimate, reference))
        for i, r_0 in enumerate(estimate.trusted_disturbance):
            if not estimate.weight_is_proven:
                most = HEAVIEST * abs(d.gravity[i])
                r_0 = clip(estimate.slow_disturbance[i], min(r_0, -most), max(r_0, most))
            planned[i] += d.bias[i] - r_0 + mode.excitation[i] + reference.excitation[i]
            u[i] = torque[i] - planned[i]
            self.error[i] = d.v[i] - estimate.vibration[i] - demand.velocity[i]
        bounded = _bound_joints(self, estimate)
        if mode.phase != MOVE and estimate.weight_is_proven:
            bounded = _bound_push(self, estimate, reference) or bounded
        share = command.feedback_share = min(self.tank / RESERVE, 1.0)
        if bounded or share < 1:
            for i in range(len(u)):
                damper = -DAMPING * inner(d.mass[i], self.error)
                torque[i] = planned[i] + share * u[i] + (1 - share) * damper
        _spend(self, share, mode, estimate)


def make_envelope(scenario: Scenario, force_limit: float, reference: Reference) -> Envelope:
    """With a full tank."""
    joints = len(reference.q)
    return Envelope(
        reference=reference,
        force=max(FORCE_MARGIN * force_limit, LEAST_FORCE),
        push=PUSH_SHARE * force_limit,
        headroom=max(PUSH_HEADROOM, scenario.limits.disagreement or 0.0),
        model_error=scenario.limits.model_error,
        feedback=np.zeros(joints),
        error=np.zeros(joints),
    )


@kernel
def _planned_acceleration(mode: ArmMode, estimate: ArmEstimate, reference: Reference) -> Array:
    if not near_surface(mode.phase):
        return reference.a
    d = estimate.dynamics
    linear = reference.acceleration - d.bias_acceleration
    angular = reference.angular_acceleration - d.angular_bias_acceleration
    return joint_motion(estimate.space, d, linear, angular)


@kernel
def _bound_joints(e: Envelope, estimate: ArmEstimate) -> bool:
    d = estimate.dynamics
    bounded = False
    for i, u in enumerate(e.feedback):
        most = estimate.answer.stiction[i] + e.model_error * abs(d.gravity[i])
        if abs(u) > most:
            most += e.force * max(norm(load(d.jacobian.T[i], 0)), SHORTEST_LEVER)
            most += BRAKING * max(-math.copysign(1.0, u) * inner(d.mass[i], e.error), 0.0)
            e.feedback[i] = clip(u, -most, most)
            bounded = bounded or abs(u) > most
    return bounded


@kernel
def _bound_push(e: Envelope, estimate: ArmEstimate, reference: Reference) -> bool:
    d = estimate.dynamics
    contact = estimate.contact
    most = max(e.push, reference.force + max(e.headroom, 0.3 * reference.force))
    most += BRAKING / contact.inverse_mass * max(dot(d.velocity, contact.normal), 0.0)
    excess = -inner(estimate.lift, e.feedback) - most
    if excess > 0:
        for i in range(len(e.feedback)):
            e.feedback[i] += excess * dot(load(d.jacobian.T[i], 0), contact.normal)
    return excess > 0


@kernel
def _exchange(e: Envelope, mode: ArmMode, estimate: ArmEstimate) -> float:
    """The power of u, of either sign and without the pressing force, on joints that run ahead."""
    d = estimate.dynamics
    errors = e.error
    if mode.rigid and near_surface(mode.phase):  # That law plans no motion but the tool's.
        twist = times(d.jacobian, errors)
        errors = joint_motion(estimate.space, d, load(twist, 0), load(twist, 3))
    pressing = e.reference.force * estimate.contact.normal
    power = 0.0
    for i, error in enumerate(errors):
        if error * estimate.v[i] > 0:
            load_torque = dot(load(d.jacobian.T[i], 0), pressing)
            power += abs((e.feedback[i] + load_torque) * error)
    return power


@kernel
def _spend(e: Envelope, share: float, mode: ArmMode, estimate: ArmEstimate) -> None:
    inertia = 0.0
    sagged = 0.0
    for i, r in enumerate(estimate.disturbance):
        inertia = max(inertia, estimate.dynamics.mass[i, i])
        if not estimate.weight_is_proven:
            sagged += SAG * min(abs(r), HEAVIEST * abs(estimate.gravity[i]))
    capacity = inertia * TANK_SPEED**2 / 2 + sagged
    power = share * inner(e.feedback, e.error)
    drain = clip(share * inner(e.feedback, estimate.v), 0.0, max(power, 0.0))
    if mode.calm < SWINGING or estimate.lost > 0 or mode.phase not in (HOLD, FAULT):
        drain = share * _exchange(e, mode, estimate)
    if is_open_loop(mode) and not (mode.shadow and estimate.informed):
        drain = 0.0
    inflow = REFILL + (PRESSING_SPEED * e.reference.force - drain) / capacity
    level = e.tank + inflow * estimate.clock.dt
    e.tank = 0.0 if math.isnan(level) else clip(level, 0.0, 1.0)
