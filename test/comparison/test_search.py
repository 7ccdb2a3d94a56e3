import numpy as np
import pytest

from compliant_control.comparison.search import minimize

LOW, HIGH = np.full(3, -5.0), np.full(3, 5.0)


def search(cost, budget=100):
    trials = []
    best = minimize(lambda x, _: trials.append(x) or cost(x), np.zeros(3), LOW, HIGH, budget, 0)
    return best, np.array(trials)


def bowl(x):
    return np.sum((x - [1, -2, 3]) ** 2)


def test_finds_the_bottom_of_a_bowl_in_its_budget_and_repeats():
    best, trials = search(bowl)
    assert best == pytest.approx([1, -2, 3], abs=0.1) and len(trials) == 100
    assert np.array_equal(trials, search(bowl)[1])


def test_stops_at_a_cliff_and_at_the_bounds():
    best, trials = search(lambda x: 100.0 if x[0] > 2 else -x.sum())
    assert best == pytest.approx([2, 5, 5], abs=0.2) and np.abs(trials).max() <= 5


def test_one_trial_is_the_start():
    assert not search(bowl, budget=1)[0].any()
