import numpy as np
import pinocchio as pin
import pytest

from compliant_control import load_scenario
from compliant_control.plant.swell import Swell


def make_swell(**settings):
    return Swell(load_scenario("default", {f"plant.swell.{k}": v for k, v in settings.items()}))


@pytest.mark.parametrize("time", [0.7, 5.3])
def test_rates_are_the_derivatives_of_the_pose(time):
    swell, h = make_swell(rotation=0.2), 1e-5
    before, now, after = (swell.at(time + k * h) for k in (-1, 0, 1))
    turn = pin.log3(after.rotation @ before.rotation.T)
    assert turn / (2 * h) == pytest.approx(now.angular_velocity, abs=1e-7)
    for value, rate in ((0, 2), (2, 4), (3, 5)):
        assert (after[value] - before[value]) / (2 * h) == pytest.approx(now[rate], abs=1e-7)


def test_it_rises_from_rest_to_the_rms_that_is_set():
    swell = make_swell(translation=0.05)
    assert not swell.at(0).position.any() and not swell.at(0).acceleration.any()
    positions = [swell.at(t).position for t in np.arange(2, 400, 0.23)]
    assert np.std(positions, axis=0) == pytest.approx([0.05] * 3, rel=0.05)


def test_measurements_come_at_their_rate_in_the_axes_of_the_base():
    swell, motion = make_swell(rate=100, rotation=0.2), np.zeros(16)
    swell.measure(3001, motion)
    assert np.isnan(motion).all()
    swell.measure(3000, motion)
    state, rotation = swell.at(3.0), pin.Quaternion(motion[3:7]).matrix()
    assert motion[:3] == pytest.approx(state.position, abs=1e-4)
    assert rotation @ motion[10:13] == pytest.approx(state.angular_velocity, abs=3e-3)
    assert rotation @ motion[13:] - [0, 0, 9.81] == pytest.approx(state.acceleration, abs=0.05)
