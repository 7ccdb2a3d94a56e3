import numpy as np
import pytest

from compliant_control.errors import ScenarioError

START = "G21\nG0 X10 Y0 Z0\n"
PROGRAM = """%
O1001 (two strokes (of a plate))
N10 G90 G94 G17 G49 G40.1 G80 G21
N20 G28 G91 Z0.
N30 G90 T1 M6
N40 S5000 M3
G54 G0 X0. Y0.
G43 Z15. H1
G1 Z-1. F120.
G41 D1 x10.f600 ; lower case, and no spaces
G4 X2.
Y 10
G40 Z5.
G0 X20.
G1 Z-1.
X30. F1200
G53 G0 Z0
M30
G1 X99
%
"""


def millimetres(path):
    return (1e3 * np.array(path.waypoints)).round(6)


def test_a_program_as_cam_posts_it(toolpath):
    path = toolpath("a.nc", PROGRAM)
    points = [[0, 0, -1], [10, 0, -1], [10, 10, -1], [20, 10, -1], [30, 10, -1]]
    assert millimetres(path).tolist() == points
    assert path.lifts == (4,)
    assert path.speeds == pytest.approx([0.01, 0.01, 0.01, 0.02, 0.02])
    said = " ".join(path.unused)
    for part in ("G28, G53", "M3", "G41 (line 10)", "dwells", "(line 9 and 2 more)", "(line 19)"):
        assert part in said
    assert toolpath("a.txt", PROGRAM, ignore=("feed",)).speeds == ()
    assert millimetres(toolpath("a.nc", PROGRAM, trim=False))[0].tolist() == [0, 0, 15]


@pytest.mark.parametrize(
    ("arc", "center", "turn"),
    [
        ("G3 X0 Y10 I-10", [0, 0, 0], [0, 0, 90]),
        ("G2 X0 Y10 I-10", [0, 0, 0], [0, 0, -270]),
        ("G3 X0 Y10 R10", [0, 0, 0], [0, 0, 90]),
        ("G2 X0 Y10 R10", [10, 10, 0], [0, 0, -90]),
        ("G3 X0 Y10 R-10", [10, 10, 0], [0, 0, 270]),
        ("G2 X-10 R10", [0, 0, 0], [0, 0, -180]),
        ("G2 I-10", [0, 0, 0], [0, 0, -360]),
        ("G90.1 G3 X0 Y10 I0 J0", [0, 0, 0], [0, 0, 90]),
        ("G91 G3 X-10 Y10 I-10", [0, 0, 0], [0, 0, 90]),
        ("G18 G2 X0 Z10 I-10", [0, 0, 0], [0, -90, 0]),
        ("G19 G3 Y-10 Z10 J-10", [10, -10, 0], [90, 0, 0]),
        ("G3 I-200", [-190, 0, 0], [0, 0, 360]),
    ],
)
def test_arcs(toolpath, arc, center, turn):
    radial = millimetres(toolpath("a.nc", START + arc)) - center
    radius = np.linalg.norm(radial[0])
    assert np.allclose(np.linalg.norm(radial, axis=1), radius)
    assert np.linalg.norm(radial[1:] + radial[:-1], axis=1).min() / 2 > radius - 0.01001
    steps = np.degrees(np.arcsin(np.cross(radial[:-1], radial[1:]) / radius**2))
    assert np.allclose(steps.sum(axis=0), turn, atol=1e-3)
    assert np.abs(steps).max() < 3.001


def test_a_helix_of_two_turns(toolpath):
    x, y, z = millimetres(toolpath("a.nc", START + "G3 Z-4 I-10 P2")).T
    assert np.allclose(np.unwrap(np.arctan2(y, x)), -np.pi * z, atol=1e-5)
    assert (x[-1], y[-1], z[-1]) == (10, 0, -4)


