"""The two examples of chapter 6, on the arm of table 1. Indices count from 0 here."""

import numpy as np
import pinocchio as pin

from compliant_control.share import share_directory
from compliant_control.theory.method import Method
from compliant_control.theory.symbolic import Values
from compliant_control.theory.system import System

AT_REST = np.zeros(3), np.zeros(3)


def three_joint_arm(gravity: float = 9.81) -> System:
    """The arm of table 1, under a gravity in m/s²."""
    model = pin.buildModelFromUrdf(str(share_directory() / "urdf" / "three_joint_arm.urdf"))
    model.gravity.linear = np.array([0.0, 0.0, -gravity])
    return System(model)


def example_1(arm: System) -> Method:
    """The second joint's coordinate and momentum are zero (6.6, 6.7)."""
    return Method(arm, lambda q, p: [q[1], p[1]], AT_REST, lambda q, p: [q[0], q[2], p[0], p[2]])


def example_2(arm: System) -> Method:
    """The second joint stands still (6.20), with the gradients of Ψ that 6.21 to 6.24 choose."""

    def constraints(q: Values, p: Values) -> Values:
        r = arm.mass(q)
        return [q[1], r[2, 2] * p[1] - r[1, 2] * p[2]]

    gradients = Method(arm, constraints, AT_REST).gradients

    def complement_gradients(q: Values, p: Values) -> Values:
        _, _, b1, _, b2, b3 = gradients(q, p)[1]
        return [
            [1, 0, 0, 0, 0, 0],
            [0, -b3, b2, 0, 0, 0],
            [0, 0, 0, 1, 0, 0],
            [0, b1, 0, 0, 0, b2],
        ]

    return Method(arm, constraints, AT_REST, complement_gradients=complement_gradients)
