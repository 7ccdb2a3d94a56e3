import numpy as np
import pytest

from compliant_control.errors import ScenarioError

START = "UNITS/MM\nFROM/10,0,0\n"
PROGRAM = """PARTNO plate, 5$
UNITS / INCHES
$$ a comment
SPINDL/RPM,1000,CLW
RAPID
GOTO / 0.6, 0, 0.8, $
       0.6, 0, 0.8
FEDRAT/10,IPM
GOTO/0,0,0  $$ a plunge along the axis
fedrat/mmpm,600
goto/0,1,0,0,0,1
0,2,0
RAPID
GOTO/1,2,0
TLAXIS/0,1,0
FEDRAT/IPR,0.06
GODLTA/1,0,0
CYCLE/DRILL,DEPTH,1
GOTO/5,5,0
CYCLE/OFF
FINI
"""


def test_cl_data(toolpath):
    path = toolpath("a.apt", PROGRAM)
    inches = [[0, 0, 0], [0, 1, 0], [0, 2, 0], [1, 2, 0], [2, 2, 0]]
    assert np.allclose(np.array(path.waypoints) / 0.0254, inches)
    assert np.allclose(path.axes, [[-0.6, 0, -0.8], *[[0, 0, -1]] * 3, [0, -1, 0]])
    assert path.speeds == pytest.approx([0.01, 0.01, 0.01, 0.0254, 0.0254])
    assert path.lifts == (4,)
    for said, part in zip(path.unused, ["SPINDL", "holes", "plunges"], strict=True):
        assert part in said
    assert toolpath("a.ncl.1", PROGRAM, ignore=("axes",)).axes == ()


def test_normals_and_a_file_without_a_unit(toolpath):
    path = toolpath("a.cl", "GOTO/0,0,0,0,0,1,0,.6,.8\nGOTO/1,0,0,0,0,1,0,0,1", scale=0.0254)
    assert np.allclose(path.waypoints[1], [0.0254, 0, 0])
    assert np.allclose(path.normals, [[0, 0.6, 0.8], [0, 0, 1]])
    assert path.unused == ()


@pytest.mark.parametrize(
    ("text", "degrees"),
    [
        (START + "CIRCLE/0,0,0,0,0,1,10\nGOTO/0,10,0", 90),
        (START + "CIRCLE/0,0,0,0,0,-1,10\nGOTO/0,10,0", -270),
        (START + "CIRCLE/0,0,0,0,0,1,10\nGOTO/10,0,0", 360),
        (START + "MOVARC/0,0,0,0,0,1,10,ANGLE,450\nGOTO/0,10,-2", 450),
        ("TOOL PATH/A\n" + START + "CIRCLE/0,0,0,0,0,-1,10,.06,.5,8,0\nGOTO/0,10,0", 90),
        (START + "INDIRV/0,-1,0\nTLON,GOFWD/(CIRCLE/0,0,0,$\n10),ON,(LINE/0,0,0,0,10,0)", -270),
    ],
)
def test_arcs(toolpath, text, degrees):
    x, y, _ = np.array(toolpath("a.cls", text).waypoints).T
    assert np.allclose(np.hypot(x, y), 0.01)
    assert np.degrees(np.unwrap(np.arctan2(y, x))[-1]) == pytest.approx(degrees)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("GOTO/P1", "apt:3: GOTO needs"),
        ("GOTO/1,2,3,4", "apt:3: GOTO needs"),
        ("GOTO/1,2,3,0,0,0", "apt:3: .*length 0"),
        ("P1=POINT/1,2,3", "apt:3: .*not followed"),
        ("TRACUT/M1", "apt:3: TRACUT"),
        ("GOTO/1,2,3\nMSYS/5,0,0,1,0,0,0,1,0\nGOTO/2,2,3", "apt:5: .*second frame"),
        ("CIRCLE/0,0,0,0,0,1,10\nGOTO/0,20,0", "apt:4: the arc begins"),
        ("GOTO/1,2,3\nGOTO/1,2,$", "cut short"),
        ("UNITS/YARDS", "apt:3: .*unit"),
    ],
)
def test_what_would_misplace_the_tool_is_refused(toolpath, text, cause):
    with pytest.raises(ScenarioError, match=cause):
        toolpath("a.apt", START + text)
