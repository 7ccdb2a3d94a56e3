import numpy as np
import pytest
import trimesh
from support.meshes import TOP, ball, on_mesh, plate, raw

from compliant_control.errors import ScenarioError
from compliant_control.kernels import as_vec
from compliant_control.task.described import make_surface
from compliant_control.task.facets import make_facets, probe_facets
from compliant_control.task.laying import make_path
from compliant_control.task.mesh_formats import MAX_TRIANGLES
from compliant_control.task.outline import surface_mesh
from compliant_control.task.path import AXIS
from compliant_control.task.surface import normal_rate, probe


def assert_top_is_flat(scenario):
    surface = make_surface(scenario)
    for height in (-0.002, 0.0, 0.01, 0.025):
        distance, normal = probe(surface, as_vec(TOP + np.array([0.01, 0.01, height])))
        assert distance == pytest.approx(height, abs=2e-4)
        assert np.allclose(normal, (0, 0, 1), atol=0.02)


def top_of(mesh):
    return raw(mesh.vertices, mesh.faces[mesh.face_normals[:, 2] > 0.5])


def flipped(mesh, which=slice(None)):
    faces = mesh.faces.copy()
    faces[which] = faces[which, ::-1]
    return raw(mesh.vertices, faces)


def with_hole(mesh, radius):
    apart = np.linalg.norm(mesh.triangles_center - [0, 0.01, 0], axis=1)
    return raw(mesh.vertices, mesh.faces[apart > radius])


def fine_sheet():
    return top_of(plate()).subdivide_to_size(0.004)


FLAWS = {
    "flipped": lambda: flipped(plate()),
    "inconsistent": lambda: flipped(plate(), slice(None, None, 2)),
    "thin": lambda: plate(0.001),
    "sheet": lambda: flipped(top_of(plate())),
    "no side": lambda: flipped(raw(plate().vertices, plate().faces[1:])),
    "pinhole": lambda: with_hole(fine_sheet(), 0.0015),
    "degenerate": lambda: raw(plate().vertices, [*plate().faces, [0, 0, 1], plate().faces[4]]),
}


@pytest.mark.parametrize("flaw", FLAWS)
def test_a_flawed_mesh_works(tmp_path, flaw):
    assert_top_is_flat(on_mesh(tmp_path / "part.stl", FLAWS[flaw]()))


@pytest.mark.parametrize("name", ["part.STL", "part.obj", "part.ply"])
def test_formats_pose_and_scale(tmp_path, name):
    mesh = plate().apply_transform(trimesh.transformations.rotation_matrix(-1, [1, 0, 0]))
    scenario = on_mesh(tmp_path / name, mesh.apply_scale(1000), scale=0.001, rpy=[1, 0, 0])
    assert_top_is_flat(scenario)


def test_text_files_as_windows_tools_save_them(tmp_path):
    stl = trimesh.exchange.stl.export_stl_ascii(plate()).replace("solid", "solid Gehäuse", 1)
    obj = "mtllib a.mtl\nv -.1 -.1 0\nv .1 -.1 0\nv .1 .1 0\nv -.1 .1 0\nvt 0 0\nf 1/1 2/1 3/1 4/1"
    for name, text in (("part.stl", stl), ("part.obj", obj)):
        (tmp_path / name).write_bytes(text.replace("\n", "\r\n").encode("cp1252"))
        assert_top_is_flat(on_mesh(tmp_path / name))


def test_facing_chooses_the_side(tmp_path):
    surface = make_surface(on_mesh(tmp_path / "a.stl", top_of(plate()), facing=[0, 0, -1]))
    assert probe(surface, as_vec(TOP))[1].z == pytest.approx(-1)


