"""The joints' friction and the payload, by least squares on the inverse dynamics.

    τ = Y(q, v, a) π + B a + (F + μ |τⱼ|) sign v + Fᵥ v + τ₀

π are the links' inertial parameters, which may leave the URDF's as masses.py allows. τⱼ is the
torque that a joint carries. A joint's samples count only while it slides.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from compliant_control.identification import masses
from compliant_control.identification.regression import SIGNIFICANT, regress
from compliant_control.kernels import Array, Matrix

SLIDING = 0.01
"""rad/s below which friction has not settled to its sliding value."""
CORRELATION = 0.1
"""Seconds for which the model's error stays alike."""
OFFSET = 0.002
"""The standard deviation of τ₀, over the torque limit."""
LOAD_FRICTION = 0.05
"""That of μ."""
FLOOR = 2e-5
"""The least noise, over the torque limit."""


@dataclass(frozen=True)
class Motion:
    """The links' states and the torques that moved them, `period` seconds apart."""

    period: float
    q: Matrix
    v: Matrix
    a: Matrix
    slow_a: Matrix
    """Low-passed further. To fit the noise in a would make every inertia too small."""
    torque: Matrix


@dataclass(frozen=True)
class Friction:
    """In chain order."""

    coulomb: Array
    """F + μ |τⱼ| at the mean load, which is better known than either part."""
    viscous: Array
    viscous_spread: Array
    load_friction: float
    load: Matrix
    """τⱼ in each sample."""
    slow_load: Matrix
    """The same, with `slow_a`."""
    mean_load: Array
    payload: Array
    """Its mass, then its first moment in the tool frame."""
    payload_spread: float
    """The standard deviation of that mass."""
    residual: Matrix
    used: Any
    """Whether each sample of each joint counted."""

    @property
    def unloaded(self) -> Array:
        """F."""
        return np.maximum(self.coulomb - self.load_friction * self.mean_load, 0.0)


class FrictionFit:
    """For one motion. `scale` is about each joint's torque limit, and `rotor` B's uncertainty."""

    def __init__(self, model: Any, tool: Any, motion: Motion, scale: Array, rotor: Array) -> None:
        self._motion = motion
        self._scale = scale
        directions = masses.directions(model, tool, shapes=True)
        full, slow = (
            masses.torque_regressors(model, motion.q, motion.v, a)
            for a in (motion.a, motion.slow_a)
        )
        self._nominal = full @ masses.parameters(model)
        self._inertial = full @ directions
        self._used = np.abs(motion.v) > SLIDING
        self._slow_nominal = slow @ masses.parameters(model)
        load = np.abs(self._slow_nominal)
        self._mean_load = np.sum(load * self._used, axis=0) / np.maximum(self._used.sum(axis=0), 1)
        way = np.sign(motion.v)
        own = np.eye(len(scale))
        each = [own * x[:, None] for x in (way, motion.v, np.ones_like(way), motion.slow_a)]
        by_load = way * (load - self._mean_load)
        self._regressors = np.concatenate([slow @ directions, *each, by_load[:, :, None]], axis=2)
        units = np.ones(directions.shape[1])
        self._prior = np.concatenate([units, scale, scale, OFFSET * scale, rotor, [LOAD_FRICTION]])

    def solve(self, known: Matrix | float = 0.0) -> Friction:
        """`known` is a part of the torque that has another cause."""
        motion = self._motion
        signals = motion.torque - self._nominal - known
        alike = max(CORRELATION / motion.period, 1.0)
        fit = regress(
            self._regressors, signals, self._used, self._prior, alike, FLOOR * self._scale
        )
        first = self._inertial.shape[2]
        coulomb, viscous = fit.values[first:-1].reshape(4, -1)[:2]
        fast = self._inertial - self._regressors[:, :, :first]
        share = fit.values[-1]
        units = np.array([masses.PAYLOAD, *[masses.PAYLOAD_MOMENT] * 3])
        return Friction(
            coulomb=coulomb,
            viscous=viscous,
            viscous_spread=fit.spread[first:-1].reshape(4, -1)[1],
            load_friction=float(share) if share > SIGNIFICANT / 2 * fit.spread[-1] else 0.0,
            load=self._nominal + self._inertial @ fit.values[:first],
            slow_load=self._slow_nominal + self._regressors[:, :, :first] @ fit.values[:first],
            mean_load=self._mean_load,
            payload=units * fit.values[masses.PAYLOAD_PARTS],
            payload_spread=float(units[0] * fit.spread[0]),
            residual=fit.residual - fast @ fit.values[:first] * self._used,
            used=self._used,
        )
