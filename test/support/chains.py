"""Seeded random serial chains, and pinocchio's inertias of them."""

import numpy as np
import pinocchio as pin


def random_chain(size, rng, prismatic=0.3):
    """A model with skew axes, placements and inertias. `prismatic` is the share that slides."""
    model = pin.Model()
    for parent in range(size):
        axis = rng.normal(size=3)
        slides = rng.random() < prismatic
        kind = pin.JointModelPrismaticUnaligned if slides else pin.JointModelRevoluteUnaligned
        placement = pin.SE3(pin.exp3(rng.normal(size=3)), rng.uniform(-0.3, 0.3, 3))
        joint = model.addJoint(parent, kind(axis / np.linalg.norm(axis)), placement, f"j{parent}")
        box = pin.Inertia.FromBox(rng.uniform(0.5, 5), *rng.uniform(0.1, 0.5, 3))
        centre = pin.SE3(pin.exp3(rng.normal(size=3)), rng.uniform(-0.2, 0.2, 3))
        model.appendBodyToJoint(joint, box, centre)
    return model


def mass_matrix(model, data, q):
    upper = np.triu(pin.crba(model, data, q))
    return upper + np.triu(upper, 1).T


def tip_mobility(model, data, q):
    """J M⁻¹ Jᵀ in the last link's frame."""
    jacobian = pin.computeJointJacobian(model, data, q, model.nv).reshape(6, -1)
    return jacobian @ np.linalg.solve(mass_matrix(model, data, q), jacobian.T)
