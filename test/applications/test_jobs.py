import numpy as np
import pinocchio as pin
import pytest
from support.blocks import blocks, job_on
from support.jobs import PAD, by_stroke, degrees, line, on_table, sliding_truth
from support.loop import Loop

from compliant_control.offline import run_offline
from compliant_control.scenario import changed, load_scenario

SPOT = {"type": "point", "point": [0.6, 0, 0.2], "duration": 0.5}
JOB = [
    {"path": line(-0.03, 0.0, speed=0.1), "force": 10, "dwell": 0.4},
    {"path": SPOT, "force": 25},
    {"path": line(0.02, 0.05), "force": {"profile": [[0, 8], [1, 16]]}, "speed": 0.04},
]
STROKE = ["move_to_start", "approach", "press", "slide", "retract"]


def job(**more):
    return on_table(None, job=JOB, **more)


def in_stroke(loop, stroke, phase):
    named = loop.controller.system.pipeline.telemetry.named
    return loop.until(lambda: named["stroke"] == stroke and loop.command.phase == phase)


def test_each_step_runs_at_its_own_force_speed_and_dwell():
    loop = Loop(job())
    switched = []
    loop.until(lambda: switched.append(loop.controller.tool_on) or loop.controller.completed)
    rows = loop.telemetry
    truth = loop.truth
    first, spot, last = ((rows["stroke"] == i) & (rows["phase"] == 4) for i in range(3))
    assert loop.phases == ["hold", *STROKE * 3, "hold"]
    assert np.argmax(rows["speed"][first] > 0) == pytest.approx(400, abs=2)
    assert truth["force"][first] == pytest.approx(10, abs=0.5)
    assert spot.sum() == pytest.approx(500, abs=2)
    assert truth["force"][spot] == pytest.approx(25, abs=0.8)
    assert np.abs(truth["position"][spot, :2] - [0.6, 0]).max() < 1e-4
    assert truth["force"][last][[0, -1]] == pytest.approx([8, 16], abs=0.4)
    assert rows["speed"][last].max() == pytest.approx(0.04, rel=0.02)
    assert truth["position"][rows["phase"] == 1, 2].min() > 0.2 + 0.01 + 0.009
    assert np.diff(rows["progress"]).min() >= 0
    assert rows["progress"][-1] == pytest.approx(1, abs=1e-3)
    assert loop.controller.progress == 1
    assert switched == np.isin(rows["phase"], (3, 4)).tolist()


@pytest.mark.parametrize("phase", ["slide", "retract", "between"])
def test_a_stop_ends_the_job_and_a_start_begins_it_anew(phase):
    loop = in_stroke(Loop(job()), 0, "slide" if phase == "slide" else "retract")
    if phase == "between":
        loop.until_phase("move_to_start")
    loop.controller.stop()
    loop.until_rest(5).forget().run(1.0)
    assert loop.phases == ["hold"]
    assert not loop.controller.completed
    loop.controller.start()
    assert loop.until_phase("slide").telemetry["stroke"][-1] == 0


def test_a_fault_switches_the_tool_off_at_once_and_no_stroke_follows():
    loop = in_stroke(
        Loop(job(tool={"type": "ball", "radius": 0.01, "starts": "approach"})), 1, "approach"
    )
    assert loop.controller.tool_on
    loop.controller.trip("shutdown")
    assert not loop.controller.tool_on
    loop.until_rest(5).controller.clear_fault()
    assert loop.run(0.1).forget().run(1.0).phases == ["hold"]
    assert not loop.controller.tool_on


def test_a_live_force_holds_for_all_steps():
    loop = in_stroke(Loop(job()), 0, "slide")
    loop.controller.change({"force.target": 6})
    in_stroke(loop, 2, "slide").run(0.5)
    assert loop.truth["force"][-1] == pytest.approx(6, abs=0.2)
    assert [step.force.peak for step in loop.controller.scenario.job] == [6, 6, 6]


def test_a_streamed_path_replaces_the_job_and_is_in_the_root_frame():
    moved = {"part": {"position": [0, 0.1, 0.05], "rpy": [0, 0, 0.2]}}
    loop = in_stroke(Loop(job(**moved)), 1, "approach")
    loop.controller.follow(loop.controller.path_through([[0.5, 0, 0.25], [0.52, 0, 0.25]]))
    loop.forget().until(lambda: loop.controller.completed)
    slid = loop.truth["position"][loop.telemetry["phase"] == 4]
    assert slid[[0, -1]] == pytest.approx(np.array([[0.5, 0, 0.26], [0.52, 0, 0.26]]), abs=3e-4)


