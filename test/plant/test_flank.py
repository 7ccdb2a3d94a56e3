"""A cylinder against walls, corners and floors."""

import numpy as np
import pytest
import trimesh
from support.bench import on_both_engines
from support.tool_bench import CUTTER, FLOOR, ToolBench, mesh_file

K = 1e5
R = CUTTER["radius"]
HALF = CUTTER["length"] / 2
WALL = {"type": "plane", "point": [0, 0, 0], "normal": [1, 0, 0]}


def block(low, high):
    return trimesh.creation.box(bounds=[low, high])


def plate(bottom=-0.003, top=0.003):
    """Its wall faces +x, and ends in a corner at the origin."""
    return block([-0.1, -0.1, bottom], [0, 0, top])


@pytest.mark.parametrize("heights", [(-0.05, 0.05), (-0.003, 0.003), (0.0101, 0.0106)])
def test_a_wall_of_any_height_has_the_stiffness(tmp_path, heights):
    bench = ToolBench(CUTTER, [R - 2e-4, -0.03, 0], mesh_file(tmp_path, plate(*heights)))
    assert bench.wrench() == pytest.approx([20, 0, 0, 0, 20 * np.mean(heights), 0], abs=1e-3)
    assert bench.truth["contact"] - bench.top == pytest.approx(
        [-2e-4, -0.03, np.mean(heights)], abs=1e-6
    )


@pytest.mark.parametrize("faceted", [False, True])
def test_tilted_against_a_tall_wall_it_is_righted(tmp_path, faceted):
    wall = mesh_file(tmp_path, plate(-0.05, 0.05)) if faceted else WALL
    bench = ToolBench(CUTTER, [R - 4e-4, -0.03, 0], wall, [0, 0.01, 0])
    moment = -K * (2 * HALF) ** 2 / 12 * 0.01 + 40 * R * 0.01  # The contact is below the origin.
    assert bench.wrench()[:3] == pytest.approx([40, 0, 0], abs=0.03)
    assert bench.wrench()[4] == pytest.approx(moment, rel=0.015)


def test_it_rounds_a_convex_corner(tmp_path):
    outward = np.array([0.6, 0.8, 0])
    bench = ToolBench(CUTTER, (R - 2e-4) * outward, mesh_file(tmp_path, plate()))
    assert bench.wrench()[:3] == pytest.approx(20 * outward, abs=1e-3)
    assert bench.truth["normal"] == pytest.approx(outward, abs=1e-5)


def test_in_an_inner_corner_both_walls_push(tmp_path):
    walls = plate() + block([-0.1, -0.2, -0.003], [0.1, -0.1, 0.003])
    bench = ToolBench(CUTTER, [R - 2e-4, R - 0.1001, 0], mesh_file(tmp_path, walls))
    assert bench.wrench()[:3] == pytest.approx([20, 10, 0], abs=1e-2)


def test_in_a_pocket_the_floor_and_the_wall_push(tmp_path):
    pocket = plate(0, 0.004) + block([0, -0.1, -0.01], [0.1, 0, 0])
    bench = ToolBench(CUTTER, [R - 1e-4, -0.03, HALF - 3e-4], mesh_file(tmp_path, pocket))
    assert bench.wrench()[:3] == pytest.approx([10, 0, 30], abs=1)


@pytest.mark.parametrize(("x", "share"), [(-0.02, 1), (-R - 1e-4, 1), (1e-4, 0.45)])
def test_pushed_down_its_end_bears_and_no_wall_throws_it_out(tmp_path, x, share):
    bench = ToolBench(CUTTER, [x, -0.03, HALF + 0.003 - 1e-4], mesh_file(tmp_path, plate()))
    assert bench.wrench()[:3] == pytest.approx([0, 0, 10 * share], abs=0.5)


def test_its_end_bears_on_a_plane():
    assert ToolBench(CUTTER, [0, 0, HALF - 1e-4], FLOOR).truth["force"] == pytest.approx(10)


@on_both_engines
@pytest.mark.parametrize(
    ("rim_speed", "travel", "drag"),
    [(0, 0.05, -0.3), (5, 0.05, -0.3), (5, -0.05, -0.3), (0, -0.05, 0.3)],
)
def test_a_spinning_cutter_drags_one_way_whichever_way_it_travels(
    tmp_path, engine, rim_speed, travel, drag
):
    plant = {"engine": engine, "stiffness": 1e4, "tool": {"rim_speed": rim_speed}}
    bench = ToolBench(CUTTER, [R - 1e-3, -0.03, 0], mesh_file(tmp_path, plate()), **plant)
    bench.carry(0.1, [0, travel, 0])
    wrench = bench.wrench()
    assert wrench[0] == pytest.approx(10, abs=1)
    assert wrench[1] / wrench[0] == pytest.approx(drag, abs=0.005)
    assert wrench[5] == pytest.approx(-R * wrench[1], rel=0.02)
