"""A disc on the surface, against the closed forms of an elastic foundation."""

import numpy as np
import pytest
import trimesh
from scipy.integrate import quad
from support.bench import needs_mujoco, on_both_engines
from support.tool_bench import DISC, FLOOR, RADIUS, ToolBench, mesh_file

from compliant_control.errors import ScenarioError

K = 16e3
DOWN = np.array([0, 0, -20.0, 0, 0, 0])


def foundation(depth_at):
    """The force and the centre of pressure of a true disc, whose depth depends on x alone."""

    def pressure(x):
        return K * max(depth_at(x), 0) * 2 * np.sqrt(RADIUS**2 - x**2) / (np.pi * RADIUS**2)

    force = quad(pressure, -RADIUS, RADIUS, limit=200)[0]
    return force, quad(lambda x: x * pressure(x), -RADIUS, RADIUS, limit=200)[0] / force


@on_both_engines
def test_a_flat_pad_has_the_stiffness_and_a_quarter_of_it_times_r_squared(engine):
    bench = ToolBench(DISC, [0, 0, -0.002], tilt=[0.006, 0.008, 0], engine=engine, stiffness=K)
    moment = -K * RADIUS**2 / 4 * np.array([0.006, 0.008, 0])
    assert bench.wrench() == pytest.approx([0, 0, K * 0.002, *moment], abs=1e-4)
    assert bench.truth["force"] == pytest.approx(K * 0.002)
    lever = bench.truth["contact"] - bench.truth["position"]
    assert np.cross(lever, [0, 0, K * 0.002]) == pytest.approx(moment, abs=1e-4)


@pytest.mark.parametrize(("degrees", "wetted"), [(2, 1.5), (5, 1.0), (15, 0.6), (15, 0.3)])
def test_on_its_rim_it_bears_as_a_true_disc(degrees, wetted):
    slope = np.sin(np.radians(degrees))
    height = (1 - wetted) * RADIUS * slope
    bench = ToolBench(DISC, [0, 0, height], tilt=[0, np.radians(degrees), 0], stiffness=K)
    force, center = foundation(lambda x: x * slope - height)
    lever = bench.truth["contact"] - bench.truth["position"]
    assert bench.truth["force"] == pytest.approx(force, rel=0.08)
    assert np.linalg.norm(lever) == pytest.approx(center, abs=0.03 * RADIUS)


@pytest.mark.parametrize("height", [1e-5, -2e-4])
def test_the_very_rim_touches_first(height):
    bench = ToolBench(DISC, [0, 0, RADIUS * np.sin(0.2) + height], tilt=[0, 0.2, 0])
    assert (bench.truth["force"] > 0) == (height < 0)


def test_on_a_dome_it_bears_on_the_cap():
    dome = {"type": "sphere", "center": [0, 0, -0.5], "radius": 0.5}
    bench = ToolBench(DISC, [0, 0, -0.003], dome, stiffness=K)
    assert bench.truth["force"] == pytest.approx(K * 0.5 * 0.003**2 / RADIUS**2, rel=0.03)


def test_it_bridges_a_hole(tmp_path):
    ring = trimesh.creation.annulus(0.028, 0.2, 0.02).apply_translation([0, 0, -0.01])
    bench = ToolBench(DISC, [0, 0, -0.001], mesh_file(tmp_path, ring), stiffness=K)
    assert bench.truth["force"] == pytest.approx(16 * (1 - (0.028 / RADIUS) ** 2), rel=0.05)
    assert bench.truth["normal"] == pytest.approx([0, 0, 1])


@on_both_engines
def test_a_leading_rim_crosses_a_hole_without_catching(tmp_path, engine):
    ring = trimesh.creation.annulus(0.015, 0.3, 0.02).apply_translation([0.08, 0, -0.01])
    part = mesh_file(tmp_path, ring)
    bench = ToolBench(DISC, [0, 0, 0], part, [0, 0.05, 0], engine=engine, stiffness=K, friction=0)
    truth = bench.carry(0.3, [0.3, 0, 0])
    assert truth["normal"] == pytest.approx(np.tile([0, 0, 1], (300, 1)), abs=1e-6)
    assert 0.6 < truth["force"][50:].min() / truth["force"][50:].max() < 0.95


def test_over_an_edge_half_of_it_bears(tmp_path):
    block = trimesh.creation.box(bounds=[[-0.2, -0.2, -0.02], [1e-3, 0.2, 0]])
    bench = ToolBench(DISC, [0, 0, -0.001], mesh_file(tmp_path, block), stiffness=K)
    assert bench.truth["force"] == pytest.approx(8, rel=0.15)
    assert bench.wrench()[4] == pytest.approx(8 * 4 * RADIUS / (3 * np.pi), rel=0.05)


@on_both_engines
def test_it_sinks_with_its_damping_into_a_surface_that_breathes(engine):
    relief = {"breathing": 0.005, "breathing_rate": 2}
    bench = ToolBench(DISC, [0, 0, -0.02], engine=engine, stiffness=300, damping=40, relief=relief)
    truth = bench.carry(0.1)[10:]
    depth = 0.005 * np.sin(4 * np.pi * truth["time"]) - truth["position"][:, 2] + bench.top[2]
    expected = 300 * depth + 40 * np.gradient(depth, 0.001)
    assert truth["force"] == pytest.approx(expected, abs=0.03)


