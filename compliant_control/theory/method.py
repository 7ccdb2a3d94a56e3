"""Force and motion control of a constrained Hamiltonian system (chapters 3 to 5).

Under 2m constraints Φ(q, p) = 0 with multipliers λ, and 2(n − m) complement functions Ψ:

    ż = X_H + X_Φ (λ + û) + X_Ψ ũ          C = [{Φ, Φ}]          S = [{Ψ, Ψ}]          (5.2)
    û = C⁻¹ {H, Φ} − λ*                    makes λ = λ*                                (4.8)
    ũ = S⁻¹ {H − H*, Ψ}                    makes ż = X_H* along the constraints        (4.14)

A surface pushes on the joints with −Φ_qᵀλ: pressing on φ with the force f is λ₁ = −f.
"""

from functools import cached_property

import numpy as np
from scipy.linalg import null_space, qr

from compliant_control.errors import CompliantControlError
from compliant_control.kernels import Array, Matrix
from compliant_control.theory.allowable import check_complement, check_constraints
from compliant_control.theory.brackets import fields, poisson
from compliant_control.theory.symbolic import (
    Formula,
    Function,
    Symbolic,
    Values,
    ca,
    column,
    sized,
    symbols,
    trace,
)
from compliant_control.theory.system import System


class Method:
    """The method for one system and its constraints, which must be allowable `at` a state (q, p).

    Ψ is given as `complement`, or by its gradients alone, as rows over (q, p). Otherwise it is
    constructed: the coordinates that best chart the constraints `at` that state, each corrected
    to commute with Φ. The choice changes ũ, but neither the motion nor the torque.
    """

    def __init__(
        self,
        system: System,
        constraints: Function,
        at: tuple[Values, Values],
        complement: Function | None = None,
        complement_gradients: Function | None = None,
    ) -> None:
        if complement is not None and complement_gradients is not None:
            raise CompliantControlError("Give complement or complement_gradients, not both.")
        self.system = system
        state = [system.q, system.p]
        size = 2 * system.size
        phi = trace(constraints, "The constraint function", *state)
        self.count = phi.numel()
        """2m."""
        self.constraints = Formula(state, phi)
        self.Phi_z = ca.jacobian(phi, system.z)
        self.gradients = Formula(state, self.Phi_z, axes=2)
        check_constraints(self.gradients(*at))
        self.X_H = fields(system.H_z)
        self.X_Phi = fields(self.Phi_z)
        self.C = poisson(self.Phi_z, self.Phi_z)

        if complement is not None:
            self.Psi_z = ca.jacobian(trace(complement, "The complement", *state), system.z)
        elif complement_gradients is not None:
            rows = trace(complement_gradients, "complement_gradients", *state)
            rows = sized(rows, size * (size - self.count), "complement_gradients")
            self.Psi_z = ca.reshape(rows, size, size - self.count).T
        else:
            self.Psi_z = self.along(ca.SX.eye(size))[_chart(self.gradients(*at)), :]
        self.complement_gradients = Formula(state, self.Psi_z, axes=2)
        self.check(*at)
        self.S = poisson(self.Psi_z, self.Psi_z)

    def check(self, q: Values, p: Values) -> None:
        """Raise `NotAllowable`, with the reason, unless the method applies at this state."""
        check_constraints(phi_z := self.gradients(q, p))
        check_complement(phi_z, self.complement_gradients(q, p))

    def natural_multipliers(self, q: Values, p: Values) -> Array:
        """λ = C⁻¹ {H, Φ}: what holds the uncontrolled arm on the constraints (3.23)."""
        check_constraints(self.gradients(q, p))
        return self._natural(q, p)

    def force_control(self, q: Values, p: Values, multipliers: Values) -> Array:
        """û, for the desired multipliers λ* (4.8)."""
        wanted = sized(column(multipliers), self.count, "multipliers")
        return self.natural_multipliers(q, p) - wanted.full().ravel()

    def motion_control(self, q: Values, p: Values, rate: Values) -> Array:
        """ũ, for the desired rate (q̇*, ṗ*) = X_H* (4.14, 8.1, 8.2)."""
        self.check(q, p)
        return self._motion(q, p, rate)

    def rate(self, q: Values, p: Values, multipliers: Values, force: Array, motion: Array) -> Array:
        """(q̇, ṗ) under the multipliers λ and the controls û and ũ (5.2)."""
        return self._free(q, p) + self._push(q, p, np.add(multipliers, force), motion)

    def torque(self, q: Values, p: Values, force: Array, motion: Array) -> Array:
        """τ = −A₂û − B₂ũ (5.6): all the torque while the controls leave q̇ alone.

        Otherwise it takes 5.9, which is `ClosedLoop.torque`.
        """
        return self._push(q, p, force, motion)[self.system.size :]

    def across(self, rate: Symbolic) -> Symbolic:
        """C⁻¹Φ_z ż: the weights of X_Φ in a rate. As {H, Φ} = −Φ_z X_H, λ is across(−X_H)."""
        return ca.solve(self.C, self.Phi_z @ rate)

    def along(self, rate: Symbolic) -> Symbolic:
        """The rest of the rate, which is tangent to the constraints (3.22)."""
        return rate - self.X_Phi @ self.across(rate)

    def steering(self, rate: Symbolic) -> Symbolic:
        """S⁻¹Ψ_z ż: the weights of X_Ψ in a rate."""
        return ca.solve(self.S, self.Psi_z @ rate) if self.S.numel() else ca.SX(0, 1)

    @cached_property
    def _free(self) -> Formula:
        return self._formula(self.X_H)

    @cached_property
    def _natural(self) -> Formula:
        return self._formula(self.across(-self.X_H))

    @cached_property
    def _motion(self) -> Formula:
        wanted = symbols("rate", 2 * self.system.size)
        return self._formula(self.steering(wanted - self.X_H), wanted)

    @cached_property
    def _push(self) -> Formula:
        force = symbols("force", self.count)
        motion = symbols("motion", self.S.shape[0])
        return self._formula(self.X_Phi @ force + fields(self.Psi_z) @ motion, force, motion)

    def _formula(self, value: Symbolic, *more: Symbolic) -> Formula:
        return Formula([self.system.q, self.system.p, *more], value)


def _chart(phi_z: Matrix) -> list[int]:
    """The coordinates of z that vary most independently along the constraints."""
    tangents = null_space(phi_z / np.linalg.norm(phi_z, axis=1, keepdims=True)).T
    if not len(tangents):
        return []
    return sorted(map(int, qr(tangents, pivoting=True)[2][: len(tangents)]))
