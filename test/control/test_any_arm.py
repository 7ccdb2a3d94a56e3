"""Arms other than the dissertation's, on the same default gains."""

import numpy as np
import pinocchio as pin
import pytest
from support.arms import ARMS, arm_scenario, urdf_of
from support.loop import Loop, rough

from compliant_control import Controller, load_scenario
from compliant_control.errors import ScenarioError
from compliant_control.offline import run_offline
from compliant_control.report.metrics import summarize
from compliant_control.scenario import changed


def edited(tmp_path, arm, old, new, overrides=None, name="arm.urdf"):
    text = urdf_of(arm).read_text()
    assert old in text
    (tmp_path / name).write_text(text.replace(old, new, 1))
    return arm_scenario(arm, overrides={"robot.urdf": str(tmp_path / name)} | (overrides or {}))


@pytest.mark.parametrize("arm", ARMS)
@pytest.mark.parametrize(("rate", "most"), [(1000, 0.5), (500, 1.0), (250, 1.0)])
def test_every_arm_is_accurate_and_stable_at_every_rate(arm, rate, most):
    settings = {"control.rate": rate, "plant.delay": max(0.002, 1 / rate), "force.target": 15}
    summary = summarize(run_offline(rough(arm, settings | {"path.laps": 0.5})))
    assert summary["completed"], summary["fault_message"]
    assert summary["force_rms_error"] < most


@pytest.mark.parametrize(
    ("arm", "rate", "friction"), [("xarm7", 500, 0.3), ("xarm7", 500, 0.4), ("panda", 250, 0.55)]
)
def test_friction_that_folds_a_light_wrist_does_not_make_it_ring(arm, rate, friction):
    settings = {"control.rate": rate, "plant.delay": 1 / rate, "plant.friction": friction}
    summary = summarize(run_offline(rough(arm, settings | {"force.target": 15})))
    assert summary["completed"], summary["fault_message"]
    assert summary["force_rms_error"] < 0.4
    assert summary["path_rms_error"] < 0.5e-3


@pytest.mark.parametrize("mass_scale", [0.8, 1.2])
def test_a_delay_that_nobody_declared_does_not_ring_for_long(mass_scale):
    late = {"plant.delay": 0.004, "plant.stiffness": 1e6, "plant.mass_scale": mass_scale}
    assert Loop(rough("three_joint", late)).into_slide().forget().run(3).force_error() < 0.6


@pytest.mark.parametrize("tilt", [0, 0.3])
def test_the_tool_axis_follows_the_normal(tilt):
    loop = (
        Loop(arm_scenario("six_joint", overrides={"path.tilt": tilt, "path.radius": 0.05}))
        .into_slide()
        .run(1)
    )
    axis = loop.controller.arm.tool_pose(loop.plant.positions).rotation[:, 2]
    assert np.arccos(-axis @ loop.truth["normal"][-1]) == pytest.approx(tilt, abs=0.005)


@pytest.mark.parametrize("joints", [4, 5])
def test_locked_joints_keep_their_mass(joints):
    whole = Controller(arm_scenario("six_joint")).arm
    fewer = {"robot.joints": list(whole.chain[:joints]), "robot.rotor_inertia": 0.1}
    loop = Loop(arm_scenario("six_joint", overrides=fewer)).into_slide()
    q = loop.plant.positions
    gravity = whole.gravity_torque(np.append(q, np.zeros(6 - joints)))[:joints]
    assert loop.controller.arm.gravity_torque(q) == pytest.approx(gravity)
    assert loop.force_error() < 0.1


def test_the_elbow_of_seven_joints_does_not_drift_in_ten_minutes():
    loop = Loop(rough("panda", {"path.laps": 100, "control.rate": 500, "force.target": 15}))
    controller, plant, laps = loop.into_slide().controller, loop.plant, {}
    feed, lap_length = (
        controller.system.pipeline.generator.source.scaling,
        controller.path.lap_length,
    )
    while plant.time < 605:
        plant.advance(
            controller.step(plant.time, plant.positions, plant.velocities, plant.wrench).torque
        )
        if (lap := int(feed.s / lap_length)) not in laps:
            laps[lap] = plant.positions.copy()
    assert np.abs(laps[95] - laps[3]).max() < 0.01


