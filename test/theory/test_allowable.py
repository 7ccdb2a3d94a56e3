import numpy as np
import pytest
from support.constrained import ARM

from compliant_control.theory.allowable import NotAllowable
from compliant_control.theory.method import Method

REST = np.zeros((2, 3))


@pytest.mark.parametrize(
    ("constraints", "reason"),
    [
        (lambda q, p: [q[1]], "odd number"),
        (lambda q, p: [q[0], q[1]], r"singular: Φ\[0\], Φ\[1\].*commutes"),
        (lambda q, p: [q[0], p[0], q[1], p[2]], r"singular: Φ\[2\], Φ\[3\]"),
        (lambda q, p: [q[0], p[0], 2 * q[0], p[1]], r"Φ\[0\], Φ\[2\] are linearly dependent"),
        (lambda q, p: [q[1] ** 2, p[1]], r"Φ\[0\] is zero"),
        (lambda q, p: [q[1], np.sqrt(p[1])], r"Φ\[1\] is not finite"),
        (lambda q, p: [], "no functions"),
    ],
)
def test_a_constraint_that_fails_says_why(constraints, reason):
    with pytest.raises(NotAllowable, match=reason):
        Method(ARM, constraints, REST)


@pytest.mark.parametrize(
    ("complement", "reason"),
    [
        (lambda q, p: [q[0], p[0]], r"Give 2\(n − m\) = 4"),
        (lambda q, p: [q[0], q[2], p[0], p[2] + 3 * p[1]], r"\{Φ\[0\], Ψ\[3\]\} is 3, not 0"),
        (lambda q, p: [q[0], q[2], p[0], p[0]], r"Ψ\[2\], Ψ\[3\] are linearly dependent"),
    ],
)
def test_a_complement_that_fails_says_why(complement, reason):
    with pytest.raises(NotAllowable, match=reason):
        Method(ARM, lambda q, p: [q[1], p[1]], REST, complement)


def test_the_scale_of_a_constraint_plays_no_part():
    method = Method(ARM, lambda q, p: [1e-12 * q[1], 1e6 * p[1]], REST)
    assert method.natural_multipliers(*REST) == pytest.approx([-82.404e12, 0])


def test_a_singular_state_is_refused_later_too():
    method = Method(ARM, lambda q, p: [q[1], (1 - q[0]) * p[1]], REST)
    with pytest.raises(NotAllowable, match=r"Φ\[1\] is zero"):
        method.force_control([1, 0, 0], REST[1], [0, 0])