@pytest.mark.parametrize(
    ("text", "points", "said"),
    [
        ("G20 G1 X1 Y0 Z0\nG91 X1\nG21 Y1", [[25.4, 0, 0], [50.8, 0, 0], [50.8, 1, 0]], ""),
        ("G0 X1 Y2\nG1 X3", [[1, 2, 0], [3, 2, 0]], "begin at 0: Z"),
        ("G91 G1 X1\nY1", [[0, 0, 0], [1, 0, 0], [1, 1, 0]], "millimetres were assumed"),
        ("G1 Z1\nX1 Y1\nX2", [[1, 1, 1], [2, 1, 1]], "unknown (line 1)"),
        (START + "G92 X0\nG1 X5\nG92.1\nX20", [[10, 0, 0], [15, 0, 0], [20, 0, 0]], ""),
        (START + "#<far> = 20\n#2=-3\nG1 X#<far> Y#2", [[10, 0, 0], [20, -3, 0]], ""),
        (START + "G81 X5 Z-9 R1\nX7\nG80\nG0 Z0\nG1 X9", [[7, 0, 0], [9, 0, 0]], "holes"),
        (START + "M203 X500\nG1 Y1 E0.5", [[10, 0, 0], [10, 1, 0]], "M203, X, E"),
        (START + "M3\nM5\nG1 X20\nM3\nX30", [[20, 0, 0], [30, 0, 0]], "tool off"),
    ],
)
def test_modes(toolpath, text, points, said):
    path = toolpath("a.nc", text)
    assert millimetres(path).tolist() == points
    assert said in " ".join(path.unused) if said else not path.unused


@pytest.mark.parametrize("feed", ["G94 F600", "G93 F30", "G95 S3000 F0.2"])
def test_feeds(toolpath, feed):
    assert toolpath("a.nc", f"{START}G1 X30 {feed}").speeds == pytest.approx([0.01, 0.01])


def test_a_link_at_feed_is_a_lift_but_a_step_in_the_work_is_not(toolpath):
    path = toolpath("a.nc", START + "G1 X20\nZ5\nX40\nZ0\nX50\nZ2\nX60\nY10\nZ0\nX70")
    assert path.lifts == (3,)
    assert millimetres(path)[:, 0].tolist() == [10, 20, 40, 50, 50, 60, 60, 60, 70]


def test_rotary_axes_can_be_left_out_on_purpose(toolpath):
    text = START + "G1 X20 A0\nX30 A10"
    with pytest.raises(ScenarioError, match=r"nc:4: turns a rotary axis"):
        toolpath("a.nc", text)
    assert len(toolpath("a.nc", text, ignore=("axes",)).waypoints) == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("G68 X0 Y0 R45", "nc:3: G68 rotates"),
        ("G51 P2", "nc:3: G51 scales"),
        ("G52 X5", "nc:3: G52 moves the frame"),
        ("G5 X1 Y1 I1 J1", "nc:3: G5 is not known"),
        ("M98 P100", "nc:3: M98 calls"),
        ("G1 X[1+2]", "nc:3: uses an expression"),
        ("G1 X#7", "nc:3: .*unset"),
        ("G1 X1,5", "nc:3: .* not G-code"),
        ("G1 X1e-05", "nc:3: .*exponents"),
        ("G1 X1 X2", "nc:3: has X twice"),
        ("G1 U5", "nc:3: moves the axis U"),
        ("G1 X20\nG55 X30", "nc:4: .*second work offset"),
        ("G2 X0 Y20 I-10", "nc:3: the arc begins 10.000 mm .* ends 20.000"),
        ("G2 X50 R5", "nc:3: a radius of 5.000"),
        ("G2 X50", "nc:3: the arc needs"),
        ("G2 I5 P99999", "nc:3: .*over 100000 points"),
        ("G1 X50000", "nc:3: has a point 50 m away"),
        ("G0 X50", "no cutting move"),
        ("G1 Z-5", "path.trim"),
    ],
)
def test_what_would_misplace_the_tool_is_refused(toolpath, text, cause):
    with pytest.raises(ScenarioError, match=cause):
        toolpath("a.nc", START + text)
