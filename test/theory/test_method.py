"""Lemma 1 and theorems 1 and 2 at random states, and the closed forms of chapter 6."""

import numpy as np
import pytest
from support.constrained import ARM, NAMES, STATES, method_named

from compliant_control.theory.brackets import bracket, vector_field
from compliant_control.theory.method import Method

WANTED = np.array([3.0, -0.4])
FREE = vector_field(ARM.hamiltonian, 3)


def desired_hamiltonian(q, p):
    return p @ p / 2 + np.cos(q[0]) * q[2] + q[1] * p[2]


DESIRED = vector_field(desired_hamiltonian, 3)


@pytest.fixture(params=NAMES)
def method(request):
    return method_named(request.param)


def test_lemma_1_the_natural_multipliers_keep_the_arm_on_the_constraints(method):
    c = bracket(method.constraints, method.constraints, 3)
    h_phi = bracket(ARM.hamiltonian, method.constraints, 3)
    for q, p in STATES:
        natural = method.natural_multipliers(q, p)
        rate = method.rate(q, p, natural, np.zeros(2), np.zeros(4))
        assert method.gradients(q, p) @ rate == pytest.approx(0, abs=1e-10)
        assert c(q, p) @ natural == pytest.approx(h_phi(q, p), abs=1e-10)


def multipliers_under(method, q, p, force, motion):
    """Solve Φ̇ = 0, which is affine in λ."""
    drift = [
        method.gradients(q, p) @ method.rate(q, p, lam, force, motion)
        for lam in ([0, 0], [1, 0], [0, 1])
    ]
    return np.linalg.solve((np.array(drift[1:]) - drift[0]).T, -drift[0])


def test_theorem_1_force_control_gives_the_desired_multipliers(method):
    for q, p in STATES:
        force = method.force_control(q, p, WANTED)
        assert multipliers_under(method, q, p, force, np.zeros(4)) == pytest.approx(WANTED, 1e-9)


def test_theorem_2_motion_control_steers_and_leaves_the_force_alone(method):
    for q, p in STATES:
        force, motion = (
            method.force_control(q, p, WANTED),
            method.motion_control(q, p, DESIRED(q, p)),
        )
        assert multipliers_under(method, q, p, force, motion) == pytest.approx(WANTED, 1e-9)
        miss = method.rate(q, p, WANTED, force, motion) - DESIRED(q, p)
        assert method.complement_gradients(q, p) @ miss == pytest.approx(0, abs=1e-9)


def test_example_1_has_the_closed_forms_6_12_and_6_13():
    method = method_named("example_1")
    for q, p in STATES:
        (q_dot, p_dot), (dq, dp) = np.split(FREE(q, p), 2), np.split(FREE(q, p) - DESIRED(q, p), 2)
        expected = [p_dot[1], -q_dot[1]] - WANTED
        assert method.force_control(q, p, WANTED) == pytest.approx(expected, abs=1e-11)
        expected = [dp[0], dp[2], -dq[0], -dq[2]]
        assert method.motion_control(q, p, DESIRED(q, p)) == pytest.approx(expected, abs=1e-11)


def test_example_2_has_the_closed_forms_6_22_6_27_and_6_28():
    method, a5, a8 = method_named("example_2"), 7 * 0.7 * 0.25, 0.84 + 7 * 0.25**2
    for q, p in STATES:
        b1, b2, b3 = a5 * np.cos(q[2]) * p[2], a8, a5 * np.sin(q[2]) - a8
        phi_z = np.array([[0, 1, 0, 0, 0, 0], [0, 0, b1, 0, b2, b3]])
        assert method.gradients(q, p) == pytest.approx(phi_z, abs=1e-12)
        h_phi = -phi_z @ FREE(q, p)
        expected = np.array([-h_phi[1], h_phi[0]]) / b2 - WANTED
        assert method.force_control(q, p, WANTED) == pytest.approx(expected, abs=1e-11)
        d = DESIRED(q, p) - FREE(q, p)
        expected = [-d[3], -(b1 * d[1] + b2 * d[5]) / b2**2, d[0], (b2 * d[2] - b3 * d[1]) / b2**2]
        assert method.motion_control(q, p, DESIRED(q, p)) == pytest.approx(expected, abs=1e-11)


def test_a_constructed_complement_gives_the_torque_of_the_dissertations():
    given = method_named("example_2")
    constructed = Method(ARM, given.constraints, STATES[0])
    for q, p in STATES:
        first, second = (
            m.torque(q, p, m.force_control(q, p, WANTED), m.motion_control(q, p, DESIRED(q, p)))
            for m in (given, constructed)
        )
        assert first == pytest.approx(second, abs=1e-10)


def test_an_arm_that_is_held_fast_has_force_control_alone():
    rest = np.zeros((2, 3))
    method = Method(ARM, ARM.surface(lambda q: q), rest)
    force, motion = method.force_control(*rest, np.zeros(6)), method.motion_control(*rest, rest)
    assert motion.size == 0
    assert method.torque(*rest, force, motion) == pytest.approx([0, 82.404, 0], abs=1e-11)
