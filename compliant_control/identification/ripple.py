"""Finds the gearboxes' ripple in what the inverse dynamics leaves of the torque.

A transmission error e = a sin(N θ + φ) and a torque t = b sin(N θ + ψ) leave, at ω = N v,

    p + ω² B e          with encoders at the links,          p = e′ τⱼ + t
    p − ω² M (e + C p)  with encoders at the motors.

Both are linear in e and t, and strokes at several speeds tell them apart. N is searched among the
whole numbers: first one for all joints, then another for any joint that clearly has its own.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from compliant_control.identification.elastic import Elastic
from compliant_control.identification.friction import FLOOR, Friction, Motion
from compliant_control.identification.regression import SIGNIFICANT, Regression, regress
from compliant_control.kernels import Array, Matrix
from compliant_control.model.arm import Arm

PERIODS = np.arange(50, 701)
"""The values of N that are tried: twice the gear ratio, for a harmonic drive."""
OWN_PERIODS = 30.0
"""The χ² by which a joint's own N must beat the common one,"""
ODD = 3.0
"""and by which an odd N must beat an even one."""
ERROR = 1e-4
"""rad: the standard deviation of a, before anything is measured."""
TORQUE = 0.005
"""That of b, over the torque limit."""
BESIDE_TORQUE = 1.5
"""Standard deviations from which an e is kept, in a joint whose t has shown its N."""
MODEL_ERROR = 0.3
"""The share of a joint's ripple that counts as noise, as the model's errors do not average out."""
CORRELATION = 0.05
"""Seconds for which what is left stays alike."""


@dataclass(frozen=True)
class Ripple:
    """In chain order. A complex amplitude c stands for |c| sin(N θ + arg c). Zero if not found."""

    periods: Array
    error: Any
    torque: Any
    explained: Matrix
    """Its part of each sample's torque."""


