"""Inputs of the kinds that users bring, from the command line. They are in test/cases."""

import re
import shutil
from pathlib import Path

import pytest
import trimesh

from compliant_control import load_scenario
from compliant_control.offline import run_offline

CASES = Path(__file__).parents[1] / "cases"


def task(name):
    return CASES / (name if name.endswith(".yaml") else f"{name}/task.yaml")


def sets(**settings):
    pairs = (("--set", f"{key.replace('__', '.')}={value}") for key, value in settings.items())
    return [word for pair in pairs for word in pair]


@pytest.mark.parametrize(
    "name",
    [
        "five_axis",
        "rail",
        "same_name",
        "xacro_find",
        "mesh_formats",
        "mesh_forms/two_bodies.yaml",
        "mesh_forms/relative_indices.yaml",
    ],
)
def test_a_task_that_can_be_done_passes_the_check_and_runs(verb, monkeypatch, name):
    monkeypatch.delenv("AMENT_PREFIX_PATH", raising=False)
    status, checked = verb("check", task(name))
    assert (status, checked["problems"], checked["warnings"]) == (0, [], [])
    status, result = verb("sim", task(name), "--offline")
    assert (status, result["passed"]) == (0, True)
    assert result["force_rms_error"] < 0.1


def test_a_thin_plate_is_pressed_on_the_face_that_facing_names(verb):
    status, checked = verb("check", task("thin_plate"))
    assert (status, [warning["kind"] for warning in checked["warnings"]]) == (0, ["thin_wall"])
    truth = run_offline(load_scenario(task("thin_plate"))).truth
    pressing = truth[truth["force"] > 14]
    assert pressing["contact"][:, 2] == pytest.approx(0.203, abs=3e-4)
    assert truth["peak_force"].max() == pytest.approx(15, abs=0.5)


@pytest.mark.parametrize("words", [["check"], ["sim", "--offline"]])
def test_without_facing_a_path_nearest_the_underside_is_refused(verb, words):
    status, result = verb(*words, task("thin_plate"), *sets(surface__facing="null"))
    assert status == 2
    assert re.search("nearest the underside.*3 mm thick.*surface.facing", result["error"])


@pytest.mark.parametrize("radius", [0.01, 0.0075, 0.006])
def test_a_wall_beside_the_path_is_named_and_the_advice_holds(verb, radius):
    given = task("beside_wall"), *sets(robot__tool_radius=radius)
    status, checked = verb("check", *given)
    message = checked["problems"][0]["message"]
    assert status == 1
    assert "the ball hits a wall beside the path" in message
    assert verb("sim", *given, "--offline")[1]["fault_message"] == message
    advised = re.search(r"robot.tool_radius to ([\d.]+), which fits", message)[1]
    result = verb("sim", task("beside_wall"), "--offline", *sets(robot__tool_radius=advised))[1]
    assert result["passed"]


@pytest.mark.parametrize("hole", [0.003, 0.0055])
def test_over_a_bolt_hole_the_advice_ends_at_once(verb, tmp_path, hole):
    plate = trimesh.creation.annulus(hole, 0.1, 0.02, sections=64).apply_translation([0, 0, -0.01])
    plate.export(tmp_path / "plate.stl")
    given = task("beside_wall"), *sets(surface__file=tmp_path / "plate.stl")
    status, checked = verb("check", *given)
    assert status == 1
    assert re.search("Lead the path.*smaller tool does not help", checked["problems"][0]["message"])


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("off_chain_sensor", {}, "sensor.frame is b, which does not move with the tool"),
        ("rail", {"control__motion_bandwidth": 900}, "cannot keep stable"),
        ("rail", {"plant__gearbox__stiffness": 1e4}, "needs a rotor"),
        ("rail", {"plant__joint_friction": [1, 1]}, "Give one for each"),
    ],
)
def test_check_and_sim_refuse_with_one_message(verb, name, settings, cause):
    given = task(name), *sets(**settings)
    checked = verb("check", *given)
    assert checked == verb("sim", *given, "--offline")
    assert checked[0] == 2
    assert cause in checked[1]["error"]


