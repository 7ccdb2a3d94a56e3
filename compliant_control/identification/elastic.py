"""Fits an arm with elastic joints to its frequency response under torque commands.

    (R (1 + C L) + L) q = e^(−sT) / (1 + t s) τ          θ = (1 + C L) q
    L = M s² + ∂g/∂q          R = B s² + Fᵥ s          C = 1 / (K (1 + d s))

The encoders read θ or q, or the arm is rigid. Each of the three is fitted by its error in the
positions, weighted by the error's own spectrum, and the best one is kept.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pinocchio as pin
from scipy.linalg import eigh
from scipy.ndimage import uniform_filter1d
from scipy.optimize import least_squares

from compliant_control.identification import masses
from compliant_control.identification.spectra import Spectra
from compliant_control.kernels import Array, Matrix
from compliant_control.model.arm import Arm

RIGID = "rigid"
SIDES = ("motor", "link")
ELASTIC_GAIN = 0.8
"""The most that an elastic model may leave of the rigid one's error, to be believed,"""
PROMISING = 0.95
"""and to be searched further."""
KNOWN = 0.1
"""The most that the compliance of its best known joint may be in doubt by, as a share."""
FIRST_MODE = 2 * np.pi * 14
"""rad/s, from which the search sets out."""
RESTARTS = (0.8, 1.6)
"""Factors on the compliance for further searches, as one may pair the wrong resonances."""
ALIKE = 4.0
"""Lines of the spectra that share their error, as windows overlap and leak."""
STEP = 1e-5
"""Of a finite difference."""


class Joints(NamedTuple):
    """The parameters of the model."""

    rotor: Array
    compliance: Array
    damping_time: Array
    viscous: Array
    inertial: Array
    """Along `masses.directions`."""
    delay: float
    lag: float


@dataclass(frozen=True)
class Elastic:
    """The model that fits best. `side` is motor, link or rigid."""

    side: str
    joints: Joints
    spread: Joints
    """The standard deviation of each parameter."""
    mass: Matrix
    """The links', at the middle pose."""
    period: float
    unexplained: float
    """The share of the motion that the model misses, as a typical ratio of RMS."""

    @property
    def delay(self) -> float:
        """Seconds from a measurement to its torque, with the motor's lag."""
        return self.joints.delay + self.joints.lag

    @property
    def first_mode(self) -> float | None:
        """In Hz, with the motors held."""
        if self.side == RIGID:
            return None
        root = np.sqrt(self.joints.compliance)
        slowest = eigh(root[:, None] * self.mass * root, eigvals_only=True)[-1]
        return float(1 / (2 * np.pi * np.sqrt(slowest)))

    def response(self, hertz: Array) -> Any:
        """From the commands to the encoders, a matrix for each frequency."""
        s = 2j * np.pi * hertz[:, None]
        links = self.mass * s[:, :, None] ** 2
        rotors, give, drive = _impedances(self.joints, s, self.period)
        ahead = np.eye(len(self.mass)) + give[:, :, None] * links
        q = np.linalg.inv(rotors[:, :, None] * ahead + links) * drive[:, :, None]
        return q if self.side == "link" else ahead @ q


def fit_elastic(spectra: Spectra, arm: Arm, period: float) -> Elastic:
    """The best of the three models."""
    search = _Search(spectra, arm, period)
    rigid, *elastic = (search.fit(side) for side in (RIGID, *SIDES))
    best = min(elastic, key=_unexplained)
    if best.unexplained < PROMISING * rigid.unexplained:
        best = min(best, *(search.fit(best.side, softer) for softer in RESTARTS), key=_unexplained)
    known = (best.spread.compliance < KNOWN * best.joints.compliance).any()
    return best if known and best.unexplained < ELASTIC_GAIN * rigid.unexplained else rigid


def _unexplained(fit: Elastic) -> float:
    return fit.unexplained


def _impedances(joints: Joints, s: Any, period: float) -> tuple[Any, Any, Any]:
    """R, C, and the way from a command, which is held for a period, to the motor's torque."""
    held = (1 - np.exp(-s * period)) / (s * period)
    return (
        (joints.rotor * s + joints.viscous) * s,
        joints.compliance / (1 + joints.damping_time * s),
        held * np.exp(-s * joints.delay) / (1 + joints.lag * s),
    )


