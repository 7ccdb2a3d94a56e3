"""The baseline laws: each by its own closed form, and all behind the same phases and faults."""

import numpy as np
import pytest
from support.arms import arm_scenario
from support.geared import geared, told
from support.loop import Loop
from support.position import EXACT_SENSOR, WAVES, lap_errors

from compliant_control.control.laws.baselines import FADE, make_baseline
from compliant_control.control.laws.force_law import Pressing
from compliant_control.offline import run_offline
from compliant_control.report.metrics import summarize
from compliant_control.scenario import changed, load_scenario
from compliant_control.scenario.baselines import BASELINES


def on_plane(law, gains=None, overrides=None):
    settings = {"control.law": law, f"control.{law}": gains or {}, **(overrides or {})}
    return Loop(arm_scenario("three_joint", "plane", settings))


@pytest.mark.parametrize("name", ["default", "six_joint"])
@pytest.mark.parametrize("law", BASELINES)
def test_each_does_the_task_on_its_defaults(law, name):
    summary = summarize(run_offline(load_scenario(name, {"control.law": law, "path.laps": 0.3})))
    assert summary["completed"], summary["fault_message"]
    assert summary["force_rms_error"] < 0.5 and summary["path_rms_error"] < 1e-3


@pytest.mark.parametrize("law", ["spring", "impedance"])
def test_a_spring_shares_the_load_with_a_soft_surface_and_still_slides(law):
    loop = on_plane(law, {"stiffness": 1000}, {"plant.stiffness": 2000}).into_slide().run(2)
    touch = 2.0  # N, where the spring is anchored.
    assert loop.truth["force"][-1] == pytest.approx(touch + (20 - touch) * 2 / 3, abs=0.3)


def test_a_damper_yields_in_proportion_to_its_speed():
    def error(slope):
        told = arm_scenario("three_joint", "plane", {"control.law": "damper"})
        told = changed(told, {"control.feels_surface": False})
        true = arm_scenario("three_joint", "plane", {"surface.normal": [slope, 0, 1]})
        return Loop(told, truth=true).into_slide().forget().run(4).force_error()

    assert error(0.02) == pytest.approx(2 * error(0.01), rel=0.1)


def test_only_the_hybrids_position_integral_removes_the_drag_of_friction():
    def lag(gain):
        loop = on_plane("hybrid", {"motion_integral": gain}).into_slide()
        return np.linalg.norm(loop.truth["position"][-1] - loop.telemetry["position_target"][-1])

    assert lag(20) < lag(0) / 5


def free_tool(energy, **state):
    gains = {"tank_energy": energy, "damping": 0, "stiffness": 0, "force_integral": 0}
    law = make_baseline(load_scenario("default", {"control": {"law": "unified", "unified": gains}}))
    law.tank = energy
    return law, Pressing(rigid=True, target=20.0, dt=1e-3, speed=-0.1, most_integral=0.0, **state)


def test_the_force_loop_does_no_more_work_than_the_tank_holds():
    law, pressing = free_tool(0.5, touching=True)
    work = sum(law.push(pressing) * pressing.speed * pressing.dt for _ in range(1000))
    assert work == pytest.approx(0.5, abs=0.003) and law.tank >= 0


def test_the_force_fades_past_a_lost_surface():
    tools = [free_tool(5.0, height=-depth) for depth in (0, FADE / 2, FADE)]
    forces = [law.push(pressing) for law, pressing in tools]
    assert forces == pytest.approx([-20, -10, 0])


@pytest.mark.parametrize("law", BASELINES)
def test_bad_input_faults_and_unloads_the_tool(law):
    loop = on_plane(law).into_slide()
    loop.meddle = lambda t, q, v, w: (t, q, v, np.full(6, np.nan))
    assert loop.until_fault() == "non_finite_input"
    assert np.isfinite(loop.telemetry["torque"]).all()


def test_unstable_gains_end_in_a_fault_within_the_torque_limits():
    loop = on_plane("explicit_force", {"force_gain": 100, "damping": 0})
    assert loop.until(lambda: loop.command.fault).run(1).command.fault == "force_limit"
    assert (np.abs(loop.telemetry["torque"]) <= loop.controller.arm.torque_limit).all()


def test_a_fault_at_a_hard_impact_unloads_the_tool():
    on_plane("explicit_force", {"force_gain": 100, "damping": 0}).until_fault()


def test_a_baseline_learns_from_pass_to_pass_too():
    settings = WAVES | {"control.law": "explicit_force", "control.learn": True, "path.laps": 8}
    errors = lap_errors(run_offline(told(geared("ur", overrides=settings | EXACT_SENSOR))))
    assert errors[-1] < errors[0] / 1.5
