"""The tests that constraints Φ (3.15, 3.16) and complement functions Ψ (4.12, 4.13) must pass.

They take gradients at one state, as rows, and judge them at unit length, so scale plays no part.
"""

import numpy as np

from compliant_control.errors import CompliantControlError
from compliant_control.kernels import Matrix

TOLERANCE = 1e-9
"""A bracket or singular value of unit gradients that is smaller counts as zero."""


class NotAllowable(CompliantControlError):
    """The method does not apply to these functions at this state."""


def check_constraints(phi_z: Matrix) -> None:
    """Raise `NotAllowable` unless the gradients are independent, and C = [{Φ, Φ}] is regular."""
    if not len(phi_z):
        raise NotAllowable("Φ has no functions. Return at least two.")
    if len(phi_z) % 2:
        raise NotAllowable(
            f"Φ has an odd number of functions, {len(phi_z)}, so the antisymmetric C = [{{Φ, Φ}}] "
            "is singular. Pair each surface φ(q) with its rate: system.surface(φ)."
        )
    unit = _independent(phi_z, "Φ")
    if names := _dependent(_brackets(unit, unit), "Φ"):
        raise NotAllowable(
            f"C = [{{Φ, Φ}}] is singular: {names}, alone or combined, commutes with every "
            "constraint, so no multiplier can hold it. Functions of q alone always commute: pair "
            "each surface φ(q) with its rate, by system.surface(φ)."
        )


def check_complement(phi_z: Matrix, psi_z: Matrix) -> None:
    """With Φ allowable, these conditions make S = [{Ψ, Ψ}] nonsingular."""
    if len(psi_z) != (wanted := phi_z.shape[1] - len(phi_z)):
        raise NotAllowable(f"Ψ has {len(psi_z)} functions. Give 2(n − m) = {wanted}, or none.")
    coupling = np.abs(_brackets(_independent(phi_z, "Φ"), _independent(psi_z, "Ψ")))
    if coupling.max(initial=0) > TOLERANCE:
        i, j = np.unravel_index(coupling.argmax(), coupling.shape)
        raise NotAllowable(
            f"{{Φ[{i}], Ψ[{j}]}} is {_brackets(phi_z, psi_z)[i, j]:.3g}, not 0, so motion control "
            "would disturb the force. Leave the complement out, and one is constructed."
        )


def _brackets(f_z: Matrix, g_z: Matrix) -> Matrix:
    f_q, f_p = np.hsplit(f_z, 2)
    g_q, g_p = np.hsplit(g_z, 2)
    return f_q @ g_p.T - f_p @ g_q.T


def _independent(gradients: Matrix, symbol: str) -> Matrix:
    """The gradients at unit length, if the state is a regular point."""
    lengths = np.linalg.norm(gradients, axis=1, keepdims=True)
    for i, length in enumerate(lengths.flat):
        if not 0 < length < np.inf:
            raise NotAllowable(
                f"The gradient of {symbol}[{i}] is {'zero' if length == 0 else 'not finite'} at "
                "this state. Write the function so that it crosses zero with a slope."
            )
    if names := _dependent(gradients / lengths, symbol):
        raise NotAllowable(
            f"The gradients of {names} are linearly dependent at this state. Drop the function "
            "that repeats the others, or keep away from this singular state."
        )
    return gradients / lengths


def _dependent(matrix: Matrix, symbol: str) -> str:
    """The names of the rows that take part in a vanishing combination."""
    left, values, _ = np.linalg.svd(matrix)
    share = np.linalg.norm(left[:, np.sum(values > TOLERANCE) :], axis=1)
    return ", ".join(f"{symbol}[{i}]" for i in np.flatnonzero(share > 1e-6))
