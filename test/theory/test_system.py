"""The symbolic Hamiltonian against pinocchio, on a tree with every kind of one-axis joint."""

import numpy as np
import pinocchio as pin
import pytest
from support.constrained import ARM

from compliant_control.errors import CompliantControlError
from compliant_control.theory.brackets import vector_field
from compliant_control.theory.system import System


def tree(random):
    model, axis = pin.Model(), np.array([0.6, 0, 0.8])
    joints = [pin.JointModelRUBZ(), pin.JointModelPrismaticUnaligned(axis), pin.JointModelRY()]
    joints += [pin.JointModelRevoluteUnaligned(axis), pin.JointModelPX()]
    for parent, joint in zip([0, 1, 2, 1, 4], joints, strict=True):
        index = model.addJoint(parent, joint, pin.exp6(random.normal(size=6)), f"j{model.njoints}")
        body = pin.Inertia(2.0, random.normal(size=3), np.diag(random.uniform(0.2, 0.3, 3)))
        model.appendBodyToJoint(index, body, pin.exp6(random.normal(size=6)))
    if hasattr(model, "armature"):  # From pinocchio 3 on.
        model.armature = random.uniform(0, 1, 5)
    return model


def test_hamiltons_equations_are_pinocchios_dynamics():
    random = np.random.default_rng(0)
    model = tree(random)
    system, data = System(model), model.createData()
    field = vector_field(system.hamiltonian, 5)
    for q, v in random.uniform(-2, 2, (5, 2, 5)):
        pose = pin.integrate(model, pin.neutral(model), q)
        upper = np.triu(pin.crba(model, data, pose))
        mass = upper + np.triu(upper, 1).T
        coriolis = pin.computeCoriolisMatrix(model, data, pose, v)
        p_dot = coriolis.T @ v - pin.computeGeneralizedGravity(model, data, pose)
        assert system.mass(q) == pytest.approx(mass, abs=1e-11)
        assert field(q, mass @ v) == pytest.approx(np.r_[v, p_dot], abs=1e-10)


def test_a_joint_of_several_degrees_of_freedom_is_refused():
    model = pin.Model()
    model.addJoint(0, pin.JointModelSpherical(), pin.SE3.Identity(), "ball")
    with pytest.raises(CompliantControlError, match="ball has 3 degrees"):
        System(model)


def test_an_unknown_frame_gets_a_suggestion():
    with pytest.raises(CompliantControlError, match="Did you mean tool"):
        ARM.position("tol")
