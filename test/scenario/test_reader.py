"""Files as people type and save them, and files that are too large."""

import pytest
from support.scenario_text import TASK

from compliant_control.errors import ScenarioError
from compliant_control.scenario import load_scenario

FORMS = {
    "crlf": TASK.replace("\n", "\r\n"),
    "cr": TASK.replace("\n", "\r"),
    "byte-order mark": TASK.encode("utf-8-sig"),
    "utf-16": TASK.encode("utf-16"),
    "windows-1252": TASK.encode("cp1252"),
    "no last line end": TASK.rstrip(),
    "trailing tabs": TASK.replace("\n", " \t\n"),
    "no-break spaces": TASK.replace(" ", "\xa0"),
    "document marks": f"---\n{TASK}...\n",
    "capitals": TASK.replace("sphere", "Sphere"),
    "empty section": TASK + "plant:\n",
    "merge key": TASK.replace("{target: 20}", "{<<: {target: 5}, target: 20}"),
    "alias": TASK.replace("radius: 0.1, speed: 0.1", "radius: &a 0.1, speed: *a"),
}


@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS)
def test_every_form_gives_the_same_scenario(write, content):
    expected = load_scenario(write(TASK))
    assert load_scenario(write(content)) == expected


@pytest.mark.parametrize("text", ["100000", "1e5", "1E+5", "1.e5", "100_000", "'1e5'", "0100000"])
def test_a_real_may_be_written_in_any_way(write, text):
    stiffness = load_scenario(write(f"{TASK}plant: {{stiffness: {text}}}")).plant.stiffness
    assert type(stiffness) is float
    assert stiffness == 1e5


@pytest.mark.parametrize("name", ["no", "010", "1e5"])
def test_a_name_stays_a_name(write, name):
    assert load_scenario(write(TASK.replace(": tool", f": {name}"))).robot.tool_frame == name


@pytest.mark.parametrize("folder", ["my tasks", "Prüfstand 試験", "a#b: [c]*", "%s {x} $HOME"])
def test_any_folder_name(write, folder):
    path = write(TASK, f"{folder}/task.yaml")
    assert load_scenario(path).robot.urdf == path.with_name("arm.urdf")


LAUGHS = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)
REFUSED = {
    "over 1 MB": (TASK + "#" * 1_000_000, "over 1 MB"),
    "aliases of aliases": (LAUGHS, "expands without bound"),
    "an alias in itself": ("robot: &a [*a]", "expands without bound"),
    "aliases of a long text": (f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 999}]", "without bound"),
    "aliases of a long key": (f"a: &a {{{'x' * 999}: 1}}\nb: [{'*a, ' * 9999}]", "without bound"),
    "deep nesting": ("a: " + "[" * 30 + "]" * 30, "levels deep"),
    "endless nesting": ("a: " + "[" * 100_000, "brackets"),
    "empty": ("", "holds no settings"),
    "a list": ("- robot", "holds no settings"),
    "binary": (bytes(range(256)), "is not text"),
    "tabs": (TASK.replace("  urdf", "\turdf"), "task.yaml:2: .* Use spaces"),
    "markdown": (f"```yaml\n{TASK}```", "task.yaml:1: .* Markdown"),
    "open bracket": (TASK.replace("0.2]", "0.2"), "task.yaml:4: .* brackets"),
}


@pytest.mark.parametrize(("content", "message"), REFUSED.values(), ids=REFUSED)
def test_a_file_that_is_no_scenario_is_refused(write, content, message):
    path = write(content)
    with pytest.raises(ScenarioError, match=message) as caught:
        load_scenario(path)
    assert str(caught.value).startswith(str(path))
