"""Mistakes and their messages, extends, and overrides."""

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from support.scenario_text import TASK

from compliant_control.errors import ScenarioError
from compliant_control.scenario import (
    changed,
    flatten,
    load_scenario,
    parse_assignments,
    scenario_from_dict,
    to_dict,
)
from compliant_control.share import share_directory

SHIPPED = sorted(path.stem for path in (share_directory() / "config").glob("*.yaml"))

# What is replaced and by what; then the key and the fix that the message must give.
MISTAKES = {
    "unknown key": ("speed:", "sped:", "path.sped", "Did you mean speed"),
    "unknown section": ("force:", "forces:", "forces", "Did you mean force"),
    "key of another type": ("radius: 0.3", "axis: [0, 0, 1]", "surface.axis", "radius"),
    "unknown type": ("sphere", "shpere", "surface.type", "Did you mean sphere"),
    "no type": ("type: sphere, ", "", "surface.type", "plane or sphere"),
    "duplicate key": ("target: 20", "target: 20, target: 5", "force.target", "Keep one"),
    "duplicate section": ("force:", "robot: {}\nforce:", "robot", "Keep one"),
    "short vector": ("[0.8, 0, 0.2]", "[0.8, 0]", "surface.center", "[x, y, z]"),
    "list for number": ("target: 20", "target: [20]", "force.target", "a number"),
    "number for section": ("{target: 20}", "20", "force", "key: value"),
    "out of range": ("target: 20", "target: -20", "force.target", "from 0.01 to 10000"),
    "not a number": ("target: 20", "target: nan", "force.target", "from 0.01 to 10000"),
    "with a unit": ("target: 20", "target: 20 N", "force.target", "SI units"),
    "decimal comma": ("speed: 0.1", "speed: 0,1", "path.", "decimal point"),
    "no space": ("target: 20", "target:20", "force.target", "space after the colon"),
    "dotted key": ("force: {target: 20}", "force.target: 20", "force.target", "nest the keys"),
    "zero direction": ("speed: 0.1", "normal: [0, 0, 0]", "path.normal", "not zero"),
    "missing key": ("  tool_frame: tool\n", "", "robot.tool_frame", "Give a name"),
    "missing file": ("arm.urdf", "gone.urdf", "robot.urdf", "Give a path"),
    "unknown user": ("arm.urdf", "~no_such_user/arm.urdf", "robot.urdf", "Give a path"),
    "missing package": ("arm.urdf", "package://gone/a.urdf", "robot.urdf", "Source its"),
    "missing base": ("force:", "extends: defualt\nforce:", "extends", "Did you mean default"),
    "two settings clash": ("force:", "limits: {force: 10}\nforce:", "limits.force", "raise"),
    "falling profile": ("target: 20", "profile: [[1, 5], [0, 9]]", "force.profile", "rise"),
}


@pytest.mark.parametrize(("old", "new", "key", "fix"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_gets_one_line_with_the_file_the_key_and_the_fix(write, old, new, key, fix):
    path = write(TASK.replace(old, new))
    with pytest.raises(ScenarioError) as caught:
        load_scenario(path)
    (message,) = str(caught.value).splitlines()
    assert message.startswith(str(path))
    assert key in message.replace(str(path), "")
    assert fix in message


def test_a_missing_scenario_is_answered_with_the_shipped_ones(tmp_path):
    with pytest.raises(ScenarioError, match=r"gone\.yaml: no such file.*default"):
        load_scenario(tmp_path / "gone.yaml")


def test_later_bases_win_and_files_stay_relative_to_their_own(write):
    base = write(TASK, "arm/base.yaml")
    write("force: {target: 7}\npath: {laps: 3}", "gentle.yaml")
    scenario = load_scenario(write("extends: [arm/base.yaml, gentle.yaml]\npath: {laps: 2}"))
    assert (scenario.force.target, scenario.path.laps, scenario.path.radius) == (7, 2, 0.1)
    assert scenario.robot.urdf == base.with_name("arm.urdf")


def test_a_new_type_keeps_only_the_shared_keys(write):
    line = "path: {type: line, start: [0, 0, 0], end: [1, 0, 0]}"
    scenario = load_scenario(write(f"extends: default\n{line}\nsurface: {{type: Sphere}}"))
    default = load_scenario()
    assert (scenario.path.type, scenario.path.speed) == ("line", default.path.speed)
    assert scenario.surface == default.surface


def test_a_mistake_in_a_base_names_the_base_and_its_line(write):
    write(TASK.replace("target: 20", "target: 0"), "base.yaml")
    with pytest.raises(ScenarioError, match=r"base\.yaml:6: force\.target"):
        load_scenario(write("extends: base.yaml"))


def test_extends_ends(write):
    write("extends: task.yaml", "other.yaml")
    with pytest.raises(ScenarioError, match="Break the cycle"):
        load_scenario(write("extends: other.yaml"))
    write(TASK, "0.yaml")
    for n in range(1, 20):
        path = write(f"extends: [{n - 1}.yaml, {n - 1}.yaml]", f"{n}.yaml")
    with pytest.raises(ScenarioError, match="Use fewer"):
        load_scenario(path)


def test_assignments_are_yaml_and_null_brings_back_the_default():
    words = ["force.target=1.5e1", "path.center=[0.7, 0, 0.5]", "path.speed=null"]
    scenario = load_scenario("default", parse_assignments(words))
    assert scenario.force.target == 15
    assert (scenario.path.center, scenario.path.speed) == ((0.7, 0, 0.5), 0.05)


@pytest.mark.parametrize("word", ["force.target", "=3", "force.target=[", "force.target=\udcff"])
def test_a_malformed_assignment_is_refused(word):
    with pytest.raises(ScenarioError, match="--set"):
        parse_assignments([word])


@pytest.mark.parametrize("name", SHIPPED)
def test_a_scenario_saved_as_a_file_loads_the_same(write, name):
    scenario = load_scenario(name)
    assert scenario_from_dict(to_dict(scenario)) == scenario
    assert load_scenario(write(yaml.safe_dump(to_dict(scenario)))) == scenario


SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8)
VALUES = st.recursive(SCALARS, lambda v: st.lists(v) | st.dictionaries(st.text(), v), max_leaves=6)
DEFAULT = load_scenario()


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(key=st.sampled_from([*flatten(DEFAULT), *to_dict(DEFAULT)]), value=VALUES)
def test_any_value_is_taken_or_explained(key, value):
    try:
        scenario = changed(DEFAULT, {key: value})
    except ScenarioError as error:
        assert str(error).startswith(DEFAULT.source)
    else:
        assert changed(scenario, {}) == scenario