def test_a_start_that_is_walled_in_fails_the_check(verb, monkeypatch):
    monkeypatch.setattr("compliant_control.cspace.search.MOST_TESTS", 500)
    post = {"type": "box", "center": [0, -0.12, 0.4], "size": [0.02, 0.1, 3]}
    given = task("same_name"), *sets(obstacles__post=post, plant__start=[-2.6, -0.5, 1.0])
    status, checked = verb("check", *given)
    assert status == 1
    assert "no way leads there" in checked["problems"][0]["message"]
    assert verb("sim", *given, "--offline", *sets(check=False))[1]["fault"] == "unreachable"


def test_a_plane_counts_as_far_as_its_size(verb):
    def kinds(size):
        sized = sets(surface__size=size, surface__point=[0.5, 0, 0.1])
        status, result = verb("check", task("rail"), *sized)
        return result["error"] if status == 2 else [found["kind"] for found in result["problems"]]

    assert kinds([0.4, 2]) == []
    assert kinds([1.4, 2]) == ["collision"]
    assert "path runs 400 mm past the plane's end" in kinds([0.4, 1])


def test_a_coarse_mesh_gets_a_warning_with_its_ripple_and_the_fix_ends_it(verb, tmp_path):
    status, checked = verb("check", task("facets"))
    (warning,) = checked["warnings"]
    assert (status, warning["kind"]) == (0, "coarse_mesh")
    ripple = float(re.search(r"([\d.]+) N RMS", warning["message"])[1])
    error = verb("sim", task("facets"), "--offline")[1]["force_rms_error"]
    assert error == pytest.approx(ripple, rel=0.3)
    chord_error = float(re.search(r"chord error under ([\d.]+) mm", warning["message"])[1])
    sections = int(3.1416 * (25 / (2 * chord_error)) ** 0.5) + 1
    ends = [[-0.1, 0, -0.025], [0.1, 0, -0.025]]
    trimesh.creation.cylinder(0.025, segment=ends, sections=sections).export(tmp_path / "fine.stl")
    finer = sets(surface__file=tmp_path / "fine.stl")
    assert verb("check", task("facets"), *finer)[1]["warnings"] == []


def test_xacro_finds_a_package_beside_its_own_under_any_folder_name(verb, tmp_path):
    source = tmp_path / "src"
    shutil.copytree(CASES / "xacro_find/my_arm", source / "maker/arm-main")
    (source / "cell/urdf").mkdir(parents=True)
    (source / "cell/package.xml").write_text("<package><name>cell</name></package>")
    top = shutil.copy(CASES / "xacro_find/my_arm/urdf/top.xacro", source / "cell/urdf")
    assert verb("check", task("xacro_find"), *sets(robot__urdf=top))[0] == 0
    shutil.rmtree(source / "maker")
    error = verb("check", task("xacro_find"), *sets(robot__urdf=top))[1]["error"]
    assert "my_arm is neither sourced nor beside this file" in error


@pytest.mark.parametrize("scenario", [[], ["--scenario", task("rail")]])
def test_a_bag_with_only_a_wrench_gets_its_plot(verb, scenario):
    status, result = verb("report", CASES / "bag_parts/wrench_only", *scenario)
    assert (status, result["cycles"], result["peak_force"]) == (0, 50, pytest.approx(10))
    assert 'id="wrench-force"' in Path(result["report"]).read_text("utf-8")


@pytest.mark.parametrize("name", ["replay", "report"])
def test_the_urdf_is_taken_from_the_bag(verb, name):
    status, result = verb(name, CASES / "bag_parts/with_urdf", "--scenario", task("bag_parts"))
    assert (status, result["cycles"]) == (0, 50)


def test_a_bag_without_a_urdf_asks_for_one(verb):
    bag = CASES / "bag_parts/wrench_only"
    status, result = verb("replay", bag, "--scenario", task("bag_parts"))
    assert status == 2
    assert re.search("robot.urdf is missing.*has no robot_description", result["error"])
