"""The dissertation's arm with its examples, and with constraints that are none of them."""

from functools import cache

import numpy as np

from compliant_control.theory.examples import example_1, example_2, three_joint_arm
from compliant_control.theory.method import Method

ARM = three_joint_arm()
NAMES = ["example_1", "example_2", "sphere", "momentum"]
STATES = np.random.default_rng(0).uniform(-1, 1, (8, 2, 3))


@cache
def method_named(name):
    if name == "sphere":
        x = ARM.position("tool")
        return Method(
            ARM, ARM.surface(lambda q: np.linalg.norm(x(q) - [0.8, 0, 0.2]) - 1), STATES[0]
        )
    if name == "momentum":
        return Method(ARM, lambda q, p: [q[0] + 0.1 * np.sin(p[2]), p[0] - q[1] * q[2]], STATES[0])
    return {"example_1": example_1, "example_2": example_2}[name](ARM)


def path(t):
    """Equation 8.3."""
    return [0.02 * t, 0, 0.01 * t]
