"""A slice of benchmarks/campaign.py."""

import pytest
from support import campaign
from support.arms import arm_scenario
from support.geared import CLASSES


@pytest.fixture(autouse=True)
def _installed():
    for name, *_ in CLASSES.values():
        arm_scenario(name)  # Skips the test if the URDF is not installed.


@pytest.mark.parametrize("seed", range(40))
def test_no_single_fault_passes_three_times_the_target_or_half_a_metre_a_second(seed):
    outcome = campaign.suffer(seed)
    assert outcome.is_safe, outcome


@pytest.mark.parametrize("arm_class", CLASSES)
@pytest.mark.parametrize(("side", "row"), [("motor", "rate"), ("link", "sander")])
def test_a_run_with_no_fault_raises_no_alarm(arm_class, side, row):
    assert campaign.alarms(arm_class, side, 7, row) == []
