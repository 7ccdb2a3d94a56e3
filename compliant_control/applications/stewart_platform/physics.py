"""The true platform in time: its state, its friction and its end stops."""

from collections.abc import Callable

import numpy as np
import pinocchio as pin

from compliant_control.applications.stewart_platform.dynamics import (
    STILL,
    BaseMotion,
    PlatformDynamics,
)
from compliant_control.applications.stewart_platform.mechanism import STROKE, settings_of
from compliant_control.kernels import Array
from compliant_control.plant.swell import BaseState
from compliant_control.scenario import Scenario

LONGEST_STEP = 0.002
"""Seconds. A longer control period is integrated in several steps."""
END_STOP = 150.0
"""1/s: the natural frequency of the lightest mode on the end stops."""


def in_base_axes(state: BaseState) -> BaseMotion:
    """The swell's motion, which is in the world's axes, as a twist and its rate in the base's."""
    vectors = np.array(state[2:]) @ state.rotation
    vectors[2] -= pin.skew(vectors[1]) @ vectors[0]
    return BaseMotion(pin.SE3(state.rotation, state.position), *vectors.reshape(2, 6))


class Physics:
    """Starts at home and at rest. The loops stay closed exactly, since only the top has a state."""

    def __init__(self, scenario: Scenario) -> None:
        payload_scale = settings_of(scenario).plant.payload_scale
        self.dynamics = PlatformDynamics(scenario, scenario.plant.mass_scale, payload_scale)
        self.mechanism = self.dynamics.mechanism
        self.weight = self.dynamics.forces(STILL, np.zeros(6))
        self._mass = float(np.linalg.eigvalsh(self.dynamics.leg_mass())[0])
        friction = self.mechanism.leg.per_joint(
            scenario.plant.joint_friction, "plant.joint_friction"
        )
        self._friction = float(friction[STROKE])

    def advance(
        self, forces: Array, base_at: Callable[[float], BaseMotion], time: float, period: float
    ) -> None:
        """Hold the forces for one period, by the midpoint rule."""
        m = self.mechanism
        steps = int(np.ceil(period / LONGEST_STEP - 1e-9))
        dt = period / steps
        for step in range(steps):
            pose = m.pose
            twist = m.twist.copy()
            base = base_at(time + (step + 0.5) * dt)
            # This first stage need only be right to first order, so it shares the second's base.
            middle = twist + dt / 2 * self._acceleration(forces, base)
            m.place(pose * pin.exp6(dt / 2 * twist), middle)
            m.place(pose * pin.exp6(dt * middle), twist + dt * self._acceleration(forces, base))

    def _acceleration(self, forces: Array, base: BaseMotion) -> Array:
        m = self.mechanism
        if self._friction:  # As steep at rest as the step can bear.
            drag = self._mass / LONGEST_STEP * m.rates
            forces = forces - drag.clip(-self._friction, self._friction)
        if m.strokes.min() < m.lower or m.strokes.max() > m.upper:
            depth = m.strokes - m.strokes.clip(m.lower, m.upper)
            forces = forces - self._mass * END_STOP * (END_STOP * depth + m.rates * (depth != 0))
        return self.dynamics.acceleration(base, forces)
