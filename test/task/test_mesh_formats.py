"""Parts as CAD tools and scanners save them."""

from pathlib import Path

import numpy as np
import pytest
import trimesh
from support.meshes import TOP, on_mesh, plate

from compliant_control.errors import ScenarioError
from compliant_control.scenario import task
from compliant_control.task.described import make_surface
from compliant_control.task.laying import make_path
from compliant_control.task.mesh import workpiece
from compliant_control.task.mesh_file import read_mesh, with_mesh_inside
from compliant_control.task.path import AXIS, NORMAL

FORMS = Path(__file__).parents[1] / "cases/mesh_forms"
NOTCHED = [[300, 0, 0], [300, 100, 0], [100, 100, 0], [100, 300, 0], [0, 300, 0], [0, 0, 0]]
NUMBERS = " ".join(map(str, np.ravel(NOTCHED)))
COLLADA = f"""<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit name="millimeter" meter="0.001"/></asset>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a" count="18">{NUMBERS}</float_array><technique_common>
<accessor source="#a" count="6" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<polylist count="1"><input semantic="VERTEX" source="#v" offset="0"/><vcount>6</vcount>
<p>0 1 2 3 4 5</p></polylist></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node><translate>0 0 7</translate>
<instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>"""
PLY = (
    "ply\nformat ascii 1.0\nelement vertex 6\nproperty float x\nproperty float y\n"
    "property float z\nelement face 2\nproperty list uchar int vertex_indices\nend_header\n"
    + "".join(f"{x} {y} {z}\n" for x, y, z in NOTCHED)
    + "5 1 2 3 4 5\n3 5 0 1\n"
)


def read(file, **settings):
    vertices, faces, unit = read_mesh(task.Mesh(file=file, **settings))
    return trimesh.Trimesh(unit * vertices, faces, process=False)


def step_of_a_disc(unit, radius):
    """A flat round face, in the unit of that SI prefix."""
    entities = f"""CARTESIAN_POINT('',(0.,0.,0.)) DIRECTION('',(0.,0.,1.)) DIRECTION('',(1.,0.,0.))
        AXIS2_PLACEMENT_3D('',#1,#2,#3) PLANE('',#4) CIRCLE('',#4,{radius})
        CARTESIAN_POINT('',({radius},0.,0.)) VERTEX_POINT('',#7) EDGE_CURVE('',#8,#8,#6,.T.)
        ORIENTED_EDGE('',*,*,#9,.T.) EDGE_LOOP('',(#10)) FACE_OUTER_BOUND('',#11,.T.)
        ADVANCED_FACE('',(#12),#5,.T.) OPEN_SHELL('',(#13)) SHELL_BASED_SURFACE_MODEL('',(#14))
        (LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT({unit},.METRE.))
        (NAMED_UNIT(*)PLANE_ANGLE_UNIT()SI_UNIT($,.RADIAN.))
        (GEOMETRIC_REPRESENTATION_CONTEXT(3)GLOBAL_UNIT_ASSIGNED_CONTEXT((#16,#17))\
REPRESENTATION_CONTEXT('',''))
        MANIFOLD_SURFACE_SHAPE_REPRESENTATION('',(#4,#15),#18) APPLICATION_CONTEXT('')
        PRODUCT_CONTEXT('',#20,'mechanical') PRODUCT('disc','disc','',(#21))
        PRODUCT_DEFINITION_FORMATION('','',#22) PRODUCT_DEFINITION_CONTEXT('',#20,'design')
        PRODUCT_DEFINITION('','',#23,#24) PRODUCT_DEFINITION_SHAPE('','',#25)
        SHAPE_DEFINITION_REPRESENTATION(#26,#19)"""
    data = "\n".join(f"#{i}={entity};" for i, entity in enumerate(entities.split(), 1))
    return (
        "ISO-10303-21;\nHEADER;\nFILE_DESCRIPTION((''),'2;1');\n"
        "FILE_NAME('','',(''),(''),'','','');\nFILE_SCHEMA(('AUTOMOTIVE_DESIGN'));\nENDSEC;\n"
        f"DATA;\n{data}\nENDSEC;\nEND-ISO-10303-21;\n"
    )


@pytest.mark.parametrize("name", ["continued_crlf.obj", "tabs.obj", "trailing_newline.stl"])
def test_a_box_is_whole(name):
    box = read(FORMS / name)
    assert box.is_watertight
    assert box.area == pytest.approx(2 * 300 * 300 + 4 * 300 * 20)


def test_negative_indices_count_from_where_they_stand():
    boxes = read(FORMS / "relative_indices.obj")
    assert boxes.bounds.tolist() == [[-50, -50, -20], [50, 200, 0]]
    assert boxes.volume == pytest.approx(2 * 100 * 100 * 20)


