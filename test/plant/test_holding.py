"""The driver's own hold, its jog, a push on the tool, and a seam."""

import numpy as np
import pytest
from support.bench import Bench, on_both_engines

from compliant_control.errors import CompliantControlError

either_arm = pytest.mark.parametrize("arm", ["rigid", "ur"])


def held(arm, engine="pinocchio", **plant):
    bench = Bench("six_joint", 0.1, arm=arm, engine=engine, **plant)
    bench.plant.hold()
    return bench


@on_both_engines
@either_arm
@pytest.mark.parametrize("adds", [True, False])
def test_a_held_arm_ignores_torques_and_obeys_them_afterwards(arm, engine, adds):
    bench = held(arm, engine, adds_gravity=adds, mass_scale=1.2)
    assert np.ptp(bench.drive(0.5, lambda: np.full(6, 20.0))["position"], axis=0).max() < 1e-4
    bench.plant.obey()
    assert bench.drive(0.05, lambda: np.full(6, 20.0))["speed"][-1] > 0.1


@either_arm
def test_a_jog_moves_the_joints_and_stops(arm):
    bench = held(arm)
    before = bench.plant.positions.copy()
    speeds = np.array([0.2, -0.1, 0, 0, 0.3, 0])
    for jog in (speeds, 0 * speeds):
        bench.plant.jog(jog)
        truth = bench.drive(0.5, lambda: np.zeros(6))
    assert bench.plant.positions - before == pytest.approx(0.5 * speeds, abs=2e-3)
    assert truth["speed"][-1] < 0.01


@on_both_engines
def test_the_sensor_reads_a_push(engine):
    bench = held("rigid", engine)
    for force in ([3, -4, 10], [0, 0, 0]):
        bench.plant.push(force)
        bench.drive(0.05, lambda: np.zeros(6))
        assert bench.contact_force() == pytest.approx(force, abs=1e-3)


def test_a_bad_jog_or_push_is_refused():
    plant = held("rigid").plant
    with pytest.raises(CompliantControlError, match="Give 6 numbers"):
        plant.jog([0.1, np.nan, 0, 0, 0, 0])
    with pytest.raises(CompliantControlError, match="Give 3 numbers"):
        plant.push([1, 2])
    plant.obey()
    with pytest.raises(CompliantControlError, match="hold it first"):
        plant.jog(np.zeros(6))


@pytest.mark.parametrize(
    ("relief", "depth"),
    [
        ({"step": 0.002, "seam": -0.01}, 0.002),
        ({"step": 0.002, "seam": 0.01}, 0),
        ({"bead": 0.001}, 0.001),
        ({"bead": 0.001, "seam": -0.01}, 0),
    ],
)
def test_a_seam_raises_the_surface(relief, depth):
    bench = Bench(overrides={f"plant.relief.{key}": value for key, value in relief.items()})
    assert bench.truth["force"] == pytest.approx(1e5 * depth, abs=1)