class _Search:
    """Its variables are of order one, and zero where the prior is highest."""

    def __init__(self, spectra: Spectra, arm: Arm, period: float) -> None:
        self._spectra = spectra
        self._period = period
        self._s = spectra.s[:, None]
        model = arm.model
        regressors = np.array([masses.mass_regressors(model, q) for q in spectra.poses])
        self._mass = regressors @ masses.parameters(model)
        self._changes = regressors @ masses.directions(model, arm.tool_in_joint, shapes=False)
        data = model.createData()
        self._weight = np.array(
            [pin.computeGeneralizedGravityDerivatives(model, data, q).copy() for q in spectra.poses]
        )
        answers = np.abs(np.diagonal(spectra.response(), axis1=1, axis2=2) * self._s**2)
        self._inertia = 1 / np.median(answers[: max(len(answers) // 8, 2)], axis=0)
        self._lightest = np.minimum(1 / np.median(answers, axis=0), self._inertia)
        self._softness = 1 / (FIRST_MODE**2 * self._inertia.max() * _strength(arm))
        self._size = arm.size
        self._last: dict[str, Array] = {}
        self._count = 4 * arm.size + self._changes.shape[-1] + 4
        self._lower = np.full(self._count, -8.0)
        self._lower[: arm.size] = self._lower[-2:] = 0.0
        self._upper = np.full(self._count, 8.0)

    def _first_guess(self) -> Array:
        """With the delay at which the lightest joint's answer is most like an inertia's."""
        spectra = self._spectra
        joint = self._inertia.argmin()
        answer = spectra.response()[:, joint, joint] * spectra.s**2
        delays = np.arange(0, 0.1, 0.0005)
        fits = (np.exp(np.outer(delays, spectra.s)) @ (answer / np.abs(answer))).real
        x = np.zeros(self._count)
        x[: self._size] = 0.05 * self._lightest / self._inertia
        x[-2:] = max(delays[fits.argmax()] - self._period / 2 - 0.001, 1e-4) / 0.02, 0.2
        return x

    def fit(self, side: str, softer: float | None = None) -> Elastic:
        """The model with encoders on that side.

        With `softer`, it sets out from the last such fit, with its springs all alike again.
        """
        measured = self._spectra.q
        level = _level(measured)
        x = self._first_guess() if softer is None else self._last[side].copy()
        if softer is not None:
            x[self._size : -4] = 0.0
            x[-4] = np.clip(x[-4] + np.log(softer) / 2, -4, 4)
        weights = 1 / level
        for most in (12, 6, 6):
            found = least_squares(
                self._errors,
                x,
                self._slopes,
                (self._lower, self._upper),
                x_scale="jac",
                ftol=2e-3,
                max_nfev=most,
                args=(side, weights),
            )
            x = found.x
            left = _level(self._predict(self._joints(x, side), side) - measured)
            weights = 1 / np.hypot(left, 0.01 * level)
        self._last.setdefault(side, x)
        slopes = self._slopes(x, side, weights)
        joints = self._joints(x, side)
        return Elastic(
            side=side,
            joints=joints,
            spread=self._spread(x, slopes, side),
            mass=(self._mass + self._changes @ joints.inertial).mean(axis=0),
            period=self._period,
            unexplained=float(np.exp(np.log(left / level).mean())),
        )

    def _joints(self, x: Array, side: str) -> Joints:
        rotor, compliance, damping, viscous = x[: 4 * self._size].reshape(4, -1)
        softer, slower, delay, lag = x[-4:]
        return Joints(
            rotor=10 * self._inertia * rotor,
            compliance=(side != RIGID) * self._softness * np.exp(2 * softer + 0.7 * compliance),
            damping_time=0.002 * np.exp(slower + 0.3 * damping),
            viscous=5 * self._inertia * viscous,
            inertial=x[4 * self._size : -4],
            delay=0.02 * delay - self._period / 2,
            lag=0.005 * lag,
        )

    def _spread(self, x: Array, slopes: Matrix, side: str) -> Joints:
        root = np.linalg.cholesky(np.linalg.inv(slopes.T @ slopes))
        here = self._joints(x, side)
        moved = zip(*(self._joints(x + STEP * column, side) for column in root.T), strict=True)
        changes = (np.array(part) - value for part, value in zip(moved, here, strict=True))
        return Joints(*(np.linalg.norm(change, axis=0) / STEP for change in changes))

    def _solve(self, joints: Joints) -> tuple[Any, Any]:
        """q, and the inverse of the matrix before it."""
        mass = self._mass + self._changes @ joints.inertial
        links = mass[:, None] * self._s[:, :, None] ** 2 + self._weight[:, None]
        rotors, give, drive = _impedances(joints, self._s, self._period)
        matrix = (1 + rotors * give)[:, :, None] * links + rotors[:, :, None] * np.eye(self._size)
        inverse = np.linalg.inv(matrix)
        return _times(inverse, drive * self._spectra.command), inverse

    def _carried(self, joints: Joints, q: Any) -> Any:
        """L q."""
        mass = self._mass + self._changes @ joints.inertial
        return q @ mass * self._s**2 + q @ self._weight

    def _predict(self, joints: Joints, side: str, near: tuple[Any, Any] | None = None) -> Any:
        """What the encoders read. Given the solution of a model `near` this, to first order."""
        q, inverse = near or self._solve(joints)
        rotors, give, drive = _impedances(joints, self._s, self._period)
        if near:
            needed = rotors * q + (1 + rotors * give) * self._carried(joints, q)
            q = q + _times(inverse, drive * self._spectra.command - needed)
        return q + give * self._carried(joints, q) if side == "motor" else q

    def _errors(self, x: Array, side: str, weights: Matrix, near: Any = None) -> Array:
        missed = (self._predict(self._joints(x, side), side, near) - self._spectra.q) * weights
        return np.concatenate([np.sqrt(2 / ALIKE) * missed.ravel().view(float), x])

    def _slopes(self, x: Array, side: str, weights: Matrix) -> Matrix:
        near = self._solve(self._joints(x, side))
        moved = [self._errors(y, side, weights, near) for y in x + STEP * np.eye(len(x))]
        return np.array((moved - self._errors(x, side, weights, near)).T / STEP)


def _strength(arm: Arm) -> Array:
    """A weaker joint is softer."""
    return np.array((arm.rated_torque / arm.rated_torque.max()) ** 0.5)


def _times(matrices: Any, vectors: Any) -> Any:
    return (matrices @ vectors[..., None])[..., 0]


def _level(spectra: Any) -> Matrix:
    """The RMS over the windows and a few lines, by frequency and joint."""
    power = np.mean(np.abs(spectra) ** 2, axis=0)
    return np.array(np.exp(uniform_filter1d(np.log(power + 1e-40), 3, axis=0) / 2))
