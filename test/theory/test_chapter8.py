"""Chapter 8's runs against closed forms. test/cli/test_reproduce.py runs them at the full rate."""

from dataclasses import replace

import numpy as np
import pytest

from compliant_control.report.chapter8 import step_note, verdict
from compliant_control.theory import chapter8, chapter8_stepper
from compliant_control.theory.closed_loop import ClosedLoop, Feedback
from compliant_control.theory.examples import example_2, three_joint_arm
from compliant_control.theory.simulation import simulate


@pytest.fixture(scope="module", autouse=True)
def without_numba():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chapter8_stepper, "COMPILED", False)
        patch.setattr(chapter8, "COMPILED", False)
        yield


@pytest.fixture(scope="module")
def result(without_numba):
    return chapter8.reproduce()


def test_without_numba_the_steps_are_longer_and_it_says_so(result):
    assert "200 steps a second, not the dissertation's 100 000" in step_note(result)
    assert result.halving[0] < 1e-12
    assert 0 < result.halving[1] < 1e-6
    assert all(check.agrees for check in result.checks)


def test_the_feedback_run_follows_the_closed_form_of_its_error(result):
    """ė = x and ẋ = −q̇* − 5 x − 5 e, for the error x of each angle."""
    run, roots = result.feedback, np.roots([1, 5, 5])
    start = np.array([0.1, 0, 0.1])
    weights = np.linalg.solve([[1, 1], roots], [start, -chapter8.SPEED - 5 * start])
    expected = np.outer(run.time, chapter8.SPEED) + np.exp(np.outer(run.time, roots)) @ weights
    np.testing.assert_allclose(run.angles, expected, rtol=0, atol=1e-7)


def test_a_check_fails_in_its_last_decimal(result):
    check = result.checks[-3]
    wrong = replace(result, checks=[replace(check, ours=check.reference + 1e-5)])
    assert verdict(wrong) == f"These differ from their check values: {check.name}."


def test_the_stepper_takes_the_steps_of_simulate():
    method = example_2(three_joint_arm())
    loop = ClosedLoop(method, lambda t: [t**3, 0, t**2], [0.02, 0], Feedback())
    expected = simulate(loop, (np.array([0.1, 0, 0.3]), np.zeros(3)), 1, 20, every=5)
    run = chapter8_stepper.Stepper(loop).run(expected.states[0], expected.time, 20, False, float)
    np.testing.assert_allclose(run.states, expected.states, rtol=0, atol=1e-12)
