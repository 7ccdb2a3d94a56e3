"""The actuator stage, by routes of its own: energy, closed forms, and a maker's gains."""

from inspect import getclosurevars

import numpy as np
import pinocchio as pin
import pytest
from support.arms import arm_scenario
from support.geared import SIDES, geared

from compliant_control import load_scenario
from compliant_control.applications import make_plant
from compliant_control.errors import ScenarioError
from compliant_control.model.arm import Arm
from compliant_control.plant.arm_classes import Hardware
from compliant_control.plant.plant import Plant
from compliant_control.plant.world import true_weight
from compliant_control.scenario import changed

START = [0.2, 0.6, -1.2]
STIFFNESS, ROTOR = 20000.0, 2.0
ENGINES = pytest.mark.parametrize("engine", ["pinocchio", "mujoco"])


def elastic(overrides=None, **gearbox):
    """The three-joint arm, weightless and far from its surface, with springs and no other flaw."""
    settings = {
        "robot.gravity": [0, 0, 0],
        "plant.start": START,
        "plant.delay": 0,
        "plant.surface_offset": [0, 0, -5],
        "plant.rotor_inertia": ROTOR,
        "plant.gearbox": {"stiffness": STIFFNESS, "damping_time": 0} | gearbox,
    }
    return arm_scenario("three_joint", overrides=settings | (overrides or {}))


def run(plant, torque, seconds):
    """The reported positions of each cycle."""
    positions = []
    for _ in range(round(seconds / plant.period)):
        plant.advance(torque)
        positions.append(plant.positions.copy())
    return np.array(positions)


def energy(scenario, plant):
    arm, world = Arm(scenario), plant._rig.world
    rotors = world.actuator
    error = rotors.error * np.sin(rotors.ripples * rotors.angle + 2.4 * np.arange(3))
    springs = STIFFNESS * np.sum((rotors.angle + error - world.q) ** 2) / 2
    links = pin.computeKineticEnergy(arm.model, arm.model.createData(), world.q, world.v)
    return links + springs + ROTOR * np.sum(rotors.speed**2) / 2


@ENGINES
@pytest.mark.parametrize("error", [0, 1e-4])
def test_the_motors_work_becomes_energy_and_stays(engine, error):
    scenario = elastic({"plant.engine": engine}, transmission_error=error)
    plant, torque = Plant(scenario), np.array([20.0, -15.0, 10.0])
    before = plant.positions.copy()
    work = torque @ (run(plant, torque, 0.1)[-1] - before)
    assert energy(scenario, plant) == pytest.approx(work, rel=0.005)
    run(plant, np.zeros(3), 1.0)
    assert energy(scenario, plant) == pytest.approx(work, rel=0.01)


def test_damping_and_friction_only_take_energy():
    scenario = elastic(damping_time=0.001, friction=1, viscous=1, breakaway=1.3, load_friction=0.05)
    plant = Plant(scenario)
    run(plant, [20, -15, 10], 0.05)
    energies = [energy(scenario, plant) for _ in range(100) if run(plant, np.zeros(3), 0.02).size]
    assert np.diff(energies).max() < 1e-6
    assert energies[-1] < 1e-4 * energies[0]


def ringing(plant):
    """The frequency and the rate of decay of joint 1's spring, after a knock on its link."""
    world, twist = plant._rig.world, []
    world.v[0] = 0.001
    if data := getclosurevars(plant._run_cycle).nonlocals.get("data"):  # MuJoCo's own state.
        data.qvel[0] = 0.001
    for _ in range(300):
        plant.advance(np.zeros(3))
        twist.append(world.actuator.angle[0] - world.q[0])
    last_two = np.c_[twist[1:-1], twist[:-2]]
    pole = np.roots([1, *-np.linalg.lstsq(last_two, twist[2:], rcond=None)[0]])[0]
    return abs(np.log(pole)) / plant.period, -np.log(abs(pole)) / plant.period


@ENGINES
@pytest.mark.parametrize("held", [False, True], ids=["motor free", "motor held"])
def test_one_elastic_joint_has_its_closed_form_mode(engine, held):
    scenario = elastic({"plant.engine": engine}, damping_time=0.001, friction=1e3 * held)
    link = Arm(scenario).mass_matrix(np.array(START))[0, 0]  # Joint 1 is coupled to no other.
    mode = np.sqrt(STIFFNESS * (1 / link + (0 if held else 1 / ROTOR)))
    frequency, decay = ringing(Plant(scenario))
    assert frequency == pytest.approx(mode, rel=0.003)
    assert decay == pytest.approx(0.001 * mode**2 / 2, rel=0.03)


def test_a_rotor_sticks_below_breakaway_and_then_slides_on_less():
    plant = Plant(elastic(damping_time=0.001, friction=2, breakaway=1.5, viscous=100))
    assert np.ptp(run(plant, [2.9, 0, 0], 0.5)[:, 0]) == 0
    run(plant, [10, 0, 0], 0.5)
    run(plant, [5, 0, 0], 2)
    assert plant.velocities[0] == pytest.approx((5 - 2) / 100, rel=0.01)