@on_both_engines
@pytest.mark.parametrize("arm", ["rigid", "ur"])
def test_pushed_down_it_settles_flat(engine, arm):
    plant = {"engine": engine, "stiffness": 1e6, "arm": arm, "friction": 0}
    bench = ToolBench(DISC, [0, 0, 0.0003], tilt=[0, 0.004, 0], **plant)
    truth = bench.apply(0.5, DOWN, damping=10 if arm == "ur" else 40)[-50:]
    assert np.ptp(truth["force"]) < 0.5
    if arm == "rigid":
        assert truth["force"] == pytest.approx(20, abs=0.3)
        assert truth["axis"][-1] == pytest.approx([0, 0, -1], abs=1e-3)


@on_both_engines
@pytest.mark.parametrize("stiffness", [300, 1e6])
def test_under_position_commands_it_comes_to_rest(engine, stiffness):
    plant = {"engine": engine, "stiffness": stiffness, "more": {"driver.interface": "position"}}
    bench = ToolBench(DISC, [0, 0, -2e-4], **plant)
    truth = bench.drive(0.5, lambda: bench.start)[-50:]
    depth = bench.top[2] - truth["position"][:, 2]
    assert truth["force"].min() > 0
    assert np.ptp(truth["force"]) < 0.03 * truth["force"].mean()
    assert truth["force"] == pytest.approx(stiffness * depth, rel=0.05)


@on_both_engines
def test_friction_resists_a_twist_up_to_two_thirds_of_mu_f_r(engine):
    bound = 2 / 3 * 0.3 * 20 * RADIUS
    for share in (0.7, 1.2):
        bench = ToolBench(DISC, [0, 0, -20 / 1e5], engine=engine)
        heading = bench.apply(0.1, DOWN + np.eye(6)[5] * share * bound)["heading"]
        assert bench.wrench()[5] == pytest.approx(-min(share, 1) * bound, rel=0.03)
        assert (abs(heading[-1, 1] - heading[50, 1]) > 1e-4) == (share > 1)


@on_both_engines
def test_spinning_flat_it_feels_a_torque_and_on_its_rim_a_drag(engine):
    tool = {"rim_speed": 6, "pull": 0}
    flat = ToolBench(DISC, [0, 0, -0.001], engine=engine, stiffness=K, tool=tool)
    flat.carry(0.35)
    wrench = flat.wrench()
    assert wrench[:2] == pytest.approx([0, 0], abs=0.15)
    assert wrench[5] == pytest.approx(2 / 3 * 0.3 * wrench[2] * RADIUS, rel=0.02)
    rim = ToolBench(DISC, [0, 0, 0.011], tilt=[0, 0.2, 0], engine=engine, stiffness=1e6, tool=tool)
    rim.carry(0.35)
    wrench = rim.wrench()
    assert wrench[2] > 5
    assert wrench[:2] / wrench[2] == pytest.approx([0, 0.3], abs=0.015)  # The rim runs along −y.


@needs_mujoco
def test_the_engines_agree_on_a_slide_over_a_wavy_dome():
    def slide(engine):
        dome = {"type": "sphere", "center": [0, 0, -1], "radius": 1}
        plant = {"engine": engine, "stiffness": K, "relief": {"waves": 2e-4}}
        bench = ToolBench(DISC, [0, 0, -0.002], dome, **plant)
        bench.carry(0.25, [0.1, 0.05, 0])
        return bench.wrench()

    ours, theirs = slide("pinocchio"), slide("mujoco")
    assert ours[2] > 5
    assert theirs[:3] == pytest.approx(ours[:3], abs=0.1)
    assert theirs[3:] == pytest.approx(ours[3:], abs=0.005)


def test_the_part_carries_the_true_surface():
    part = {"part": {"position": [0, 0, 0.003]}}
    bench = ToolBench(DISC, [0, 0, 0], FLOOR, more=part, stiffness=K, surface_offset=[0, 0, -1e-3])
    assert bench.truth["force"] == pytest.approx(K * 0.002)


@pytest.mark.parametrize(
    ("plant", "words"),
    [
        ({"contact": "rigid"}, "Set plant.contact to spring"),
        ({"tool": {"pad_radius": 0}}, "pad_radius is 0"),
        ({"tool": {"switched": True, "start_time": 1}}, "Remove one of them"),
    ],
)
def test_what_cannot_work_is_refused(plant, words):
    with pytest.raises(ScenarioError, match=words):
        ToolBench(DISC, [0, 0, 0.01], **plant)


def test_a_switched_tool_runs_up_and_down_with_no_jump_in_phase():
    tool = {"vibration": 2, "axial": 0, "frequency": 20, "switched": True}
    bench = ToolBench(DISC, [0, 0, 0.05], tool=tool)
    level, levels, shakes = 0.0, [], []
    for on, cycles in [(False, 20), (True, 200), (False, 100), (True, 250), (False, 330)]:
        for _ in range(cycles):
            bench.plant.switch_tool(on)
            bench.plant.advance(bench.arm.gravity_torque(bench.plant.positions))
            level = np.clip(level + (1 if on else -1) / 300, 0, 1)
            levels.append(level)
            shakes.append(complex(*bench.plant.wrench[:2]))
    levels = np.array(levels)
    phase = 2 * np.pi * 20 * 0.001 * (np.cumsum(levels) - levels / 2)
    assert shakes == pytest.approx(2 * levels**2 * np.exp(1j * phase), abs=1e-6)