def test_geometry_stays_in_the_root_frame_on_a_pedestal(tmp_path):
    root, shift, rpy = Controller(load_scenario()).arm.root_frame, [0.3, -0.2, 0.4], [0, 0.2, 1.0]
    pedestal = (
        f'<link name="floor"/><joint name="stand" type="fixed"><parent link="floor"/>'
        f'<child link="{root}"/><origin xyz="0.3 -0.2 0.4" rpy="0 0.2 1"/></joint></robot>'
    )
    top = pin.rpy.rpyToMatrix(*rpy) @ [0.8, 0, 0.5] + shift
    task = {"surface": {"type": "plane", "point": top.tolist()}, "path.center": top.tolist()}
    loop = Loop(edited(tmp_path, "three_joint", "</robot>", pedestal, task)).into_slide()
    offset = loop.truth["position"][-1] - top
    assert (np.hypot(*offset[:2]), offset[2]) == pytest.approx((0.1, 0.01), abs=5e-4)
    assert loop.force_error() < 0.1


MIMIC = (
    '<link name="finger"/><joint name="grip" type="revolute"><parent link="tool"/>'
    '<child link="finger"/><mimic joint="joint_1"/><limit effort="1" velocity="1"/></joint></robot>'
)
MESH = '<visual><geometry><mesh filename="package://absent/arm.stl"/></geometry></visual></link>'
XACRO = '<robot xmlns:xacro="http://www.ros.org/wiki/xacro" name="${\'a\' * 2}" old_'
RAIL = (
    '<link name="floor"/><joint name="rail" type="prismatic"><parent link="floor"/>'
    '<child link="base"/><axis xyz="0 1 0"/>'
    '<limit lower="-0.5" upper="0.5" effort="800" velocity="1"/></joint></robot>'
)


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ('type="revolute"', 'type="continuous"', "arm.urdf"),
        ("</robot>", MIMIC, "arm.urdf"),
        ("</robot>", RAIL, "arm.urdf"),
        ("</link>", MESH, "arm.urdf"),
        ("<robot ", XACRO, "arm.urdf.xacro"),
    ],
    ids=["continuous", "mimic", "prismatic", "absent mesh", "xacro"],
)
def test_urdf_features_load_and_run(tmp_path, old, new, name):
    assert (
        Loop(edited(tmp_path, "three_joint", old, new, name=name)).into_slide().force_error() < 0.1
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("</joint>", '<mimic joint="joint_2"/></joint>', "joint joint_1 mimics"),
        ('type="revolute"', 'type="floating"', "joint joint_1 is floating"),
        ('<mass value="7', '<mass value="x7', "link link_3"),
    ],
)
def test_a_urdf_that_cannot_work_names_the_element(tmp_path, old, new, message):
    with pytest.raises(ScenarioError, match=message):
        Controller(edited(tmp_path, "three_joint", old, new))


def test_a_last_link_with_no_inertia_is_named(tmp_path):
    (tmp_path / "a.urdf").write_text(urdf_of("three_joint").read_text().replace("inertial>", "x>"))
    with pytest.raises(ScenarioError, match="Give link link_3 an <inertial>"):
        Controller(load_scenario("default", {"robot.urdf": str(tmp_path / "a.urdf")}))


@pytest.mark.parametrize(
    ("overrides", "hint"),
    [
        ({"robot.tool_frame": "tol"}, "Did you mean tool"),
        ({"sensor.frame": "link3"}, "Did you mean link_3"),
        ({"robot.joints": ["joint_1", "joint2", "joint_3"]}, "Did you mean joint_2"),
        ({"sensor.sing": "by_tool"}, "Did you mean sign"),
    ],
)
def test_a_misspelt_name_is_refused_with_the_nearest(overrides, hint):
    with pytest.raises(ScenarioError, match=hint):
        Controller(changed(load_scenario(), overrides))


@pytest.mark.parametrize("arm", ["three_joint", "six_joint", "panda"])
def test_a_path_out_of_reach_ends_in_a_fault_with_bounded_torque(arm):
    x, y, z = ARMS[arm].top
    line = {"type": "line", "start": [x, y, z], "end": [x + 1, y, z], "speed": 0.1}
    near = arm_scenario(arm, "plane", {"path": line | {"end": [x + 0.1, y, z]}})
    loop = Loop(changed(near, {"path.end": line["end"]}), truth=near)
    assert loop.until_fault() in ("path_error", "speed_limit", "joint_limit")
    rows = loop.telemetry[loop.telemetry["fault"] == 0]
    assert np.abs(rows["torque"] / loop.controller.arm.torque_limit).max() < 0.9
    assert loop.peak_force < 40


def test_a_joint_stops_short_of_its_limit(tmp_path):
    limit = '<limit lower="-1" upper="0.1" effort="200" velocity="2"/><unused '
    loop = Loop(edited(tmp_path, "three_joint", "<limit ", limit), arm_scenario("three_joint"))
    assert loop.until_fault() == "joint_limit"
    assert 0.05 < loop.telemetry["positions"][:, 0].max() < 0.1