@pytest.mark.parametrize(("push", "moves"), [(0.09, False), (0.12, True)])
def test_friction_grows_with_the_load(push, moves):
    scenario = elastic({"robot.gravity": [0, 0, -9.81]}, load_friction=0.1)
    weight = Arm(scenario).gravity_torque(np.array(START))
    positions = run(Plant(scenario), weight * [1, 1 + push, 1], 0.2)
    assert (np.ptp(positions[:, 1]) > 0) == moves


def test_the_torque_lags():
    late, prompt = (Plant(elastic(damping_time=0.01, torque_lag=lag)) for lag in (0.003, 0))
    for plant in (late, prompt):
        run(plant, [5, 0, 0], 0.3)
    assert late.velocities[0] / prompt.velocities[0] == pytest.approx(1 - 0.003 / 0.3, abs=3e-4)


@ENGINES
@pytest.mark.parametrize("adds_gravity", [False, True])
def test_encoders_before_the_gearbox_miss_its_sag(engine, adds_gravity):
    settings = {"robot.gravity": [0, 0, -9.81], "plant.engine": engine}
    scenario = elastic(settings | {"driver.adds_gravity": adds_gravity})
    weight = Arm(scenario).gravity_torque(np.array(START))
    motor, link = (
        run(
            Plant(changed(scenario, {"plant.encoders.side": side})),
            weight * (not adds_gravity),
            0.1,
        )
        for side in SIDES
    )
    assert link[-1] == pytest.approx(START, abs=1e-7)
    assert motor[-1] - link[-1] == pytest.approx(weight / STIFFNESS, abs=1e-7)


def test_both_engines_move_a_whole_class_alike():
    ends = []
    for engine in ("pinocchio", "mujoco"):
        plant = Plant(
            geared("franka", "link", {"plant.engine": engine, "driver.adds_gravity": True})
        )
        before = plant.positions.copy()
        ends.append(run(plant, [3, -3, 2, 2, 1, 1, 0.6], 0.2)[-1] - before)
    assert np.abs(ends[0]).min() > 0.001
    assert ends[1] == pytest.approx(ends[0], abs=1e-4)


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize(("factor", "stable"), [(1, True), (8, False)])
def test_the_gains_of_frankas_own_example_are_stable_and_much_higher_ones_not(side, factor, stable):
    arm_scenario("panda")
    plant = Plant(geared("franka", side, {"driver.adds_gravity": True}))
    stiffness = np.array([600, 600, 600, 600, 250, 150, 50])
    damping = factor * np.array([50, 50, 50, 50, 30, 25, 15])
    start, misses = plant.positions.copy(), []
    for _ in range(3000):
        goal = start - 0.05 * plant.time * np.array([1, 1, 1, -1, 1, 1, 1])  # No joint sticks.
        plant.advance(
            np.clip(stiffness * (goal - plant.positions) - damping * plant.velocities, -87, 87)
        )
        misses.append(np.abs(plant.velocities).max() - 0.05)
    assert (max(misses[-500:]) < 0.02) == stable


def test_each_link_may_have_a_mass_of_its_own():
    scenario = arm_scenario("three_joint", overrides={"plant.link_scales": [1, 1, 1.5]})
    arm, q = Arm(scenario), np.array(START)
    ratio = true_weight(scenario, arm, q)[1:] / arm.gravity_torque(q)[1:]
    assert 1.05 < ratio[0] < 1.45
    assert ratio[1] == pytest.approx(1.5)


def test_the_rotors_of_a_rigid_arm_may_differ_from_what_is_told():
    scenario = elastic({"plant.gearbox": {"stiffness": None, "damping_time": None}})
    plant = Plant(scenario)
    run(plant, [5, 0, 0], 0.1)
    link = Arm(scenario).mass_matrix(np.array(START))[0, 0]
    assert plant.velocities[0] == pytest.approx(0.5 / (link + ROTOR), rel=1e-3)


@pytest.mark.parametrize(
    ("arm", "arm_class", "expected"),
    [
        ("three_joint", "ur", [39000, 39000, 18500]),
        ("six_joint", "franka", [14200] * 3 + [8900] * 3),
        ("panda", "ur", [39000, 39000, 18500, 18500, 5500, 5500, 5500]),
    ],
)
def test_a_class_fits_an_arm_with_other_joints(arm, arm_class, expected):
    scenario = arm_scenario(arm, overrides={"plant.arm": arm_class})
    assert Hardware(scenario).per_joint(Arm(scenario), "gearbox.stiffness", -2).tolist() == expected


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"plant.gearbox.friction": 1}, "Give plant.gearbox.stiffness too"),
        ({"plant.gearbox.stiffness": 1e4}, "Give plant.rotor_inertia"),
        ({"plant.arm": "ur", "plant.gearbox.friction": [1, 2]}, "plant.gearbox.friction has 2"),
        ({"plant.arm": "franca"}, "Did you mean franka"),
    ],
)
def test_a_gearbox_that_cannot_be_is_refused(overrides, message):
    with pytest.raises(ScenarioError, match=message):
        Plant(load_scenario("default", overrides))


def test_an_application_says_that_it_stays_rigid(caplog):
    make_plant(load_scenario("juggling", {"plant.arm": "ur"}))
    assert "ignores plant.arm" in caplog.text