class RippleFit:
    """`angles` are the motors'."""

    def __init__(
        self, motion: Motion, angles: Matrix, elastic: Elastic, friction: Friction, arm: Arm
    ) -> None:
        self._angles = angles
        self._speeds = motion.v
        self._elastic = elastic
        self._load = friction.slow_load
        self._used = friction.used & friction.used.all(axis=1, keepdims=True)
        self._signals = friction.residual * self._used
        self._scale = arm.rated_torque
        self._revolute = arm.revolute
        self._alike = max(CORRELATION / motion.period, 1.0)
        self._floor = np.hypot(FLOOR * self._scale, MODEL_ERROR * self._signals.std(axis=0))
        self._joints = range(arm.size)
        # A motor dwells where the ripple opposes it, which the friction's fit took for friction.
        steady = (np.sign(motion.v), motion.v, np.ones_like(motion.v))
        self._steady = np.concatenate([np.eye(arm.size) * x[:, None] for x in steady], axis=2)

    def solve(self) -> Ripple:
        """What stands clear of the noise."""
        waves = [np.exp(-1j * np.outer(PERIODS, angle)).astype("F") for angle in self._angles.T]
        noise = self._signals.std(axis=0) + 1e-9
        scores = np.array([self._scores(j, waves[j], self._signals, noise) for j in self._joints])
        periods = np.full(len(waves), PERIODS[scores.sum(axis=0).argmax()])
        wanted = np.column_stack([self._revolute] * 2)
        for _ in range(4):
            fit, parts = self._regress(periods, wanted)
            alone = [fit.residual + part for part in parts]
            scores = np.array(
                [self._scores(j, waves[j], alone[j], fit.noise) for j in self._joints]
            )
            periods = _choose(scores, periods)
        periods = self._settle(periods, wanted)
        for kind in (1, 0):
            fit = self._regress(periods, wanted)[0]
            ratios = (fit.values / fit.spread)[: 4 * len(periods)].reshape(-1, 2, 2)
            least = np.where(wanted[:, 1] & (kind == 0), BESIDE_TORQUE, SIGNIFICANT)
            wanted[:, kind] = np.linalg.norm(ratios[:, kind], axis=1) > least
        fit, parts = self._regress(periods, wanted)
        error, torque = (fit.values[: 4 * len(periods)].view(complex).reshape(-1, 2) * wanted).T
        return Ripple(periods * wanted.any(axis=1), error, torque, parts.sum(axis=0))

    def _settle(self, periods: Any, wanted: Any) -> Any:
        """Each N anew among its neighbours, by the whole fit, in which e and t act together."""
        samples = self._used.sum(axis=0) / self._alike
        for n in np.unique(periods):
            trials = [np.where(periods == n, n + step, periods) for step in range(-2, 3)]
            misfits = [2 * samples @ np.log(self._regress(t, wanted)[0].noise) for t in trials]
            periods = trials[np.argmin(misfits + ODD * (np.arange(n - 2, n + 3) % 2))]
        return periods

    def _shapes(self, j: int) -> tuple[Matrix, Matrix, Matrix]:
        """What a joint's p leaves, what each N² adds to that, and what each N² of its e leaves."""
        own = np.eye(len(self._scale))[j]
        squared = self._speeds[:, j, None] ** 2
        joints = self._elastic.joints
        if self._elastic.side == "link":
            return own + 0 * squared, 0 * own * squared, squared * own * joints.rotor[j]
        inertial = -squared * self._elastic.mass[j]
        return own + 0 * squared, inertial * joints.compliance[j], inertial

    def _regress(self, periods: Any, wanted: Any) -> tuple[Regression, Matrix]:
        """The fit, and each joint's part of it."""
        columns = []
        for j, n in enumerate(periods):
            direct, bending, inertial = self._shapes(j)
            of_torque = direct + n**2 * bending
            of_error = 1j * n * self._load[:, j, None] * of_torque + n**2 * inertial
            wave = np.exp(1j * n * self._angles[:, j, None])
            for shape in (of_error * wanted[j, 0], of_torque * wanted[j, 1]):
                columns += [(shape * wave).imag, (shape * wave).real]
        regressors = np.concatenate([np.stack(columns, axis=2), self._steady], axis=2)
        prior = np.repeat(np.column_stack([ERROR + 0 * self._scale, TORQUE * self._scale]), 2)
        prior = np.concatenate([prior, np.tile(self._scale, 3)])
        fit = regress(regressors, self._signals, self._used, prior, self._alike, self._floor)
        parts = (regressors * fit.values)[:, :, : len(columns)]
        parts = parts.reshape(*self._signals.shape, -1, 4).sum(axis=3)
        return fit, parts.transpose(2, 0, 1) * self._used

    def _scores(self, j: int, waves: Any, signals: Matrix, noise: Array) -> Array:
        """For each N, the χ² that a joint's e, or else its t, would take from the signals."""
        shapes = np.array(self._shapes(j)) * self._used / noise
        shapes = np.concatenate([shapes, shapes[:2] * self._load[:, j, None]])
        matches = waves @ np.einsum("kti,ti->tk", shapes, signals / noise).astype("F")
        gram = np.einsum("kti,lti->kl", shapes, shapes)
        n = PERIODS.astype(complex)
        of_torque = np.column_stack([n**0, n**2, 0 * n, 0 * n, 0 * n])
        of_error = np.column_stack([0 * n, 0 * n, n**2, 1j * n, 1j * n**3])
        scores = []
        for mix in (of_error, of_torque):
            power = np.einsum("nk,kl,nl->n", mix.conj(), gram, mix).real + 1e-30
            scores.append(2 * np.abs(np.sum(mix.conj() * matches, axis=1)) ** 2 / power)
        return np.array(np.max(scores, axis=0) / self._alike)


def _choose(scores: Matrix, periods: Any) -> Any:
    """Each joint's N, given the last choice."""
    odd = ODD * (PERIODS % 2)
    sharing = periods == np.bincount(periods).argmax()
    common = int(np.argmax(scores[sharing].sum(axis=0) - odd))
    own = np.argmax(scores - odd, axis=1)
    clearly = scores.max(axis=1) - scores[:, common] > OWN_PERIODS + 0.02 * scores[:, common]
    return PERIODS[np.where(clearly, own, common)]
