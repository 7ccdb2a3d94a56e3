import numpy as np
import pytest

from compliant_control.errors import ScenarioError

POINTS = [[0.5, 0, 0.2], [0.55, 0.01, 0.2]]


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("0,5;0;0,2\n0,55;0,01;0,2\n", {}),
        ("0.5 0  0.2\n0.55 0.01 0.2\n", {}),
        ("500\t0\t200\n550\t10\t200\n", {"scale": 0.001}),
        ("x_mm,y_mm,z_mm\n500,0,200\n550,10,200\n", {"scale": 0.001}),
        ("x,y,z\n[cm],[cm],[cm]\n50,0,20\n55,1,20\n", {}),
        ("pose.position.z,pose.position.y,pose.position.x\n0.2,0,0.5\n0.2,0.01,0.55\n", {}),
        ("Part 7\nc,B (mm),a\n0.2,0,0.5\n0.2,10,0.55\n", {"columns": ("A", "b", "c")}),
        ("c,b (mm),a\n0.2,0,0.5\n0.2,10,0.55\n", {"columns": (3, 2, 1)}),
        ("x,y,h\n0.5,0,0.2\n0.55,0.01,0.2\n", {"columns": {"z": "h"}}),
    ],
)
def test_the_points_are_found(toolpath, text, settings):
    path = toolpath("a.csv", text, **settings)
    assert np.allclose(path.waypoints, POINTS)
    assert path.unused == ()


def test_normals_feed_force_and_strokes(toolpath):
    text = (
        "x,y,z,nx,ny,nz,Feed (in/min),force [lbf],stroke,note\n"
        "0,0,0,0,0,1,0,1,a,first\n1,0,0,0,0.6,0.8,60,,a,\n"
        "1,1,0,0,0,1,99999,2,b,\n0,1,0,0,0,1,120,2,,\n"
    )
    path = toolpath("a.csv", text)
    assert path.normals[1] == (0, 0.6, 0.8)
    assert path.speeds == pytest.approx([0.0254, 0.0254, 0.0508, 0.0508])
    assert path.forces == pytest.approx([4.44822, 4.44822, 8.89644, 8.89644])
    assert path.lifts == (3,)
    assert path.unused == ("a.csv: these columns were not used: note.",)
    plain = toolpath("a.csv", text, ignore=("feed", "force", "normals"))
    assert plain.normals == plain.speeds == plain.forces == ()
    assert plain.unused == path.unused


@pytest.mark.parametrize(
    ("header", "cells", "heading"),
    [
        ("i,j,k", "-1,0,0", None),
        ("qw,qx,qy,qz", "0.5,0.5,0.5,0.5", [0, 1, 0]),
        ("roll_deg,pitch_deg,yaw_deg", "90,0,90", [0, 1, 0]),
    ],
)
def test_orientation(toolpath, header, cells, heading):
    path = toolpath("a.csv", f"x,y,z,{header}\n0,0,0,{cells}\n1,0,0,{cells}\n")
    assert np.allclose(path.axes, [[1, 0, 0]] * 2)
    assert np.allclose(path.headings, [heading] * 2 if heading else [])
    assert path.unused == ()


@pytest.mark.parametrize(
    ("header", "cells", "said"),
    [
        ("feed", "600", "the feed has no unit"),
        ("feed (furlongs)", "600", "is in furlongs"),
        ("speed (%)", "2", "the feed has no unit"),
        ("force", "high", "line 2: force is high"),
        ("force", "-5", "-5 N is not"),
        ("force,force", "5,6", "not used: force"),
        ("i,j,k", "3,4,5", "length of i, j, k is not 1"),
        ("nx,ny", "0,1", "not used: nx, ny"),
        ("roll,pitch,yaw", "180,0,0", "roll (deg)"),
        ("tcp_x", "7", "not used: tcp_x"),
    ],
)
def test_a_column_that_is_not_understood_is_said(toolpath, header, cells, said):
    path = toolpath("a.csv", f"x,y,z,{header}\n0.5,0,0.2,{cells}\n0.55,0.01,0.2,{cells}\n")
    assert np.array_equal(path.waypoints, POINTS)
    assert path.speeds == path.forces == path.axes == path.normals == ()
    assert said in path.unused[0]


def test_columns_without_a_header(toolpath):
    text = "500,0,200,0,0,1,600\n550,10,200,0,0,1,600\n"
    path = toolpath("a.csv", text, scale=0.001)
    assert path.normals == ((0, 0, 1),) * 2
    assert "taken as normals" in path.unused[0] and "column 7" in path.unused[1]
    xyz = {"x": 1, "y": 2, "z": 3}
    path = toolpath("a.csv", text, scale=0.001, columns=xyz | {"feed (mm/s)": 7})
    assert path.speeds == pytest.approx([0.6, 0.6])
    path = toolpath("a.csv", text, scale=0.001, columns=xyz | {"feed": 7})
    assert path.speeds == pytest.approx([0.01, 0.01])
    assert "per minute" in path.unused[0]


@pytest.mark.parametrize(
    ("text", "settings", "cause"),
    [
        ("x (mm),y,z\n0,0,0\n1,0,0\n", {"scale": 0.0254}, "path.scale"),
        ("a,b,c\n0,0,0\n1,0,0\n", {}, "path.columns"),
        ("tcp_x,tip_x,y,z\n0,0,0,0\n1,0,0,0\n", {}, "two columns for x"),
        ("0,0,0\n1,0,0\n", {"columns": (1, 2, 4)}, "It has 3 columns"),
        ("0,0,0\n1,0,0\n", {"columns": (1, 2, 2)}, "twice"),
        ("0,O,0\n1,0,0\n2,0,0\n", {}, "csv:1: column 2 is O"),
        ("x,y,z,p\n0,0,0,0\n1,0,0,0\n", {"columns": {"force": "p"}}, "csv:2: 0 N"),
        ("x,y,z,p\n0,0,0,0\n1,0,0,0\n", {"columns": {"nx": "p"}}, "all of nx, ny, nz"),
        ("#DIV/0!,0,0\n1,0,0\n2,0,0\n", {}, "csv:1: column 1 is #DIV"),
        ("x,y,z\n", {}, "has 0 points"),
        ("0,0,0\n", {}, "has 1 points"),
        ("", {}, "no rows"),
    ],
)
def test_refusals(toolpath, text, settings, cause):
    with pytest.raises(ScenarioError, match=cause):
        toolpath("a.csv", text, **settings)
