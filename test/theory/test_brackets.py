"""The algebra of the Poisson bracket, on functions that include the arm's Hamiltonian."""

import math

import numpy as np
import pytest
from support.constrained import ARM, STATES

from compliant_control.errors import CompliantControlError
from compliant_control.theory.brackets import bracket

H = ARM.hamiltonian


def f(q, p):
    return np.sin(q[0] * p[1]) + q @ p


def g(q, p):
    return np.exp(q[1]) * p[2] ** 2 + np.linalg.norm(q) * ARM.velocity(q, p)[0]


def b(first, second):
    return bracket(first, second, 3)


def values(function):
    return np.array([function(q, p) for q, p in STATES])


def test_coordinates_and_momenta_are_canonical():
    assert np.array_equal(b(lambda q, p: q, lambda q, p: p)(*STATES[0]), np.eye(3))
    assert not b(lambda q, p: q, lambda q, p: q)(*STATES[0]).any()


def test_angular_momenta_turn_into_each_other():
    x, y, z = (lambda q, p, i=i: q[i - 2] * p[i - 1] - q[i - 1] * p[i - 2] for i in range(3))
    assert values(b(x, y)) == pytest.approx(values(z), abs=1e-14)


def test_antisymmetry():
    assert np.abs(values(b(g, H))).min() > 1e-3
    assert values(b(g, H)) == pytest.approx(-values(b(H, g)), abs=1e-12)


def test_the_leibniz_rule_as_6_15_has_it():
    hf = b(H, f)
    expected = values(g) * values(b(hf, f)) + values(hf) * values(b(g, f))
    assert values(b(lambda q, p: hf(q, p) * g(q, p), f)) == pytest.approx(expected, rel=1e-11)


def test_the_jacobi_identity():
    terms = np.array([values(b(x, b(y, z))) for x, y, z in [(f, g, H), (g, H, f), (H, f, g)]])
    assert np.abs(terms).min() > 1e-3
    assert terms.sum(axis=0) == pytest.approx(0, abs=1e-11)


@pytest.mark.parametrize(
    "function",
    [
        lambda q, p: math.sin(q[0]),
        lambda q, p: q[0] if q[0] > 0 else p[0],
        lambda q, p: q[3],
        lambda q, p: None,
        lambda q: q[0],
    ],
)
def test_a_function_that_symbols_cannot_pass_is_explained(function):
    with pytest.raises(CompliantControlError, match="called on symbols"):
        b(function, H)


def test_a_state_of_the_wrong_size_is_refused():
    with pytest.raises(CompliantControlError, match=r"sizes \[3, 3\], not \[1, 3\]"):
        H([0.0], np.zeros(3))
