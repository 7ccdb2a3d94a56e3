"""The shipped three-joint URDF against the dissertation's table 1, in closed form."""

import numpy as np
import pytest

from compliant_control.model.arm import Arm
from compliant_control.scenario import load_scenario

G = 9.81
M2, M3 = 10.0, 7.0
L1, L2, L3 = 0.8, 0.7, 0.5
S2, S3 = L2 / 2, L3 / 2
I1, ALONG_2, ACROSS_2, ALONG_3, ACROSS_3 = 3.2, 0.41, 1.63, 0.21, 0.84
POSES = np.random.default_rng(0).uniform(-np.pi, np.pi, (25, 3))


@pytest.fixture(scope="module")
def arm():
    return Arm(load_scenario("default"))


def mass_matrix(q):
    """At q = 0 link 2 is horizontal, and link 3 points up from its end."""
    s2, c2, s23, c23 = np.sin(q[1]), np.cos(q[1]), np.sin(q[1] + q[2]), np.cos(q[1] + q[2])
    turning = I1 + ALONG_2 * s2**2 + (ACROSS_2 + M2 * S2**2) * c2**2
    turning += ALONG_3 * c23**2 + ACROSS_3 * s23**2 + M3 * (L2 * c2 - S3 * s23) ** 2
    forearm, coupling = ACROSS_3 + M3 * S3**2, -M3 * L2 * S3 * np.sin(q[2])
    shoulder = ACROSS_2 + M2 * S2**2 + M3 * L2**2 + forearm + 2 * coupling
    return np.array(
        [[turning, 0, 0], [0, shoulder, forearm + coupling], [0, forearm + coupling, forearm]]
    )


def gravity_torque(q):
    """The gradient of V = g (m₂s₂ + m₃l₂) sin q₂ + g m₃s₃ cos(q₂ + q₃)."""
    forearm = -G * M3 * S3 * np.sin(q[1] + q[2])
    return np.array([0, G * (M2 * S2 + M3 * L2) * np.cos(q[1]) + forearm, forearm])


def test_the_check_values_at_zero(arm):
    expected = np.array([[9.695, 0, 0], [0, 7.5625, 1.2775], [0, 1.2775, 1.2775]])
    assert arm.mass_matrix(np.zeros(3)) == pytest.approx(expected, abs=1e-12)
    assert arm.gravity_torque(np.zeros(3)) == pytest.approx([0, 82.404, 0], abs=1e-12)


def test_the_mass_matrix_has_its_closed_form(arm):
    for q in POSES:
        assert arm.mass_matrix(q) == pytest.approx(mass_matrix(q), abs=1e-12)


def test_gravity_has_its_closed_form(arm):
    for q in POSES:
        assert arm.gravity_torque(q) == pytest.approx(gravity_torque(q), abs=1e-12)


def test_the_tool_is_at_the_end_of_the_third_link(arm):
    for q in POSES:
        out = L2 * np.cos(q[1]) - L3 * np.sin(q[1] + q[2])
        up = L1 + L2 * np.sin(q[1]) + L3 * np.cos(q[1] + q[2])
        expected = [out * np.cos(q[0]), out * np.sin(q[0]), up]
        assert arm.tool_pose(q).translation == pytest.approx(expected, abs=1e-12)
