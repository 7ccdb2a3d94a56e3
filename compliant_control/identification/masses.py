"""The ways in which an arm's inertia may differ from its URDF's, and how likely each is."""

from typing import Any

import numpy as np
import pinocchio as pin

from compliant_control.kernels import Array, Matrix

COMMON = 0.15
"""The standard deviation of a factor on all masses,"""
EACH = 0.04
"""of one on each link's,"""
SHAPE = 0.03
"""and of each first and second moment, over the link's mass and its radius of gyration."""
PAYLOAD = 2.0
"""kg, of a mass at the tool,"""
PAYLOAD_MOMENT = 0.2
"""and kg·m, of its first moment."""
PAYLOAD_PARTS = slice(0, 4)
"""Of the directions: the payload's mass, and its first moment in the tool frame."""


def parameters(model: Any) -> Array:
    """The ten inertial parameters of each link, in pinocchio's order."""
    return np.concatenate([inertia.toDynamicParameters() for inertia in list(model.inertias)[1:]])


def directions(model: Any, tool: Any, *, shapes: bool) -> Matrix:
    """Columns of changes to those parameters, each of one standard deviation.

    `tool` is the tool frame in that of the last joint.
    """
    nominal = parameters(model)
    links = np.kron(np.eye(model.nv), np.ones((10, 1))) * nominal[:, None]

    def point(place: Array) -> Array:
        inertia = pin.Inertia(1.0, tool.act(place), np.zeros((3, 3)))
        return np.pad(inertia.toDynamicParameters(), (len(nominal) - 10, 0))

    moments = [PAYLOAD_MOMENT * (point(axis) - point(-axis)) / 2 for axis in np.eye(3)]
    columns = [PAYLOAD * point(np.zeros(3)), *moments, COMMON * nominal, EACH * links]
    if shapes:
        each = nominal.reshape(-1, 10)
        second = each[:, [4, 6, 9]].mean(axis=1)
        sizes = np.column_stack([0 * second, *[np.sqrt(each[:, 0] * second)] * 3, *[second] * 6])
        columns.append(SHAPE * np.diag(sizes.ravel()))
    return np.column_stack(columns)


def torque_regressors(model: Any, q: Matrix, v: Matrix, a: Matrix) -> Matrix:
    """For each state, the matrix that takes the parameters to the joints' torques."""
    data = model.createData()
    states = zip(q, v, a, strict=True)
    return np.array([pin.computeJointTorqueRegressor(model, data, *s).copy() for s in states])


def mass_regressors(model: Any, q: Array) -> Matrix:
    """The same for the mass matrix at one pose, by row, column and parameter."""
    size = len(q)
    pushes = np.vstack([np.zeros(size), np.eye(size)])
    torques = torque_regressors(model, np.tile(q, (size + 1, 1)), 0 * pushes, pushes)
    return np.array(torques[1:] - torques[0])
