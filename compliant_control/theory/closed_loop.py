"""The method following a path, with the feedback of chapter 7 and the torque of chapter 5.

With the controller's Hamiltonian H̃, z* = (q*, M q̇*) and the integral e of z − z*:

    w = ż* − kₚ (z − z*) − kᵢ e
    û = C⁻¹ ({H̃, Φ} + Φ_z w) − λ* + k_f (λ − λ*)          (7.1, 7.9)
    ũ = S⁻¹ ({H̃, Ψ} + Ψ_z w)                              (7.2, 7.10)

While λ = λ*, ż = w + m, with the mismatch m = X_H − X_H̃ (7.3, 7.4).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from compliant_control.errors import CompliantControlError
from compliant_control.kernels import Array
from compliant_control.theory.brackets import fields
from compliant_control.theory.method import Method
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


@dataclass(frozen=True)
class Feedback:
    """The gains of chapter 7."""

    proportional: float | Array = 5.0  # kₚ, 1/s: one value, or one for each of (q, p).
    integral: float | Array = 5.0  # kᵢ, 1/s².
    force: float = 1.0  # k_f
    feedforward: bool = True  # Chapter 7 leaves ż* out of w, for the integral to make up.

    def __post_init__(self) -> None:
        gains = np.hstack([self.proportional, self.integral, self.force])
        if not (np.isfinite(gains).all() and gains.min() >= 0 and np.min(self.proportional) > 0):
            raise CompliantControlError(f"{self}: give finite gains, kₚ > 0 and the others ≥ 0.")

    def bound(self, mismatch: Array) -> Array:
        """The half-widths m̄ / kₚ of the box 7.7 about z*, for samples of m as rows."""
        return np.abs(np.atleast_2d(mismatch)).max(axis=0) / self.proportional


class ClosedLoop:
    """The arm `plant` (by default the method's own) under the controls, as functions of (t, x).

    The state is x = (q, p, e). `path` is q*(t); `multipliers` is λ*, constant or a function of
    (t, q, p). If `rigid`, λ is whatever keeps Φ constant; if not, λ = λ*, as chapter 7 assumes.
    """

    def __init__(
        self,
        method: Method,
        path: Function,
        multipliers: Values,
        feedback: Feedback | None = None,
        plant: System | None = None,
        rigid: bool = True,
    ) -> None:
        model = method.system
        self.method = method
        self.plant = plant or model
        self.t = t = symbols("t")
        z = model.z
        e = symbols("e", z.numel())
        self.x = ca.vertcat(z, e)
        given = multipliers if callable(multipliers) else lambda *_: multipliers
        wanted = trace(given, "multipliers", t, model.q, model.p, scalars=1)
        wanted = sized(wanted, method.count, "multipliers")
        target = _target(model, path, t)
        w = ca.jacobian(target, t)
        u_hat = method.across(-method.X_H) - wanted
        if feedback:
            k_p, k_i = (_gains(k, z.numel()) for k in (feedback.proportional, feedback.integral))
            w = float(feedback.feedforward) * w - k_p * (z - target) - k_i * e
            u_hat += method.across(w)

        x_h = self._plant_field(model.q, model.p) if plant else method.X_H
        k_f = feedback.force if feedback else 0.0
        # Φ̇ = 0 is λ + û = C⁻¹ {H, Φ}, and û holds k_f (λ − λ*).
        error = (method.across(-x_h) - u_hat - wanted) / (1 + k_f) if rigid else 0 * wanted
        u_hat = u_hat + k_f * error
        lam = wanted + error
        self._control = method.X_Phi @ u_hat + method.along(w - method.X_H)
        self._contact = method.X_Phi @ lam
        self._z_dot = x_h + self._contact + self._control
        self.x_dot = ca.vertcat(self._z_dot, z - target)

        self.target = Formula([t], target)
        self.rate = self._formula(self._z_dot)
        self.multipliers = self._formula(lam)
        self.force_control = self._formula(u_hat)
        self.motion_control = self._formula(method.steering(w - method.X_H))
        self.mismatch = self._formula(x_h - method.X_H)

    @cached_property
    def printed_torque(self) -> Formula:
        """τ = −A₂û − B₂ũ + d/dt M (A₁û + B₁ũ), which is 5.9."""
        return self._formula(self._as_torque(self._control))

    @cached_property
    def torque(self) -> Formula:
        """The torque that moves the second-order arm along the same q(t).

        It is 5.9 plus H_q(q, M q̇) − H_q(q, p), since p is not M q̇ once a control acts on q̇.
        """
        model = self.method.system
        momentum = column(self.plant.momentum(model.q, self._z_dot[: model.size]))
        lost = self._plant_field(model.q, model.p) - self._plant_field(model.q, momentum)
        return self._formula(self._as_torque(self._control) + lost[model.size :])

    @cached_property
    def contact_torque(self) -> Formula:
        """−A₂λ + d/dt M A₁λ: what the constraints exert on the joints (5.8)."""
        return self._formula(self._as_torque(self._contact))

    def _as_torque(self, push: Symbolic) -> Symbolic:
        n = self.plant.size
        momentum = column(self.plant.momentum(self.method.system.q, push[:n]))
        return push[n:] + ca.jtimes(momentum, ca.vertcat(self.t, self.x), ca.vertcat(1, self.x_dot))

    def _plant_field(self, q: Symbolic, p: Symbolic) -> Symbolic:
        return column(Formula([self.plant.q, self.plant.p], fields(self.plant.H_z))(q, p))

    def _formula(self, value: Symbolic) -> Formula:
        return Formula([self.t, self.x], value)


def _target(model: System, path: Function, t: Symbolic) -> Symbolic:
    """z* = (q*, M(q*) q̇*)."""
    q = sized(trace(path, "The path", t, scalars=1), model.size, "The path")
    return ca.vertcat(q, column(model.momentum(q, ca.jacobian(q, t))))


def _gains(gain: float | Array, size: int) -> Symbolic:
    return sized(column(gain if np.ndim(gain) else np.full(size, gain)), size, "A gain")