@pytest.mark.parametrize(
    ("name", "text", "area"),
    [
        ("a.obj", (FORMS / "concave_ngon.obj").read_text(), 50_000),
        ("a.ply", PLY, 50_000),
        ("a.dae", COLLADA, 0.05),
    ],
    ids=["obj", "ply", "dae"],
)
def test_a_concave_polygon_keeps_its_notch(tmp_path, name, text, area):
    (tmp_path / name).write_text(text)
    mesh = read(tmp_path / name)
    assert mesh.area == pytest.approx(area)
    assert mesh.face_normals[:, 2] == pytest.approx(1)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.ply", (FORMS / "cut.ply").read_bytes(), "should hold 12 faces, and has 8.*cut short"),
        ("a.ply", PLY[:-3].encode(), "cut short|not a whole"),
        ("a.stl", (2 * plate().export(file_type="stl_ascii"))[:-300].encode(), "cut short"),
        ("a.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 1 2", "cut short"),
        ("a.obj", b"v 0 0 0\nv 1,5 0 0\nv 0 1 0\nf 1 2 3", "decimal points"),
        ("a.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 -4", "vertex is missing"),
        ("a.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nsurf 0 1 0 1 1 2 3", "free-form"),
        ("a.glb", plate().export(file_type="glb")[:-20], "not a whole GLB"),
        ("a.dae", COLLADA.replace('source="#p"', 'source="#q"').encode(), "damaged|not a whole"),
        ("a.step", step_of_a_disc("$", 0.1)[:-200].encode(), "cut short"),
    ],
    ids=range(10),
)
def test_a_damaged_file_is_never_read_in_part(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=cause):
        read(tmp_path / name)


@pytest.mark.parametrize(("name", "size"), [("a.glb", 1), ("a.3mf", 1000), ("a.dae", 1)])
def test_a_file_is_read_in_its_own_unit_unless_scale_is_given(tmp_path, name, size):
    plate().apply_scale(size).export(tmp_path / name)
    assert read(tmp_path / name).extents == pytest.approx([0.2, 0.2, 0.05])
    assert read(tmp_path / name, scale=2 / size).extents == pytest.approx([0.4, 0.4, 0.1])
    vertices, _, unit = read_mesh(with_mesh_inside(task.Mesh(file=tmp_path / name)))
    assert unit * np.ptp(vertices) == pytest.approx(0.2)


def test_each_body_of_a_scene_is_in_its_place(tmp_path):
    scene = trimesh.Scene()
    for x in (0, 1):
        scene.add_geometry(plate(), transform=trimesh.transformations.translation_matrix([x, 0, 0]))
    scene.export(tmp_path / "a.glb")
    assert read(tmp_path / "a.glb").extents == pytest.approx([1.2, 0.2, 0.05])


@pytest.mark.parametrize(("prefix", "radius"), [(".MILLI.", 100.0), ("$", 0.1), (".CENTI.", 10.0)])
def test_step_is_read_in_its_own_unit_and_finely(tmp_path, prefix, radius):
    file = tmp_path / "disc.STP"
    file.write_text(step_of_a_disc(prefix, radius))
    disc = read(file)
    assert disc.area == pytest.approx(np.pi * 0.1**2, rel=2e-4)
    assert disc.extents == pytest.approx([0.2, 0.2, 0], abs=2e-5)
    with pytest.raises(ValueError, match=r"Remove surface\.scale"):
        read(file, scale=0.001)


def box(low, high):
    return trimesh.creation.box(bounds=[low, high])


@pytest.mark.parametrize(
    "second",
    [
        box([0, -0.1, -0.05], [0.1, 0.1, 0]),
        box([0, -0.04, -0.01], [0.1, 0.06, 0]),
        box([-0.01, -0.1, -0.05], [0.1, 0.1, 0]),
        box([0.0002, -0.1, -0.05], [0.1, 0.1, 0]),
    ],
    ids=["alike", "smaller", "overlapping", "apart"],
)
def test_the_flat_top_of_two_bodies_is_flat(tmp_path, second):
    both = trimesh.util.concatenate([box([-0.1, -0.1, -0.05], [0, 0.1, 0]), second])
    scenario = on_mesh(tmp_path / "both.stl", both)
    rows = make_path(scenario, make_surface(scenario)).rows
    assert rows[:, NORMAL:AXIS][:, 2] == pytest.approx(1, abs=1e-3)
    assert np.ptp(rows[:, 2]) < 5e-5


def test_bodies_that_stand_apart_keep_every_face(tmp_path):
    file = tmp_path / "apart.stl"
    trimesh.util.concatenate([plate(), plate().apply_translation([0.21, 0, 0])]).export(file)
    assert len(workpiece(task.Mesh(file=file), None).faces) == 24


def test_a_path_that_cuts_through_a_thin_wall_stays_on_the_side_where_it_starts(tmp_path):
    sagging = {"type": "polyline", "waypoints": [[0.75, 0, 0.5], [0.8, 0, 0.496], [0.85, 0, 0.5]]}
    scenario = on_mesh(tmp_path / "sheet.stl", plate(0.002), {"path": sagging})
    rows = make_path(scenario, make_surface(scenario)).rows
    assert rows[:, 2] == pytest.approx(TOP[2] + scenario.robot.tool_radius, abs=1e-4)


def test_a_rib_under_a_thin_skin_is_not_felt(tmp_path):
    ribbed = trimesh.util.concatenate([plate(0.002), box([0, -0.1, -0.03], [0.003, 0.1, -0.002])])
    scenario = on_mesh(tmp_path / "panel.stl", ribbed)
    rows = make_path(scenario, make_surface(scenario)).rows
    assert np.ptp(rows[:, 2]) < 5e-5


def test_a_solid_is_never_worked_from_within(tmp_path):
    scenario = on_mesh(tmp_path / "block.stl", plate(), position=[0.8, 0, 0.55], facing=[0, 0, 1])
    with pytest.raises(ScenarioError, match=r"is a solid.*looks away from surface\.facing"):
        make_surface(scenario)
