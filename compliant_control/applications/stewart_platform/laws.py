"""Two ways from a reference for the strokes to the legs' axial forces.

With e = l_d − l, and PID(e) = kₚ e + kᵢ ∫e + k_d ė:

    inverse dynamics      f = ID(base, l, l̇, l̈_d + PID(e))     so that  ë + PID(e) = 0
    inverse kinematics    f = f₀ + PID(e)                       f₀: the weight's share at home

Both need a top that is clear of singular poses, and forces within the limits.
"""

from typing import NamedTuple

import numpy as np
import pinocchio as pin

from compliant_control.applications.stewart_platform.dynamics import (
    STILL,
    BaseMotion,
    PlatformDynamics,
)
from compliant_control.applications.stewart_platform.mechanism import (
    STROKE,
    Mechanism,
    settings_of,
)
from compliant_control.applications.stewart_platform.tuning import tune
from compliant_control.control.gains import latency
from compliant_control.kernels import Array
from compliant_control.scenario import Scenario


class Reference(NamedTuple):
    """The strokes that are wanted, in metres, and their first two derivatives."""

    strokes: Array
    rates: Array
    accelerations: Array


def still_top(mechanism: Mechanism, top: pin.SE3, base: BaseMotion) -> Reference:
    """The strokes that keep the top at a pose in the world, while the base moves under it."""
    pose = base.pose.actInv(top)
    into_top = pose.toActionMatrixInverse()
    strokes = mechanism.place(pose, -into_top @ base.twist)
    accelerations = mechanism.drift - mechanism.jacobian @ (into_top @ base.acceleration)
    return Reference(strokes, mechanism.rates, accelerations)


class Law:
    """Inverse dynamics if it `uses_dynamics`, or else inverse kinematics, with its own tuning."""

    def __init__(self, scenario: Scenario, dynamics: PlatformDynamics, uses_dynamics: bool) -> None:
        self.dynamics = dynamics
        self.weight = dynamics.forces(STILL, np.zeros(6))
        self._uses_dynamics = uses_dynamics
        masses = [1.0] if uses_dynamics else np.linalg.eigvalsh(dynamics.leg_mass()).tolist()
        damping = 0.0 if uses_dynamics else dynamics.damping
        peak = settings_of(scenario).peak_sensitivity
        self.gains = tune(masses, damping, latency(scenario), peak)
        self._limit = float(dynamics.mechanism.leg.torque_limit[STROKE])
        self._integral = np.zeros(6)

    def forces(self, reference: Reference, base: BaseMotion, dt: float) -> Array:
        """The forces for the state that `dynamics.mechanism` has."""
        now = self.dynamics.mechanism
        kp, ki, kd = self.gains
        error = reference.strokes - now.strokes
        feedback = kp * error + kd * (reference.rates - now.rates) + self._integral
        if self._uses_dynamics:
            forces = self.dynamics.forces(base, reference.accelerations + feedback)
        else:
            forces = self.weight + feedback
        if abs(forces).max() < self._limit:
            self._integral += ki * dt * error
        return forces
