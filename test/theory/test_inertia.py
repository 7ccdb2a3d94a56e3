"""The inertia algorithms against pinocchio and a closed form."""

import numpy as np
import pinocchio as pin
import pytest
from support.arms import ARMS, arm_scenario
from support.chains import mass_matrix, random_chain, tip_mobility

from compliant_control.errors import CompliantControlError
from compliant_control.model.arm import Arm
from compliant_control.theory.inertia import (
    METHODS,
    inverse_operational_inertia,
    operational_inertia,
)
from compliant_control.theory.inertia_links import links_of


def assert_close(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-10)


def assert_matches_pinocchio(model, rng):
    links, data = links_of(model), model.createData()
    for q in rng.uniform(-2, 2, (5, model.nq)):
        for method in METHODS:
            assert_close(method(links, q), mass_matrix(model, data, q))
        assert_close(inverse_operational_inertia(links, q), tip_mobility(model, data, q))


@pytest.mark.parametrize("name", ARMS)
def test_real_arms_match_pinocchio(name):
    arm = Arm(arm_scenario(name))
    arm.model.armature = arm.rotor_inertia
    assert_matches_pinocchio(arm.model, np.random.default_rng(0))


@pytest.mark.parametrize("prismatic", [0, 0.3, 1])
@pytest.mark.parametrize("size", [1, 2, 6, 7, 20])
def test_random_chains_match_pinocchio(size, prismatic):
    rng = np.random.default_rng(size)
    model = random_chain(size, rng, prismatic)
    assert_matches_pinocchio(model, rng)
    model.armature = rng.uniform(0, 1, size)
    assert_matches_pinocchio(model, rng)


@pytest.mark.parametrize("method", METHODS)
def test_a_mass_on_a_turning_slide_has_its_closed_form(method):
    model, here = pin.Model(), pin.SE3.Identity()
    model.addJoint(0, pin.JointModelRZ(), here, "turn")
    model.addJoint(1, pin.JointModelPX(), here, "slide")
    model.appendBodyToJoint(2, pin.Inertia(3.0, np.zeros(3), np.zeros((3, 3))), here)
    assert_close(method(links_of(model), np.array([0.7, 2.0])), np.diag([3 * 2.0**2, 3]))
    with pytest.raises(CompliantControlError, match="joint turn has no inertia"):
        inverse_operational_inertia(links_of(model), np.zeros(2))


def test_the_operational_inertia_exists_where_the_tip_moves_in_six_directions():
    rng = np.random.default_rng(1)
    model, q = random_chain(8, rng), rng.uniform(-2, 2, 8)
    links = links_of(model)
    expected = np.linalg.inv(tip_mobility(model, model.createData(), q))
    assert_close(operational_inertia(links, q), expected)
    with pytest.raises(CompliantControlError, match="only 4 of 6 directions"):
        operational_inertia(links[:4], q[:4])


@pytest.mark.parametrize(
    ("parent", "joint", "message"),
    [(1, pin.JointModelRX, "branches at joint odd"), (2, pin.JointModelSpherical, "odd is a")],
)
def test_other_models_are_refused(parent, joint, message):
    model = random_chain(2, np.random.default_rng(0))
    model.addJoint(parent, joint(), pin.SE3.Identity(), "odd")
    with pytest.raises(CompliantControlError, match=message):
        links_of(model)


def test_a_wrong_number_of_positions_is_refused():
    with pytest.raises(CompliantControlError, match="each of the 3 joints"):
        METHODS[0](links_of(random_chain(3, np.random.default_rng(0))), np.zeros(2))
