"""The README and the manual: their scenarios load, their commands run, and their links lead on.

A page is followed from top to bottom, in a folder of its own. A YAML block whose first line names
a file is saved under that name. A command must succeed, unless its comment says "exits with 1".
`sim` runs offline and without the view. What needs a running node or a person is only parsed.
"""

import re
import shlex
import shutil
import textwrap
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest
import trimesh
import yaml

from compliant_control import load_scenario
from compliant_control.cli.main import main
from compliant_control.cli.parser import parse
from compliant_control.scenario.order import order_in_file

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SLOW = {"comparison", "juggling", "shared_load", "stewart_platform", "moving_base"}
MESHES = {"panel": "hatch", "plate": "plate", "part": "plate", "lid": "plate"}
COPIES = {
    "config/meshes/plate.nc": ["contour.nc", "edge.nc"],
    "urdf/six_joint_arm.urdf": ["arm.urdf", "arm.urdf.xacro", "ur5e.urdf"],
}
"""Shipped files stand in for the reader's own."""


def blocks(page):
    found = re.findall(r"^ *```(\w+)\n(.*?)^ *```", page.read_text("utf-8"), re.DOTALL | re.M)
    return [(language, textwrap.dedent(text)) for language, text in found]


def commands(text):
    """The words of each, and its comment."""
    for line in text.replace("\\\n", " ").splitlines():
        if line.startswith(("compliant-control", "./run", "ros2 launch")):
            yield shlex.split(line, comments=True), line.partition("#")[2]


def furnish(folder):
    for name in ("config", "urdf"):
        (folder / name).symlink_to(ROOT / name)
    for name, shipped in MESHES.items():
        trimesh.load(ROOT / f"config/meshes/{shipped}.ply").export(folder / f"{name}.stl")
    for shipped, names in COPIES.items():
        for name in names:
            shutil.copy(ROOT / shipped, folder / name)
    (folder / "scan.csv").write_text("".join(f"{i},{i},5,0,0,1,20,10\n" for i in (0, 50)))
    (folder / "task.yaml").write_text("extends: default\npath: {laps: 0.3}\n")


def follow_scenario(text):
    given = yaml.safe_load(text)
    if named := re.match(r"# (\w+\.yaml)", text):
        Path(named[1]).write_text(text)
        load_scenario(named[1])
    elif "name" in given:
        Path("job.yaml").write_text(text)
        assert order_in_file("job.yaml").name == given["name"]
    else:
        follow_fragment(given)


def follow_fragment(given):
    """Over a shipped scenario. One that extends a shipped job must also pass the check."""
    bases = given.pop("extends", [])
    bases = [bases] if isinstance(bases, str) else bases
    if urdf := given.get("robot", {}).get("urdf"):
        given["robot"]["urdf"] = urdf if Path(urdf).exists() else "arm.urdf"
    is_whole = any((ROOT / f"config/{base}.yaml").exists() for base in bases)
    bases = [base for base in bases if not base.endswith(".yaml")]
    under = [] if is_whole or "application" in given else ["six_joint"]
    Path("fragment.yaml").write_text(yaml.safe_dump(given | {"extends": under + bases}))
    load_scenario("fragment.yaml")
    assert not is_whole or main(["check", "fragment.yaml"]) == 0


def follow_command(words, comment):
    parse(words)
    verb = words[0]
    if verb in ("job", "view", "doctor") or (verb == "identify" and "--offline" not in words):
        return
    if verb == "sim":
        words = [word for word in words if word != "--view"] + ["--offline"]
    if "--tune" in words:
        words[words.index("--tune") + 1] = "1"
    for bag in {"BAG", "their_bag"}.intersection(words):
        if not Path(bag).exists():
            assert main(["sim", "task.yaml", "--offline", "--record", "--out", "made"]) == 0
            Path("made/recording").rename(bag)
    assert main(words) == ("exits with 1" in comment), words


def check_launch(file, *arguments):
    declared = {arg.get("name") for arg in ET.parse(ROOT / "launch" / file).iterfind("arg")}
    assert {argument.partition(":=")[0] for argument in arguments} <= declared


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.stem, marks=[pytest.mark.thorough] * (page.stem in SLOW))
        for page in PAGES
        if {"sh", "yaml"} & dict(blocks(page)).keys()
    ],
)
def test_a_page_can_be_followed(page, tmp_path, monkeypatch):
    furnish(tmp_path)
    monkeypatch.chdir(tmp_path)
    for language, text in blocks(page):
        if language == "yaml" and page.stem != "driver_profiles":  # Those are the drivers' own.
            follow_scenario(text)
        for words, comment in commands(text) if language == "sh" else ():
            if words[0] in ("compliant-control", "./run") and words[1] != "test":
                follow_command(words[1:], comment)
            elif words[:3] == ["ros2", "launch", "compliant_control"]:
                check_launch(*words[3:])


def anchors(page):
    text = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", text, re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8"))
    for name, anchor in links:
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_index_lists_every_page():
    index = (ROOT / "docs/README.md").read_text("utf-8")
    assert [page.name for page in PAGES if f"({page.name})" not in index] == ["README.md"] * 2