@pytest.mark.parametrize(
    ("mesh", "settings", "cause"),
    [
        (lambda: plate().apply_scale(1000), {}, "millimetres.*scale: 0.001"),
        (plate, {"scale": 0.001}, "at scale 0.001"),
        (plate, {"position": [0, 0, 0]}, "from the path.*position"),
        (lambda: with_hole(fine_sheet(), 0.01), {}, r"hole or ends under the path, at \[0.8"),
        (lambda: raw(np.eye(3), [[0, 1, 1]]), {}, "no triangle"),
    ],
)
def test_a_mesh_that_cannot_work_is_refused(tmp_path, mesh, settings, cause):
    with pytest.raises(ScenarioError, match=f"part.stl: .*{cause}"):
        make_surface(on_mesh(tmp_path / "part.stl", mesh(), **settings))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.stl", bytes(80) + (MAX_TRIANGLES + 1).to_bytes(4, "little"), "over the limit"),
        ("a.ply", b"ply\nformat ascii 1.0\nelement face 2000001\n", "over the limit"),
        ("a.stl", plate().export(file_type="stl")[:-20], "cut short"),
        ("a.ply", plate().export(file_type="ply")[:-20], "not a whole PLY"),
        ("a.stl", b"", "no triangles"),
        ("a.obj", b"v 0 0 0\nv 1 0 nan\nv 0 1 0\nf 1 2 3\n", "no number"),
        ("a.sldprt", b"", "Export the part"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ScenarioError, match=cause):
        make_surface(on_mesh(tmp_path / name))


def test_facets_give_the_nearest_of_all_triangles():
    mesh = trimesh.creation.torus(0.3, 0.1, 11, 7)
    facets = make_facets(np.array(mesh.vertices), np.array(mesh.faces))
    for x in np.random.default_rng(0).uniform(-1, 1, (60, 3)) * [0.45, 0.45, 0.15]:
        points = trimesh.triangles.closest_point(mesh.triangles, np.tile(x, (len(mesh.faces), 1)))
        distance, normal = probe_facets(facets, as_vec(x))
        assert abs(distance) == pytest.approx(np.linalg.norm(points - x, axis=1).min())
        assert np.linalg.norm(points - (x - distance * np.array(normal)), axis=1).min() < 1e-9
        in_torus = np.hypot(np.hypot(*x[:2]) - 0.3, x[2]) - 0.1
        assert abs(in_torus) < 0.025 or distance * in_torus > 0


def test_normal_curvature_and_axis_are_smooth_across_long_facets(tmp_path):
    rod = trimesh.creation.cylinder(0.15, segment=[[0, -0.2, -0.15], [0, 0.2, -0.15]], sections=48)
    scenario = on_mesh(tmp_path / "rod.stl", rod)
    surface, step = make_surface(scenario), 2e-4
    path = make_path(scenario, surface)
    turning = np.linalg.norm(np.diff(path.rows[:, AXIS:], axis=0), axis=1) / path.step
    assert turning.max() < 1.2 / 0.15
    points = [as_vec([x, 0.01, 0.5]) for x in np.arange(0.77, 0.83, step)]
    normals = np.array([probe(surface, x)[1] for x in points])
    rates = np.array([normal_rate(surface, x, as_vec([1, 0, 0])) for x in points])
    assert np.abs(np.diff(normals, axis=0)).max() < 0.05 * 2 * np.pi / 48
    assert np.abs(np.diff(rates, axis=0)).max() < 0.1 * np.abs(rates).max()
    assert np.allclose(
        np.gradient(normals, step, axis=0)[1:-1], rates[1:-1], atol=0.02 * np.abs(rates).max()
    )


def test_the_field_holds_far_from_the_surface_and_a_big_mesh_is_drawn_coarser(tmp_path):
    scenario = on_mesh(tmp_path / "ball.ply", ball(4))
    surface, center = make_surface(scenario), TOP - [0, 0, 0.3]
    outward = np.array([0.36, 0.48, 0.8])
    for height in (0.02, 0.1, 0.3, 2.0):
        distance, normal = probe(surface, as_vec(center + (0.3 + height) * outward))
        assert distance == pytest.approx(height, abs=0.004, rel=0.02)
        assert outward @ tuple(normal) > 0.99
    vertices, triangles = surface_mesh(surface, [make_path(scenario, surface)], cells=10)
    assert 100 < len(triangles) <= 800
    assert np.allclose(np.linalg.norm(vertices - center, axis=1), 0.3)
