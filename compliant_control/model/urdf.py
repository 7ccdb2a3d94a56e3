"""Reads a URDF or xacro file, and reduces it to the dynamics that pinocchio can take."""

import math
import re
import xml.etree.ElementTree as ET
from pathlib import Path

from compliant_control.errors import ScenarioError, suggest
from compliant_control.scenario import Scenario
from compliant_control.scenario.text import file_text
from compliant_control.share import package_directory, package_near

MAX_BYTES = 20_000_000
UNBOUNDED = 1e9
"""Radians or metres: the limit of a joint that has none, as pinocchio needs a number."""
JOINT_PREFIX = "joint:"
"""In the model, before the name of a joint that a link has too: pinocchio confuses them."""
MOVING = ("revolute", "continuous", "prismatic")
JOINT_TYPES = (*MOVING, "fixed", "floating", "planar")
_NUMBERS = {"xyz": 3, "rpy": 3} | dict.fromkeys(
    ["value", "lower", "upper", "effort", "velocity", "ixx", "ixy", "ixz", "iyy", "iyz", "izz"], 1
)


def read_description(scenario: Scenario) -> str:
    """The URDF text of the scenario's arm, with xacro expanded."""
    if scenario.description is not None:
        return scenario.description
    path = scenario.robot.urdf
    if path is None:
        raise ScenarioError(
            f"{scenario.source}: robot.urdf is missing. Name a URDF or xacro file; only a node can "
            "do without, by reading robot_description."
        )
    text = file_text(path, MAX_BYTES, "is over 20 MB, too large for a URDF. Check robot.urdf.")
    if path.suffix == ".xacro" or "<xacro:" in re.sub(r"<!--.*?-->", "", text, flags=re.DOTALL):
        return _expand_xacro(path, scenario.robot.xacro_args or {})
    return text


def _expand_xacro(path: Path, arguments: dict[str, str]) -> str:
    """xacro's own $(find) knows only sourced workspaces, and has no hook for another."""
    import xacro
    from xacro import substitution_args

    def find(package: str) -> str:
        if (folder := package_directory(package) or package_near(package, path)) is None:
            raise LookupError(f"the package {package} is neither sourced nor beside this file")
        return str(folder)

    usual = substitution_args._eval_find
    substitution_args._eval_find = find
    try:
        return str(xacro.process_file(str(path), mappings=dict(arguments)).toxml())
    except Exception as error:  # xacro evaluates the file's expressions, which can raise anything.
        raise ScenarioError(
            f"{path}: xacro failed ({' '.join(str(error).split())}). Mend the file, give its "
            "arguments in robot.xacro_args, or source the workspace that it refers to."
        ) from None
    finally:
        substitution_args._eval_find = usual


