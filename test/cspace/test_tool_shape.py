"""The check and the planner see a disc or a cylinder against the true part."""

import re
from itertools import pairwise

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation
from support.blocks import CUTTER, FLOOR, PAD, PART, SLAB, blocks, job_on, line

from compliant_control.cspace.check import Check
from compliant_control.cspace.cover import balls_around
from compliant_control.cspace.direct import DirectPlanner
from compliant_control.cspace.links import Links
from compliant_control.cspace.solids import Solid, coal, distance
from compliant_control.model.inverse_kinematics import finish
from compliant_control.plant.start import start_positions
from compliant_control.task.described import make_surface
from compliant_control.task.facets import make_facets

ALONG = line([0, -0.05, 0], [0, 0.05, 0])
WALL = [[0, -0.05, 0], [0.04, 0.05, 0.03]]


def problem_of(scenario):
    (problem,) = Check(scenario).verdict().problems
    return problem


def depth(problem):
    return float(re.search(r"is ([\d.]+) mm inside", problem.message)[1])


def box(bounds):
    low, high = np.array(bounds, float)
    placement = np.eye(4)
    placement[:3, 3] = (low + high) / 2
    return Solid("", coal.Box(*(high - low)), placement)


@pytest.mark.parametrize(
    "shape", [coal.Cylinder(0.04, 0.01), coal.Capsule(0.01, 0.05), coal.Box(0.02, 0.03, 0.06)]
)
def test_the_distance_to_triangles_is_that_of_coal(shape):
    mesh = trimesh.creation.box(bounds=WALL).subdivide()
    links = Links([Solid("", shape, np.eye(4))], make_facets(mesh.vertices, mesh.faces))
    poses = np.tile(np.eye(4), (60, 1, 1))
    poses[:, :3, :3] = Rotation.random(60, random_state=1).as_matrix()
    poses[:, :3, 3] = np.random.default_rng(0).uniform(-0.1, 0.1, (60, 3))
    wall = box(WALL)
    true = np.array([distance(Solid("", shape, at), at, wall, wall.placement) for at in poses])
    found = links.distances(poses[:, None], 1.0)[:, 0]
    assert np.array_equal(found > 0, true > 0) and (true < 0).any()
    least = 0.8 if isinstance(shape, coal.Box) else 1.0
    assert np.all((least * true - 2e-4 < found) & (found < true + 2e-4) | (true < 0))


def test_a_pad_in_a_bowl_is_inside_it_by_the_sagitta():
    def in_bowl(radius):
        bowl = {"type": "sphere", "center": [0, 0, 0.13], "radius": 0.13, "concave": True}
        return job_on(bowl, PAD | {"radius": radius}, line([0, -0.01, 0], [0, 0.01, 0]))

    problem = problem_of(in_bowl(0.0625))
    assert depth(problem) == pytest.approx(130 - np.sqrt(130**2 - 62.5**2), abs=0.6)
    assert Check(in_bowl(0.03)).verdict().feasible


@pytest.mark.parametrize(
    ("x", "height", "inside"), [(0.035, 0.03, 5), (0.045, 0.03, None), (0.035, 0.003, None)]
)
def test_a_pad_hits_a_rib_beside_its_path_that_is_higher_than_it_gives(tmp_path, x, height, inside):
    rib = [[x, 0.06, 0], [x + 0.002, 0.09, height]]
    path = line([0, -0.05, 0], [0, 0.1, 0], axis=[0, 0, -1])
    problems = Check(job_on(blocks(tmp_path, SLAB, rib), PAD, path)).verdict().problems
    assert [depth(p) for p in problems] == pytest.approx([inside] * bool(inside), abs=1)
    assert all(0.04 < p.place.point[1] < 0.11 and "tool.radius" in p.message for p in problems)


def test_the_raised_side_of_a_leaning_pad_clears_what_is_lower_than_it(tmp_path):
    def over(height):
        rib = [[-0.01, 0.1, 0], [0.01, 0.102, height]]
        path = line([0, -0.05, 0], [0, 0.03, 0], tilt=0.2, tilt_toward=[0, 1, 0])
        return Check(job_on(blocks(tmp_path, SLAB, rib), PAD, path)).verdict().feasible

    assert [over(0.012), over(0.03)] == [True, False]


def test_a_cutter_must_keep_its_end_off_the_floor_and_have_room_to_hover(tmp_path):
    def at(height, *more):
        path = line([0, -0.03, height], [0, 0.03, height])
        return job_on(blocks(tmp_path, SLAB, WALL, *more), CUTTER, path)

    assert Check(at(0.012)).verdict().feasible
    problem = problem_of(at(0.007))
    assert "end" in problem.message and depth(problem) == pytest.approx(3, abs=0.2)
    opposite = [[-0.04, -0.05, 0], [-0.02, 0.05, 0.03]]
    assert "no room to hover" in problem_of(at(0.012, opposite)).message


def test_the_rim_of_a_pad_hits_an_obstacle():
    pin = {
        "type": "sphere",
        "center": (PART + np.array([0.043, 0, 0.008])).tolist(),
        "radius": 0.005,
    }
    problem = problem_of(job_on(FLOOR, PAD, ALONG, settings={"obstacles.pin": pin}))
    assert "the tool hits the obstacle pin" in problem.message


def test_balls_hold_a_pad_and_do_not_bulge_far_from_it():
    balls = balls_around(coal.Cylinder(0.06, 0.015), flat=True)
    centers, radii = map(np.array, zip(*balls, strict=True))
    points = np.random.default_rng(0).uniform(-1, 1, (5000, 3)) * [0.06, 0.06, 0.0075]
    points = points[np.hypot(*points.T[:2]) < 0.06]
    assert (np.linalg.norm(points[:, None] - centers, axis=2) <= radii).any(axis=1).all()
    assert radii.max() < 0.022


def test_a_cutter_gets_from_above_to_one_wall_and_over_the_part_to_the_other(tmp_path):
    sides = (line([x, -0.03, 0.012], [x, 0.03, 0.012]) for x in (0, 0.04))
    scenario = job_on(blocks(tmp_path, SLAB, WALL), CUTTER, *sides)
    check = Check(scenario)
    arm = check.arm
    planner = DirectPlanner.of(scenario, arm, make_surface(scenario))
    waypoints = [start_positions(scenario, arm)]
    for stroke in check.job.strokes:
        waypoints += finish(planner.route(waypoints[-1], stroke.path))[1:]
    cutter = Solid("", coal.Cylinder(0.005, 0.02), np.eye(4))
    parts = [box(PART + bounds) for bounds in (SLAB, WALL)]
    poses = [arm.tool_pose(q).homogeneous for leg in pairwise(waypoints) for q in np.linspace(*leg)]
    gaps = [distance(cutter, at, part, part.placement) for at in poses for part in parts]
    assert min(gaps) > 0.0009
    assert poses[-1][:3, 3] - PART == pytest.approx([0.065, -0.03, 0.012], abs=5e-4)
    assert check.verdict().feasible
