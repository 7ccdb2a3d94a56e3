"""Chapter 7's feedback, and chapter 5's torque on pinocchio's second-order arm."""

import numpy as np
import pinocchio as pin
import pytest
from scipy.integrate import solve_ivp
from support.constrained import ARM, NAMES, STATES, method_named, path

from compliant_control.errors import CompliantControlError
from compliant_control.theory.closed_loop import ClosedLoop, Feedback
from compliant_control.theory.simulation import simulate
from compliant_control.theory.system import System

WANTED = [0.02, 0]
OFF_PATH = np.array([0.1, 0, 0.1]), np.zeros(3)


@pytest.fixture(scope="module")
def heavier():
    model = ARM.model.copy()
    model.appendBodyToJoint(
        3, pin.Inertia.FromSphere(0.5, 0.05), pin.SE3(np.eye(3), np.ones(3) / 5)
    )
    return System(model)


def errors(loop, run):
    return run.states[:, :6] - [loop.target(t) for t in run.time]


def test_force_control_on_the_path_has_its_check_values():
    loop = ClosedLoop(method_named("example_2"), path, WANTED)
    run = simulate(loop, np.split(loop.target(0), 2), 20, 60, every=600)
    assert run.of(loop.force_control)[[0, -1], 0] == pytest.approx([-82.42388, -81.77421], abs=5e-6)
    assert run.of(loop.multipliers) == pytest.approx(np.tile(WANTED, (3, 1)), abs=1e-11)
    assert errors(loop, run) == pytest.approx(0, abs=1e-10)


@pytest.mark.parametrize("name", NAMES)
def test_the_controls_leave_the_linear_system_7_3(name, heavier):
    method, k_p, e = method_named(name), np.arange(1.0, 7), np.linspace(-1, 1, 6)
    feedback = Feedback(k_p, 2.0, feedforward=False)
    loop = ClosedLoop(method, path, lambda t, q, p: [t, q[0]], feedback, heavier, rigid=False)
    for q, p in STATES:
        x = np.r_[q, p, e]
        expected = -k_p * (x[:6] - loop.target(3)) - 2 * e + loop.mismatch(3, x)
        assert loop.rate(3, x) == pytest.approx(expected, abs=1e-9)
        controls = loop.force_control(3, x), loop.motion_control(3, x)
        by_5_2 = method.rate(q, p, [3, q[0]], *controls) + loop.mismatch(3, x)
        assert by_5_2 == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("name", ["example_1", "example_2"])
def test_a_mismatched_arm_converges_into_the_bound_7_7(name, heavier):
    loop = ClosedLoop(method_named(name), path, WANTED, Feedback(), heavier, rigid=False)
    run = simulate(loop, (OFF_PATH[0], [1, 0, 0]), 20, 60, every=12)
    error, bound = np.abs(errors(loop, run)), Feedback().bound(run.of(loop.mismatch))
    assert (error[0] > bound).any()
    assert (error[run.time > 18] < bound + 1e-9).all()  # The first joint's m is zero.


def test_without_the_integral_the_error_settles_on_the_bound(heavier):
    feedback = Feedback(integral=0.0)
    loop = ClosedLoop(
        method_named("example_2"), lambda t: [0, 0, 0], WANTED, feedback, heavier, False
    )
    run = simulate(loop, OFF_PATH, 6, 60, every=360)
    bound = feedback.bound(run.of(loop.mismatch)[-1])
    assert bound.max() > 0.5
    assert np.abs(errors(loop, run)[-1]) == pytest.approx(bound, abs=1e-8)


def test_the_worst_mismatch_leaves_the_bound_7_7_by_half():
    """The peak error over m̄ is the integral of |the response to an impulse of m|."""
    loop = ClosedLoop(method_named("example_1"), lambda t: [0, 0, 0], WANTED, Feedback())
    run = simulate(loop, ([1, 0, 0], [0, 0, 0]), 6, 100)
    worst = np.abs(run.q[:, 0])[1:].sum() / 100 + 0.5 / 100
    assert worst / Feedback().bound([1.0]) == pytest.approx(1.52, abs=0.01)


def test_force_feedback_halves_the_force_error_on_a_rigid_surface(heavier):
    loops = [
        ClosedLoop(method_named("example_2"), path, WANTED, Feedback(force=k_f), heavier)
        for k_f in (0, 1)
    ]
    x = np.r_[loops[0].target(0), np.zeros(6)]
    without, with_feedback = (loop.multipliers(0, x) - WANTED for loop in loops)
    assert abs(without[0]) > 1
    assert with_feedback == pytest.approx(without / 2, abs=1e-12)
    assert loops[1].method.gradients(x[:3], x[3:6]) @ loops[1].rate(0, x) == pytest.approx(
        0, abs=1e-11
    )


def second_order_miss(loop, torque):
    """How far M v̇ + h = τ + the contact's torque takes the arm from the loop's own q, in 1 s."""
    model = loop.plant.model
    data, start = model.createData(), np.r_[OFF_PATH[0], OFF_PATH[1], np.zeros(6)]

    def rate(t, y):
        x, q, v = y[:12], y[12:15], y[15:]
        a = pin.aba(model, data, q, v, torque(t, x) + loop.contact_torque(t, x))
        return np.r_[loop.rate(t, x), x[:6] - loop.target(t), v, a]

    y = np.r_[start, start[:3], loop.rate(0, start)[:3]]
    end = solve_ivp(rate, (0, 1), y, method="DOP853", rtol=1e-10, atol=1e-12).y[:, -1]
    return np.abs(end[12:15] - end[:3]).max()


@pytest.mark.parametrize("name", ["example_2", "momentum"])
def test_the_torque_5_9_moves_the_second_order_arm_once_it_is_completed(name):
    loop = ClosedLoop(method_named(name), path, [2.0, 0.1], Feedback())
    assert second_order_miss(loop, loop.torque) < 1e-8
    assert second_order_miss(loop, loop.printed_torque) > 1e-6


def test_on_the_path_5_9_is_5_6_and_the_inverse_dynamics():
    method = method_named("example_2")
    loop = ClosedLoop(method, lambda t: [np.sin(t), 0, t**2], WANTED)
    x, t = np.r_[loop.target(0.7), np.zeros(6)], 0.7
    v, a = np.array([np.cos(t), 0, 2 * t]), np.array([-np.sin(t), 0, 2])
    expected = pin.rnea(ARM.model, ARM.model.createData(), x[:3], v, a) + np.array([0, 0.02, 0])
    by_5_6 = method.torque(x[:3], x[3:6], loop.force_control(t, x), loop.motion_control(t, x))
    for torque in (by_5_6, loop.printed_torque(t, x), loop.torque(t, x)):
        assert torque == pytest.approx(expected, abs=1e-10)


def test_bad_input_is_explained():
    method = method_named("example_1")
    with pytest.raises(CompliantControlError, match=r"The path has 2 values\. Give 3"):
        ClosedLoop(method, lambda t: [t, t], WANTED)
    with pytest.raises(CompliantControlError, match="finite gains"):
        Feedback(proportional=0)
    with pytest.raises(CompliantControlError, match="diverged"):
        simulate(ClosedLoop(method, path, WANTED, Feedback(1e4)), OFF_PATH, 20, 10)
