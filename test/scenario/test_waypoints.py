from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from compliant_control.errors import ScenarioError
from compliant_control.scenario import changed, load_scenario, scenario_from_dict, to_dict

FORMATS = Path(__file__).parents[1] / "cases/path_formats"
SQUARE = [[0.8, 0, 0.5], [0.9, 0, 0.5], [0.9, 0.1, 0.5], [0.8, 0.1, 0.5]]


def typed(**path):
    return load_scenario("default", {"path": {"type": "polyline", **path}})


def load(tmp_path, text):
    (tmp_path / "points.csv").write_text(text, "utf-8")
    (tmp_path / "a.yaml").write_text("extends: default\npath: {type: polyline, file: points.csv}")
    return load_scenario(tmp_path / "a.yaml")


@pytest.mark.parametrize(
    "text",
    [
        "x,y,z\n0.8,0,0.5\n0.85,0.025,0.5\n",
        "Tool path\n\nNo;Z;Y;X\n1;0,5;0;0,8\n;;;\n2;0,5;0,025;0,85\n",
        "X [mm]\tY [mm]\tZ (cm)\tfeed\n800\t0\t50\t9\n850\t25\t50\t9\n",
    ],
)
def test_the_points_stay_once_the_file_is_gone(tmp_path, text):
    scenario = load(tmp_path, text)
    (tmp_path / "points.csv").unlink()
    waypoints = changed(scenario, {"path.speed": 0.02}).path.waypoints
    assert np.allclose(waypoints, [[0.8, 0, 0.5], [0.85, 0.025, 0.5]])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y,z\n800,0,500\n850,25,500\n", r"csv:3: .*x \(mm\)"),
        ("x,y,z\n0,8,0,0,5\n", "Decimal commas"),
        ("x (mm);y (mm);z (mm)\n1,200;0;500\n1,250;0;500\n", "decimals or thousands"),
        ("x,y,z\n0.8,0,0.5\n0.9,,0.5\n", "csv:3: has no y"),
        ("1,0.8,0,0.5\n2,0.9,0,0.5\n", "no header.*path.columns"),
        ("x,y,z\n0.8,0,0.5\n", "from 2 to"),
    ],
)
def test_an_ambiguous_file_is_refused(tmp_path, text, cause):
    with pytest.raises(ScenarioError, match=cause):
        load(tmp_path, text)


@pytest.mark.parametrize("name", ["bare.csv", "named.csv", "cut.nc"])
def test_each_format_gives_the_same_points(name):
    path = load_scenario(FORMATS / "task.yaml", {"path.file": FORMATS / name}).path
    assert path.waypoints == ((0.5, 0, 0.2), (0.55, 0, 0.2), (0.55, 0.05, 0.2))
    assert path.unused == path.speeds == path.axes == path.lifts == ()


def test_a_scenario_keeps_what_was_read_until_it_gets_another_file(tmp_path):
    file = tmp_path / "a.csv"
    file.write_text("800,0,500,10,a,x\n900,0,500,20,a,x\n900,9,500,5,b,x\n800,9,500,5,b,x\n")
    columns = {"x": 1, "y": 2, "z": 3, "force": 4, "stroke": 5}
    scenario = typed(file=file, columns=columns, scale=0.001, ignore=["feed"], speeds=[1, 2])
    file.unlink()
    path = scenario.path
    assert (path.forces, path.lifts, path.speeds) == ((10, 20, 5, 5), (3,), ())
    assert path.unused == ("a.csv: these columns were not used: column 6.",)
    assert scenario_from_dict(to_dict(scenario)).path == path
    assert changed(scenario, {"path.laps": 2}).path == replace(path, laps=2)
    new = {"path.file": FORMATS / "cut.nc", "path.columns": None}
    other = changed(scenario, new).path
    assert len(other.waypoints) == 3
    assert other.forces == other.lifts == other.unused == ()


@pytest.mark.parametrize("turn", [[np.pi, 0, np.pi / 2], [0.70711, 0.70711, 0, 0]])
def test_poses_become_points_axes_and_headings(turn):
    scenario = typed(poses=[[*point, *turn] for point in SQUARE], forces=[1, 2, 3, 4])
    path = scenario.path
    assert np.array_equal(path.waypoints, SQUARE)
    assert np.allclose(path.axes, [[0, 0, -1]] * 4)
    assert np.allclose(path.headings, [[0, 1, 0]] * 4)
    assert path.forces == (1, 2, 3, 4)
    assert changed(scenario, {}).path == path


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"speeds": [0.1] * 3}, "path.speeds has 3 items, and the path 4"),
        ({"normals": [[0, 0, 1]]}, "path.normals has 1"),
        ({"lifts": [3, 3]}, "must rise"),
        ({"lifts": [5]}, "within the 4 points"),
        ({"lifts": [4]}, "from point 4 without length"),
        ({"lifts": [3], "waypoints": [SQUARE[0], *SQUARE[:3]]}, "from point 1 without length"),
        ({"poses": [[0, 0, 0, 180, 0, 0]] * 2}, "radians"),
        ({"poses": [[0, 0, 0, 1, 1, 0, 0]] * 2}, "length 1"),
        ({"poses": [[0] * 6, [1, 0, 0, 0, 0, 0, 1]]}, "one form"),
        ({"poses": [[0] * 6]}, "two or more"),
        ({"columns": [0, 1, 2]}, "first column is 1"),
        ({"columns": {"feeed": 4}}, "no quantity feeed"),
        ({"scale": 0.001, "waypoints": [[800, 0, 0], [900, 0, 0]]}, "in metres"),
    ],
)
def test_settings_that_do_not_fit_are_refused(settings, cause):
    with pytest.raises(ScenarioError, match=cause):
        typed(**{"waypoints": SQUARE} | settings)


def test_packed_points_are_not_looked_at():
    class Packed:
        def __len__(self):
            return 4

    path = typed(waypoints=SQUARE, lifts=[3], forces=[1, 2, 3, 4], scale=0.001).path
    assert replace(path, waypoints=Packed(), speed=0.1).lifts == (3,)
