import numpy as np
import pytest
from support.nodes import node_bench

from compliant_control import Controller, load_scenario
from compliant_control.applications import make_plant
from compliant_control.applications.juggling import columns
from compliant_control.applications.juggling.report import figures
from compliant_control.applications.juggling.scene import Scene
from compliant_control.errors import ScenarioError
from compliant_control.offline import run_offline
from compliant_control.ros.simulation import run_nodes

QUICK = {"control.rate": 250}


class Loop:
    def __init__(self):
        scenario = load_scenario("juggling", QUICK | {"application.changes": []})
        self.plant, self.controller = make_plant(scenario), Controller(scenario)

    def run(self, seconds):
        plant = self.plant
        for _ in range(round(seconds / plant.period)):
            self.controller.note_motion(plant.motion)
            command = self.controller.step(plant.time, plant.positions, plant.velocities, None)
            plant.advance(command.torque)
        assert command.fault is None
        return plant.world.ball.apex(9.81) - 0.87


def test_the_shipped_scenario_juggles_and_catches():
    run = run_offline(load_scenario("juggling"))
    summary, last = figures(run), run.truth["extra"][-1]
    assert (run.completed, run.fault, summary["bounces"]) == (True, None, 26)
    assert summary["apex_error"] < 0.02
    assert summary["center_error"] < 0.01
    assert run.truth["extra"][:, columns.APEX].max() == pytest.approx(0.35, rel=0.02)
    assert last[columns.BALL] == pytest.approx([0.55, 0, 0.87], abs=0.01)
    film = Scene(run.scenario).film(run)
    assert film.frame(len(film.times) - 1).poses["ball"][:3, 3] == pytest.approx(last[columns.BALL])


def test_the_impact_law_holds_a_livelier_ball_that_is_thrown_in():
    settings = {
        "law": "impact",
        "bounces": 9,
        "plant.restitution": 0.88,
        "plant.throw": [0, 0.3, 1],
    }
    run = run_offline(
        load_scenario("juggling", {f"application.{k}": v for k, v in settings.items()})
    )
    assert run.completed
    assert figures(run)["apex_error"] < 0.02


def test_the_height_changes_while_it_runs_and_a_stop_catches_the_ball():
    loop = Loop()
    assert loop.run(3) == pytest.approx(0.25, rel=0.02)
    loop.controller.change({"application.height": 0.18})
    assert loop.run(2.5) == pytest.approx(0.18, rel=0.02)
    loop.controller.stop()
    assert loop.run(3) == pytest.approx(0, abs=0.003)
    assert loop.controller.at_rest


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"application.plant.hidden_after": 0.6}, "not seen"),
        ({"application.plant.drop": [0, 0.5, 0.3]}, "fell past"),
        (
            {"application.law": "mirror", "application.learns_restitution": False},
            "stopped bouncing",
        ),
    ],
)
def test_a_lost_ball_is_a_fault_that_brings_the_arm_to_rest(settings, cause):
    run = run_offline(load_scenario("juggling", QUICK | settings))
    assert run.fault == "ball_lost"
    assert cause in run.fault_message
    assert np.abs(run.telemetry["velocities"][-1]).max() < 0.05


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("application.gain", 2.1),
        ("application.center", [3, 0, 0]),
        ("application.changes", [[2.5, 0.3]]),
        ("application.plant.drop", [0, 0, -0.1]),
        ("robot.gravity", [0, 9.81, 0]),
    ],
)
def test_a_setting_that_cannot_work_is_refused_by_name(key, value):
    with pytest.raises(ScenarioError, match=key):
        Controller(load_scenario("juggling", {key: value}))


def test_lockstep_through_the_nodes_equals_offline():
    settings = QUICK | {"driver.lockstep": True, "application.bounces": 2}
    scenario = load_scenario("juggling", settings)
    offline, nodes = run_offline(scenario), run_nodes(scenario)
    assert nodes.completed
    assert nodes.telemetry["torque"].tobytes() == offline.telemetry["torque"].tobytes()


def test_the_height_is_a_live_parameter_of_the_node(tmp_path):
    settings = QUICK | {"scenario": "juggling", "driver.lockstep": True}
    settings |= {"application.bounces": 100_000, "application.changes": "[]"}
    with node_bench(tmp_path) as bench:
        bench.start("plant_node", settings)
        bench.start("controller_node", settings | {"autostart": True})
        bench.reach("work")
        assert bench.set({"application.height": 0.3}).successful
        assert not bench.set({"application.height": -1}).successful
        bench.until(lambda: abs(bench.newest()["extra"][columns.APEX] - 0.3) < 0.003)
        assert bench.newest()["extra"][columns.HEIGHT] == 0.3
