"""The guard gives the arm back to its driver.

No states at all would stop a lockstep, so this runs in real time, by the plant's clock.
"""

import signal

import pytest
from support.driven import ARMS, ARMS_IF_SLOW
from support.guarded import TARGET, guarded_arm
from support.nodes import QUICK

TASK = QUICK | {"driver.lockstep": False, "control.rate": 250, "control.approach_speed": 0.02}


def hands_back(arm, reason):
    arm.until(lambda: reason in arm.guard.output.read_text() and arm.holder == "holding")
    arm.run_for(0.3)


@pytest.mark.parametrize("kind", ARMS_IF_SLOW)
def test_it_hands_back_an_arm_that_it_has_brought_to_rest_or_cannot_see(kind, tmp_path):
    with guarded_arm(tmp_path, ARMS[kind] | TASK, {"takeover_after": 0.04}, managed=True) as arm:
        arm.start_controller()
        arm.slide()
        frozen_ns = arm.hit(signal.SIGSTOP)
        hands_back(arm, "the guard has brought it to rest")
        truth = arm.truth(frozen_ns)
        assert truth["force"][-1] == 0 and truth["peak_force"].max() < 2 * TARGET

        arm.hit(signal.SIGCONT)
        arm.until(lambda: arm.status[0] == "fault")
        arm.slide()
        arm.pendant("withhold_states", True)
        arm.hit(signal.SIGKILL)
        hands_back(arm, "joint states are lost")
        lost_ns = arm.last_slid_ns
        truth = arm.truth(lost_ns)
        assert truth["speed"][-1] < 5e-3 and truth["peak_force"].max() < 3 * TARGET
        assert truth["speed"].max() < 0.5 and arm.travel(lost_ns) < 0.15
