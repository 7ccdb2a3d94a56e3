import json

import pytest
from support.meshes import ball, on_mesh

from compliant_control.errors import ScenarioError
from compliant_control.recording.format import Manifest
from compliant_control.scenario import changed, scenario_from_dict
from compliant_control.task.described import make_surface


def test_a_manifest_carries_its_mesh_and_its_waypoints(tmp_path):
    (tmp_path / "points.csv").write_text("x,y,z\n0.78,0,0.5\n0.82,0,0.5\n")
    path = {"path": {"type": "polyline", "file": str(tmp_path / "points.csv")}}
    scenario = on_mesh(tmp_path / "ball.stl", ball(), path)
    text, field = Manifest(scenario, ["a"]).to_json(), make_surface(scenario).field
    assert str(tmp_path) not in text
    carried = scenario_from_dict(json.loads(text)["scenario"])
    assert (make_surface(carried).field.values == field.values).all()
    with pytest.raises(ScenarioError, match="damaged"):
        make_surface(changed(carried, {"surface.data": carried.surface.data[9:]}))
