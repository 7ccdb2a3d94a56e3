"""Each kind of system is one folder, and a scenario holds only the sections that its kind needs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import compliant_control
from compliant_control.applications import part
from compliant_control.cli.main import main
from compliant_control.errors import Refused, ScenarioError
from compliant_control.scenario import flatten, load_scenario, scenario_from_dict, to_dict
from compliant_control.scenario.live import with_live

APPLICATIONS = ["juggling", "shared_load", "stewart_platform"]
PARTS = {
    "system": {"System"},
    "plant": {"Plant", "joint_names"},
    "report": {"description", "figures", "headline", "sections", "verdict"},
    "scene": {"Scene"},
}
STAND_INS = {
    "surface": {"type": "plane", "point": [0, 0, 0]},
    "path": {"type": "line", "start": [0, 0, 0], "end": [1, 0, 0]},
    "force": {"target": 0.01},
}
"""What the first release stored for the sections that an application left out."""
PENDULUM = """
from dataclasses import dataclass

from compliant_control.scenario.application import ApplicationSettings
from compliant_control.scenario.declare import setting
from compliant_control.scenario.kinds import Real


@dataclass(frozen=True, kw_only=True)
class Pendulum(ApplicationSettings):
    type = "pendulum"
    length: float = setting(Real(0, 2), 1.0, "m", "Of the rod.")
"""


def printed(program, root):
    """The words that a program prints, run on the package in `root`."""
    lead = "import sys; from compliant_control.scenario import *; "
    environment = os.environ | {"PYTHONPATH": str(root)}
    command = [sys.executable, "-c", lead + program]
    return subprocess.check_output(command, cwd=root, env=environment, text=True).split()


@pytest.mark.parametrize("name", ["default", *APPLICATIONS])
def test_each_kind_has_its_parts(name):
    scenario = load_scenario(name)
    assert scenario.kind.type == {"default": "surface"}.get(name, name)
    for module, names in PARTS.items():
        assert names <= set(vars(part(scenario, module)))


def test_a_new_folder_is_a_new_choice(tmp_path):
    package = Path(compliant_control.__file__).parent
    copy = shutil.copytree(package, tmp_path / package.name)
    (copy / "applications" / "pendulum").mkdir()
    (copy / "applications" / "pendulum" / "settings.py").write_text(PENDULUM)
    data = {"robot": {"tool_frame": "tip"}, "application": {"type": "pendulum", "length": 0.5}}
    program = f"s = scenario_from_dict({data}); print(s.kind.type, s.kind.length, s.path, s.check)"
    assert printed(program, tmp_path) == ["pendulum", "0.5", "None", "False"]


@pytest.mark.parametrize(
    ("name", "imported"), [("default", []), ("juggling", ["juggling", "juggling.settings"])]
)
def test_loading_imports_only_the_chosen_settings(name, imported, pytestconfig):
    modules = printed(f"load_scenario('{name}'); print(*sys.modules)", pytestconfig.rootpath)
    prefix = "compliant_control.applications."
    assert sorted(m.removeprefix(prefix) for m in modules if m.startswith(prefix)) == imported
    assert "numpy" not in modules


def test_the_default_kind_is_no_choice():
    with pytest.raises(ScenarioError, match=r"application\.type cannot be surface"):
        load_scenario("default", {"application.type": "surface"})


@pytest.mark.parametrize("name", APPLICATIONS)
def test_sections_that_are_not_needed_are_absent(name):
    scenario = load_scenario(name, {"check": True})
    absent = {key: value for key, value in STAND_INS.items() if key not in scenario.kind.needs}
    assert not scenario.check
    assert {to_dict(scenario)[key] for key in absent} == {None}
    assert not [key for key in flatten(scenario) if key.partition(".")[0] in absent]
    assert scenario_from_dict(to_dict(scenario) | absent) == scenario


def test_a_section_that_is_not_needed_is_still_checked_and_is_not_live():
    with pytest.raises(ScenarioError, match=r"unknown key force\.traget"):
        load_scenario("juggling", {"force.traget": 5})
    with pytest.raises(Refused, match="cannot change"):
        with_live(load_scenario("juggling"), {"force.target": 5})


@pytest.mark.parametrize(
    ("name", "section"), [("default", "surface"), ("shared_load", "path"), ("shared_load", "force")]
)
def test_a_needed_section_is_missed(name, section):
    with pytest.raises(ScenarioError, match=f"{section} is missing. Give a section"):
        scenario_from_dict(to_dict(load_scenario(name)) | {section: None})


@pytest.mark.parametrize("verb", ["check", "compare"])
def test_verbs_for_a_surface_refuse_an_application(verb, tmp_path, capsys):
    assert main([verb, "juggling", "--out", str(tmp_path)]) == 2
    assert f"{verb} is for an arm on a surface" in capsys.readouterr().err
