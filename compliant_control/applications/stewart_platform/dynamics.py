"""The dynamics of the top and the six legs on a base whose motion is given.

Cut at the balls, the platform is a tree, with M v̇ + h = τ + Gᵀλ. The loop closures allow only
v = N V, where N = [I; S] and G N = 0. Multiplying by Nᵀ removes the balls' forces λ:

    NᵀMN V̇ + Nᵀh′ = Jᵀ(f − d l̇)

f is the legs' axial forces, positive in extension, and d their damping. h′ is the tree's inverse
dynamics at V̇ = 0: gravity, velocity terms, the base's acceleration and the closures' drift.
"""

from typing import Any, NamedTuple

import numpy as np
import pinocchio as pin

from compliant_control.applications.stewart_platform.mechanism import (
    STROKE,
    Mechanism,
    settings_of,
)
from compliant_control.kernels import Array, Matrix
from compliant_control.scenario import Scenario

BASE, TOP = range(1, 3)
"""Joints of the tree. The legs' follow."""


class BaseMotion(NamedTuple):
    """The base's pose, twist and acceleration."""

    pose: Any  # In the world, as a pinocchio SE3.
    twist: Array  # In the base's axes: linear, then angular.
    acceleration: Array  # The twist's rate of change.


STILL = BaseMotion(pin.SE3.Identity(), np.zeros(6), np.zeros(6))


class PlatformDynamics:
    """Each method works at the pose and twist that `mechanism` has at the time."""

    def __init__(
        self, scenario: Scenario, mass_scale: float = 1.0, payload_scale: float = 1.0
    ) -> None:
        self.mechanism = mechanism = Mechanism(scenario)
        self.model = _tree(scenario, mechanism, mass_scale, payload_scale)
        self.damping = settings_of(scenario).leg_damping
        self.rotors = np.concatenate([np.zeros(12), np.tile(mechanism.leg.rotor_inertia, 6)])
        self._data = self.model.createData()
        self._q = pin.neutral(self.model)
        self._v, self._a = np.zeros((2, 30))
        self._basis = np.eye(30, 6, -6)

    def forces(self, base: BaseMotion, stroke_accelerations: Array) -> Array:
        """Inverse dynamics: the axial forces that give the strokes these accelerations."""
        m = self.mechanism
        inverse = np.linalg.inv(m.jacobian)
        wrench = self._wrench(base, inverse @ (stroke_accelerations - m.drift))
        return np.asarray(wrench @ inverse + self.damping * m.rates)

    def acceleration(self, base: BaseMotion, forces: Array) -> Array:
        """Forward dynamics: V̇ under these axial forces."""
        m = self.mechanism
        wrench = (forces - self.damping * m.rates) @ m.jacobian - self._wrench(base, np.zeros(6))
        return np.asarray(np.linalg.solve(self._mass(), wrench), float)

    def leg_mass(self) -> Matrix:
        """The mass matrix reflected to the strokes, in kg."""
        self._set_state(STILL)
        inverse = np.linalg.inv(self.mechanism.jacobian)
        return np.asarray(inverse.T @ self._mass() @ inverse)

    def energy(self, base: BaseMotion) -> float:
        """Kinetic and potential, of the top and the legs."""
        self._set_state(base)
        kinetic = pin.computeKineticEnergy(self.model, self._data, self._q, self._v)
        potential = pin.computePotentialEnergy(self.model, self._data, self._q)
        return float(kinetic + potential + self.rotors @ self._v**2 / 2)

    def base_wrench(self, base: BaseMotion, acceleration: Array) -> Array:
        """What the base exerts on the legs while V̇ is `acceleration`, in its own frame."""
        return self._tree_forces(base, acceleration)[:6]

    def _set_state(self, base: BaseMotion) -> None:
        m = self.mechanism
        poses = (pin.SE3ToXYZQUAT(base.pose), pin.SE3ToXYZQUAT(m.pose))
        np.concatenate((*poses, m.closure.positions), out=self._q)
        np.concatenate((base.twist, m.twist, m.closure.velocities), out=self._v)
        self._basis[12:] = m.closure.basis

    def _tree_forces(self, base: BaseMotion, acceleration: Array) -> Array:
        self._set_state(base)
        a = np.dot(self._basis, acceleration, out=self._a)
        a[:6] = base.acceleration
        a[12:] += self.mechanism.closure.drift
        return np.asarray(pin.rnea(self.model, self._data, self._q, self._v, a) + self.rotors * a)

    def _wrench(self, base: BaseMotion, acceleration: Array) -> Array:
        return self._tree_forces(base, acceleration) @ self._basis

    def _mass(self) -> Matrix:
        mass = pin.crba(self.model, self._data, self._q) + np.diag(self.rotors)
        return np.asarray(self._basis.T @ mass @ self._basis)


def _tree(scenario: Scenario, mechanism: Mechanism, mass_scale: float, payload_scale: float) -> Any:
    settings = settings_of(scenario)
    leg = mechanism.leg.model
    here = pin.SE3.Identity()
    model = pin.Model()
    model.gravity.linear = np.array(scenario.robot.gravity)

    def weigh(joint: int, body: Any, scale: float, at: Any = here) -> None:
        scaled = pin.Inertia(scale * body.mass, body.lever, scale * body.inertia)
        model.appendBodyToJoint(joint, scaled, at)

    model.addJoint(0, pin.JointModelFreeFlyer(), here, "base")
    model.addJoint(BASE, pin.JointModelFreeFlyer(), here, "top")
    weigh(TOP, pin.Inertia.FromCylinder(settings.top_mass, settings.top_radius, 0.0), mass_scale)
    payload = pin.Inertia.FromBox(settings.payload_mass, *[settings.payload_size] * 3)
    weigh(TOP, payload, payload_scale, pin.SE3(np.eye(3), np.array(settings.payload_center)))
    for number, foot in enumerate(mechanism.closure.feet):
        parent = BASE
        mount = pin.SE3(np.eye(3), foot)
        for i in range(1, STROKE + 2):
            placement = mount * leg.jointPlacements[i]
            parent = model.addJoint(parent, leg.joints[i], placement, f"{leg.names[i]}_{number}")
            weigh(parent, leg.inertias[i], mass_scale)
            mount = here
    return model
