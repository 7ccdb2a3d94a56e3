import numpy as np
import pytest

from compliant_control.errors import ScenarioError
from compliant_control.scenario import changed, load_scenario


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
        ("0.8,0,0.5\n0.9,0,0.5\n", "header"),
        ("x,y,z\n0.8,0,0.5\n", "from 2 to"),
    ],
)
def test_an_ambiguous_file_is_refused(tmp_path, text, cause):
    with pytest.raises(ScenarioError, match=cause):
        load(tmp_path, text)
