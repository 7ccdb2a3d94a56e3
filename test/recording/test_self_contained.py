import json

import pytest
from support.meshes import ball, on_mesh

from compliant_control.errors import ScenarioError
from compliant_control.recording.encoding import text_message
from compliant_control.recording.format import MANIFEST, Manifest
from compliant_control.recording.reader import Recording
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


def test_a_recorded_job_holds_its_program_and_opens_no_file(tmp_path):
    (tmp_path / "cut.nc").write_text("G21 G0 X780 Y0 Z500\nG1 X820 F1200\n")
    step = {"path": {"type": "polyline", "file": str(tmp_path / "cut.nc")}, "force": {"target": 9}}
    scenario = on_mesh(tmp_path / "ball.stl", ball(), {"job": [step, step]})
    data = json.loads(Manifest(scenario, ["a"]).to_json())
    data["scenario"]["job"][1]["path"]["file"] = str(tmp_path / "gone.nc")
    recording = Recording([(MANIFEST, text_message(json.dumps(data)))], "bag")
    assert recording.manifest.scenario.job == scenario.job
