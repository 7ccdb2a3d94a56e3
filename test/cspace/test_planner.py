"""The way to the start among obstacles, and the margin that is watched. coal is the judge."""

import sys
from dataclasses import replace

import numpy as np
import pinocchio as pin
import pytest
from support.loop import ROUGH, Loop

from compliant_control import CompliantControlError, Controller, load_scenario
from compliant_control.control.planning import to_request
from compliant_control.control.requests import prepare
from compliant_control.control.supervision.margin import smallest_gap
from compliant_control.cspace.check import Check
from compliant_control.cspace.collision import Collision
from compliant_control.cspace.cover import balls_around
from compliant_control.cspace.solids import coal, distance
from compliant_control.model.dynamics import make_dynamics

pytest.importorskip("ompl")


def ball(center, radius=0.03):
    return {"type": "sphere", "center": list(map(float, center)), "radius": radius}


def ask(loop, name, value=None):
    prepare(loop.controller, name, value)()
    return loop


def least_clearance(loop, obstacles=None):
    """Beyond the margins, over all that the arm has done."""
    c = loop.controller
    judge = Collision(c.scenario, c.arm, c.surface, c.path, obstacles or c.cell.obstacles)
    return min(map(judge.clearance, loop.telemetry["positions"][::40]))


def test_the_arm_goes_around_a_post_within_its_limits_and_without_stopping():
    scenario = load_scenario("obstacles", ROUGH | {"plant.joint_friction": 0.1})
    loop = Loop(scenario).until_phase("approach")
    rows, arm = loop.telemetry, loop.controller.arm
    assert least_clearance(loop) > 0
    assert (np.abs(rows["velocities"]) < 0.6 * arm.speed_limit).all()
    assert (np.abs(rows["torque"]) < 0.9 * arm.torque_limit).all()
    route = loop.controller.system.pipeline.generator.joints
    assert route.count > 2 and route.overlaps[1 : route.count - 1].min() > 0
    assert loop.until_rest().controller.completed

    direct = Loop(replace(scenario, obstacles=None)).until_phase("approach")
    assert least_clearance(direct, scenario.obstacles) < -0.01


def test_a_free_direct_way_keeps_its_torques_and_needs_no_ompl(monkeypatch):
    monkeypatch.setitem(sys.modules, "ompl", None)
    far = load_scenario("default", {"obstacles": {"far": ball([-1, 0, 0])}})
    runs = [Loop(s).until_phase("slide").telemetry for s in (far, load_scenario("default"))]
    assert runs[0]["torque"].tobytes() == runs[1]["torque"].tobytes()

    blocked = Loop(load_scenario("obstacles"))
    assert blocked.until_fault() == "unreachable"
    assert "pip install ompl" in blocked.controller.fault_message


def test_a_way_from_elsewhere_is_waited_for_and_is_always_the_same():
    loop = ask(Loop(load_scenario("obstacles")), "await_routes").run(1.0)
    cell = loop.controller.cell
    assert loop.phases == ["hold"]
    old = cell.question
    route = to_request(old.number, cell.planner.plan(old))
    assert route == to_request(old.number, cell.planner.plan(old))
    with pytest.raises(CompliantControlError, match="malformed"):
        ask(loop, "route", route | {"durations": [np.nan] * len(route["durations"])})

    ask(ask(loop, "obstacles", {"lamp": None}), "route", route).run(0.01)
    assert list(cell.question.obstacles) == ["post", "cabinet"]
    with pytest.raises(CompliantControlError, match="not waited for"):
        ask(loop, "route", route)
    ask(loop, "route", route | {"question": cell.question.number}).run(0.01)
    assert loop.command.phase == "move_to_start"


@pytest.mark.parametrize(
    ("center", "words"),
    [
        ([0.595, -0.08, 0.21], "There the arm would be within the margin of the obstacle x"),
        ([0.045, 0.62, 0.165], "The arm stands within the margin of the obstacle x"),
    ],
)
def test_with_no_way_the_arm_stays_and_says_why(center, words):
    loop = ask(Loop(load_scenario("obstacles")), "obstacles", {"x": ball(center)})
    assert loop.until_fault() == "unreachable"
    assert words in loop.controller.fault_message
    assert "move_to_start" not in loop.phases


