import math

import numpy as np
import pytest

from compliant_control import load_scenario
from compliant_control.applications.juggling import Plant, laws
from compliant_control.applications.juggling.impact import UP, Ball, Paddle, rebound
from compliant_control.applications.juggling.tracker import Tracker
from compliant_control.kernels import ZERO, Vec, norm
from compliant_control.model.arm import Arm

G, E, WANTED = 9.81, 0.8, 2.0


def strike(speed, paddle_speed, restitution=E):
    paddle = Paddle(ZERO, UP, paddle_speed * UP, ZERO)
    return rebound(Ball(ZERO, -speed * UP), paddle, restitution).velocity.z


def settle(law, speed, restitution=E):
    for _ in range(40):
        speed = strike(speed, speed * laws.stroke_ratio(law, speed, WANTED, E, 0.8), restitution)
    return speed


@pytest.mark.parametrize("law", ["impact", "energy"])
@pytest.mark.parametrize("speed", [1.0, 3.0])
def test_feedback_reaches_the_height(law, speed):
    assert settle(law, speed) == pytest.approx(WANTED)


def test_the_plain_mirror_keeps_any_height_and_loses_it_to_a_wrong_restitution():
    assert settle("mirror", 1.3) == pytest.approx(1.3)
    assert settle("mirror", WANTED, 0.9 * E) < 0.05 * WANTED


@pytest.mark.parametrize("feedback", [-0.2, -0.1, 0.4, 0.95, 1.05])
def test_the_stability_test_agrees_with_iteration(feedback):
    speed = WANTED + 1e-6
    for _ in range(30):
        speed = strike(speed, laws.impact_law(speed, WANTED, E, feedback))
    assert laws.is_stable(laws.closed_loop(E, feedback)) == (abs(speed - WANTED) < 1e-6)


def test_the_tilt_lands_the_ball_at_the_centre():
    ball = Ball(Vec(0.04, -0.03, 0.0), Vec(0.1, 0.05, -2.0))
    normal = laws.slopes(ball, ZERO, 2.0, G, 1.0)
    left = rebound(ball, Paddle(ZERO, normal / norm(normal), 2 / 9 * UP, ZERO), E)
    assert norm(left.after(left.time_to_fall_to(0.0, G), G).position) < 1e-3


@pytest.mark.parametrize("rate", [170, 1000])
def test_an_impact_is_located_exactly_whatever_the_step(rate):
    scenario = load_scenario("juggling", {"control.rate": rate, "application.plant.mass": 1e-4})
    plant = Plant(scenario)
    world, weight = plant.world, Arm(scenario).gravity_torque(plant.positions)
    fall = world.paddle.distance(world.ball) - 0.02
    while not world.bounces:
        plant.advance(weight)
    assert world.last_impact == pytest.approx(math.sqrt(2 * fall / G), abs=1e-9)
    assert world.ball.apex(G) - 0.87 == pytest.approx(0.72**2 * fall, abs=5e-5)


def test_an_elastic_impact_keeps_the_energy_of_arm_and_ball():
    truth = {"application.plant.mass": 1.0, "application.plant.restitution": 0.99}
    scenario = load_scenario("juggling", truth | {"control.rate": 2000})
    plant, arm = Plant(scenario), Arm(scenario)
    world, first = plant.world, plant.world.ball.apex(G)
    while not world.bounces:
        plant.advance(arm.gravity_torque(plant.positions))
    recoil = world.v @ arm.mass_matrix(world.q) @ world.v / 2
    lost = G * (first - world.ball.apex(G)) - recoil
    assert recoil > 0.2
    assert 0 < lost < (1 - 0.99**2) * G * 0.25


def test_the_tracker_beats_the_noise_and_ignores_an_outlier():
    tracker, random = Tracker(load_scenario("juggling").application, G), np.random.default_rng(1)
    ball, far = Ball(ZERO, Vec(0.2, 0.0, 2.0)), Paddle(-9 * UP, UP, ZERO, ZERO)
    for frame in range(40):
        ball = ball.after(0.01, G)
        tracker.predict(far, 0.01)
        tracker.correct(Vec(*random.normal(ball.position, 1.0 if frame == 35 else 1e-3)))
    assert norm(tracker.ball.position - ball.position) < 1e-3
    assert norm(tracker.ball.velocity - ball.velocity) < 0.01
