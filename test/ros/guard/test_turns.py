import math

import numpy as np
import pytest

from compliant_control.ros.guard.turns import in_same_turn


def test_a_command_moves_by_whole_turns_alone():
    heard = np.array([3.3, -3.3, 0.4])
    own = np.array([3.29 - math.tau, -3.31 + math.tau, 0.1])
    moved = in_same_turn(heard, own)
    assert moved[:2] == pytest.approx(own[:2] + 0.01)
    assert moved[2] == heard[2]