class Tree:
    """The links and joints of a URDF, checked."""

    def __init__(self, text: str, name: str) -> None:
        self.name = name
        try:
            self._robot = ET.fromstring(re.sub(r"^\s*<\?xml.*?\?>", "", text.lstrip("\ufeff")))
        except ET.ParseError as error:
            raise self.error(f"is not valid XML ({error}). Check robot.urdf.") from None
        self.links = self._by_name("link")
        self.joints = self._by_name("joint")
        if self._robot.tag != "robot" or not self.links:
            raise self.error("has no <robot> with links. Is it a URDF?")
        self._joint_above: dict[str, ET.Element] = {}
        for joint in self.joints.values():
            self._connect(joint)
        roots = [link for link in self.links if link not in self._joint_above]
        if len(roots) != 1:
            raise self.error(f"needs one root link, but has {roots}. Join them with a joint.")
        self.root = roots[0]
        for element in (*self.links.values(), *self.joints.values()):
            self._check_numbers(element)

    def error(self, message: str) -> ScenarioError:
        """An error that names this URDF."""
        return ScenarioError(f"{self.name}: {message}")

    def chain_to(self, link: str) -> list[str]:
        """The moving joints from the root to a link."""
        chain: list[ET.Element] = []
        while link != self.root:
            chain.append(self._joint_above[link])
            link = self._end(chain[-1], "parent")
            if len(chain) > len(self.joints):
                raise self.error(f"link {link} is part of a loop. A URDF must be a tree.")
        return [joint.attrib["name"] for joint in reversed(chain) if joint.get("type") != "fixed"]

    def link_named(self, name: str) -> str | None:
        """The link of that name, or the one that a joint of that name carries."""
        if name in self.links:
            return name
        return self._end(self.joints[name], "child") if name in self.joints else None

    def check_controllable(self, name: str) -> None:
        """Raise ScenarioError unless the joint has one motor of its own."""
        joint = self.joints[name]
        if joint.get("type") not in MOVING:
            raise self.error(
                f"joint {name} is {joint.get('type')}, which has no single motor. Make it fixed, "
                "or leave it out of robot.joints."
            )
        if joint.find("mimic") is not None:
            raise self.error(
                f"joint {name} mimics another, so it has no motor of its own. Leave it out of "
                "robot.joints, or choose a robot.tool_frame before it."
            )

    def dynamics_only(self) -> str:
        """A URDF without shapes, in which every joint is fixed or has one coordinate."""
        robot = ET.Element("robot", name="arm")
        for name, link in self.links.items():
            ET.SubElement(robot, "link", name=name).extend(link.findall("inertial")[:1])
        for name, joint in self.joints.items():
            kind = joint.get("type", "")
            plain = {"continuous": "revolute"}.get(kind, kind if kind in MOVING else "fixed")
            copy = ET.SubElement(
                robot, "joint", name=JOINT_PREFIX * (name in self.links) + name, type=plain
            )
            copy.extend(e for e in joint if e.tag in ("origin", "parent", "child", "axis"))
            limit = {"effort": "0", "velocity": "0", "lower": "0", "upper": "0"}
            for element in joint.findall("limit"):
                limit |= {key: value for key, value in element.items() if key in limit}
            if kind == "continuous" or float(limit["lower"]) >= float(limit["upper"]):
                limit |= {"lower": str(-UNBOUNDED), "upper": str(UNBOUNDED)}
            ET.SubElement(copy, "limit", limit)
        return ET.tostring(robot, encoding="unicode")

    def _by_name(self, tag: str) -> dict[str, ET.Element]:
        found: dict[str, ET.Element] = {}
        for element in self._robot.findall(tag):
            name = element.get("name")
            if not name or name in found:
                raise self.error(f"<{tag} name={name!r}> needs a name of its own.")
            found[name] = element
        return found

    def _end(self, joint: ET.Element, end: str) -> str:
        element = joint.find(end)
        link = "" if element is None else element.get("link", "")
        if link not in self.links:
            raise self.error(
                f"joint {joint.get('name')} has the {end} {link!r}, which is no link. "
                + suggest(link, self.links)
            )
        return link

    def _connect(self, joint: ET.Element) -> None:
        kind = joint.get("type", "")
        if kind not in JOINT_TYPES:
            raise self.error(
                f"joint {joint.get('name')} has type {kind!r}. {suggest(kind, JOINT_TYPES)}"
            )
        self._end(joint, "parent")
        child = self._end(joint, "child")
        if child in self._joint_above:
            raise self.error(f"link {child} is the child of two joints. A URDF must be a tree.")
        self._joint_above[child] = joint

    def _check_numbers(self, element: ET.Element) -> None:
        owner = f"{element.tag} {element.get('name')}"
        for inertial in element.findall("inertial"):
            inertia = inertial.find("inertia")
            given = () if inertia is None else inertia.keys()
            if inertial.find("mass[@value]") is None or len(_NUMBERS.keys() & given) < 6:
                raise self.error(f"{owner}: <inertial> needs a <mass> and all six of <inertia>.")
        for tag in ("origin", "axis", "limit", "inertial/*"):
            for part in element.findall(tag):
                for key, text in part.items():
                    numbers = _numbers(text)
                    if key in _NUMBERS and len(numbers) != _NUMBERS[key]:
                        raise self.error(
                            f'{owner}: <{part.tag} {key}="{text}"> must be {_NUMBERS[key]} '
                            "finite number(s), with spaces between and decimal points."
                        )
                    if part.tag == "mass" and key == "value" and numbers[0] < 0:
                        raise self.error(f"{owner}: its mass is negative. Give it in kg.")
                    moves = part.tag == "axis" and key == "xyz" and element.get("type") in MOVING
                    if moves and not any(numbers):
                        raise self.error(f"{owner}: its <axis> is zero. Give a direction.")


def _numbers(text: str) -> list[float]:
    try:
        numbers = [float(word) for word in text.split()]
    except ValueError:
        return []
    return numbers if all(map(math.isfinite, numbers)) else []