def test_a_wall_with_no_gap_is_unreachable(monkeypatch):
    monkeypatch.setattr("compliant_control.cspace.search.MOST_TESTS", 500)
    wall = {"type": "box", "center": [0.83, 0.83, 0], "size": [2, 0.02, 6], "rpy": [0, 0, 0.785]}
    roof = {"type": "box", "center": [0, 0, 0.75], "size": [6, 6, 0.02]}
    loop = ask(Loop(load_scenario("obstacles")), "obstacles", {"wall": wall, "roof": roof})
    assert loop.until_fault() == "unreachable"
    assert "No way around" in loop.controller.fault_message


@pytest.mark.parametrize(("phase", "speed"), [("move_to_start", 0.1), ("slide", 0.4)])
def test_an_obstacle_moved_into_the_way_stops_the_arm_short_of_it(phase, speed):
    start = {"plant.start": [1.0, 0.0, -3.0]} if phase != "slide" else {}
    scenario = load_scenario("default", ROUGH | start | {"path.speed": speed})
    free = Loop(scenario).until_phase(phase).run(1.2)
    hand = ball(free.truth["position"][-1] + [0, 0, 0.05], 0.02)
    loop = ask(Loop(scenario).until_phase(phase), "obstacles", {"hand": ball([-1, 0, 0])})
    ask(loop.run(0.3), "obstacles", {"hand": hand})
    assert loop.until_fault() == "obstacle"
    assert 0 < least_clearance(loop) < 0.06
    ask(loop, "obstacles", {"hand": None})
    assert loop.controller.fault_message.endswith("The obstacle is hand.")
    assert ask(ask(loop, "clear_fault"), "start").run(0.01).until_rest().controller.completed


def test_the_check_foresees_a_stop_at_an_obstacle_that_nothing_touches():
    outcomes = []
    for y in (-0.15, -0.162):
        scenario = load_scenario("default", {"obstacles.it": ball([0.8, y, 0.505])})
        messages = [problem.message for problem in Check(scenario).verdict().problems]
        outcomes.append((["room to stop" in m for m in messages], Loop(scenario).until_fault()))
    assert outcomes == [([True], "obstacle"), ([], None)]


def test_a_bad_obstacle_is_refused_and_changes_nothing():
    controller = Controller(load_scenario("obstacles"))
    with pytest.raises(CompliantControlError, match="x, whose radius"):
        prepare(controller, "obstacles", {"post": None, "x": ball([0, 0, 0], -1)})
    assert list(controller.cell.obstacles) == ["post", "cabinet", "lamp"]


@pytest.mark.parametrize(
    "obstacle",
    [
        ball([0.3, 0.2, 0.6], 0.1),
        {"type": "box", "center": [0.3, 0, 0.6], "size": [0.1, 0.2, 0.4], "rpy": [0.3, 0.5, 1]},
        {
            "type": "cylinder",
            "center": [0, 0.4, 0.7],
            "radius": 0.1,
            "length": 0.3,
            "axis": [1, 2, 3],
        },
    ],
)
def test_the_watched_gap_is_at_most_the_true_one_and_close_to_it(obstacle):
    c = Controller(load_scenario("six_joint", {"obstacles": {"it": obstacle}}))
    judge = Collision(c.scenario, c.arm, c.surface, c.path)
    it = judge._solids[len(judge.parts)]
    state, evaluate = make_dynamics(c.arm)
    for q in np.random.default_rng(1).uniform(-1.5, 1.5, (25, 6)):
        state.q[:] = q
        evaluate()
        poses = judge._poses(q)
        parts = [(part, at) for part, at in zip(judge.parts, poses, strict=False) if part.body > 1]
        true = min(distance(part, at, it, it.placement) for part, at in parts)
        if true > 0:
            assert (
                true - 0.08
                < smallest_gap(c.system.pipeline.supervisor.monitor.margin, state, 0.0)
                < true + 1e-6
            )


def test_balls_hold_a_box_and_a_hull():
    random = np.random.default_rng(0)
    corners = random.normal(size=(30, 3)) * [0.02, 0.2, 0.03] @ pin.rpy.rpyToMatrix(1, 2, 3)
    hull = type("Hull", (), {"points": lambda _: corners})()
    in_hull = random.dirichlet(np.full(30, 0.05), 2000) @ corners
    in_box = random.uniform(-0.5, 0.5, (2000, 3)) * [0.1, 0.4, 0.05]
    for shape, points in ((hull, in_hull), (coal.Box(0.1, 0.4, 0.05), in_box)):
        centers, radii = map(np.array, zip(*balls_around(shape), strict=True))
        assert (np.linalg.norm(points[:, None] - centers, axis=2) <= radii + 1e-9).any(1).all()
        assert radii.max() < 0.1