def test_the_part_carries_its_surface_and_its_path():
    rpy = [0.2, -0.1, 0.5]
    path = {"type": "line", "start": [0, 0, 0], "end": [0.04, 0, 0], "heading": [-1, 0, 0]}
    part = {"position": [0.55, 0, 0.2], "rpy": rpy}
    run = run_offline(on_table(path, part=part, surface={"type": "plane", "point": [0, 0, 0]}))
    x, _, z = pin.rpy.rpyToMatrix(*rpy).T
    end = sliding_truth(run)[-1]
    assert end["contact"] == pytest.approx([0.55, 0, 0.2] + 0.04 * x, abs=3e-4)
    assert end["normal"] == pytest.approx(z)
    assert degrees(end["heading"], -x) < 0.1


@pytest.mark.parametrize("base", ["six_joint", "position"])
def test_a_heading_is_held_in_one_step_and_free_in_the_next(base):
    steps = [{"path": line(0.08, -0.08, heading=how), "force": 15} for how in ("path", "free")]
    run = run_offline(on_table(None, base, job=steps, path__speed=0.1))
    slides = run.telemetry["phase"] == 4
    held, free = (run.truth["heading"][slides & (run.telemetry["stroke"] == i)] for i in (0, 1))
    assert degrees(held, [0, -1, 0]).max() < 1
    assert degrees(free[0], free[-1]) > 10


def test_a_pad_with_a_lead_angle_bears_on_its_front_rim():
    path = line(-0.04, 0.04, lead=0.1, speed=0.05)
    run = run_offline(on_table(path, "geared_six_joint", tool=PAD, plant__stiffness=3e5))
    truth = sliding_truth(run)
    assert by_stroke(run)[0, 0] < 1.5
    assert truth["force"][len(truth) // 2 :] == pytest.approx(15, abs=0.5)
    assert degrees(truth["axis"], [0, -np.sin(0.1), -np.cos(0.1)]).max() < 0.7
    assert (truth["contact"] - truth["position"])[:, 1] == pytest.approx(0.058, abs=0.006)
    assert truth["contact"][[0, -1], 1] == pytest.approx([-0.04, 0.04], abs=0.01)


def test_firm_tissue_that_rises_into_a_resting_probe_is_followed():
    run = run_offline(load_scenario("ultrasound", {"plant.stiffness": 3000}))
    assert run.completed
    assert (by_stroke(run)[:, 0] < [1.6, 0.5]).all()


def test_a_move_through_a_singular_pose_takes_no_friction_for_a_collision():
    start = [0, 0.3, 2.0, -1.0, -0.1, 0]
    run = run_offline(on_table(line(-0.02, 0.0), "geared_six_joint", plant__start=start))
    assert np.abs(run.telemetry["positions"][:, 4]).min() < 0.01
    assert run.completed


@pytest.mark.parametrize(("start", "rehearses"), [(0.0, True), (0.045, False)])
def test_a_geared_arm_does_not_rehearse_over_a_sharp_bend(start, rehearses, tmp_path):
    surface = blocks(tmp_path, [[-0.05, -0.05, -0.05], [0.05, 0.05, 0]])
    points = [[0, start, 0], [0, 0.05, 0], [0, 0.05, -0.02]]
    path = {"type": "polyline", "waypoints": points, "axis": [0, 0, -1]}
    scenario = job_on(surface, {"type": "ball", "radius": 0.01}, path)
    loop = Loop(changed(scenario, {"plant.arm": "ur", "robot.gearing": "geared"}))
    assert (loop.until_phase("press").telemetry["speed"].max() > 0) == rehearses


def test_each_stroke_learns_for_itself_and_all_are_kept_in_one_file(tmp_path):
    steps = [{"path": line(-0.1, 0.1, x, speed=0.1), "force": 15} for x in (0.52, 0.56)]
    control = {"learn": True, "learn_file": str(tmp_path / "learnt.npz")}
    scenario = on_table(None, "position", job=steps, control=control, plant__relief__waves=3e-4)
    errors = np.array([by_stroke(run_offline(scenario))[:, 0] for _ in range(4)])
    assert (errors[-1] < [0.8, 0.3] * errors[0]).all()
