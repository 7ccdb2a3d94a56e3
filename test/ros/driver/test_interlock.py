import numpy as np
import pytest
from support.streamed import RATE, SCENARIO

from compliant_control import Controller, load_scenario
from compliant_control.applications import make_plant
from compliant_control.ros.driver.interlock import BLIND, Interlock

UNKNOWN = np.full(6, np.nan)


def sent_after_silence(seconds, moved):
    """Where the arm is once its states are back, and the commands that go out from then on."""
    place = make_plant(SCENARIO).positions
    controller = Controller(SCENARIO, autostart=False)
    interlock = Interlock(controller)
    silent = round(seconds * RATE)
    sent = []
    for cycle, positions in enumerate([place] * 50 + [UNKNOWN] * silent + [place + moved] * 500):
        if positions is UNKNOWN:
            interlock.note_silence(cycle - 49, obeyed=True)
        command = controller.step(cycle / RATE, positions, None, np.zeros(6))
        interlock.note_step()
        if interlock.open and cycle >= 50 + silent:
            sent.append(command.positions)
    return place + moved, np.array(sent)


@pytest.mark.parametrize("moved", [0.0, 0.01, 0.3])
def test_an_arm_that_was_moved_unseen_gets_no_command_until_one_is_where_it_is(moved):
    place, sent = sent_after_silence(2 * BLIND, moved)
    assert len(sent) > 100
    assert np.abs(sent - place).max() < 3e-3


def test_a_short_silence_holds_no_command_back():
    assert len(sent_after_silence(BLIND / 2, 0.0)[1]) == 500


def test_torques_always_pass():
    interlock = Interlock(Controller(load_scenario("default")))
    interlock.note_silence(10**6, obeyed=False)
    assert interlock.open
