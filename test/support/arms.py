"""Arms to test on, each with a workpiece and a circle that suit it."""

from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from compliant_control.scenario import changed, load_scenario, scenario_from_dict
from compliant_control.share import share_directory

TOOL_RADIUS = 0.01


class MissingArm(Exception):
    """The arm's URDF is in a package that is not installed."""


@dataclass(frozen=True)
class Setup:
    urdf: str
    """A shipped file, or else one below example-robot-data's robots/."""
    tool_frame: str
    top: tuple
    """The highest point of the workpiece, over which the circle is centred."""
    circle_radius: float = 0.1
    tool_length: float = 0.0
    shipped_scenario: str | None = None


ARMS = {
    "three_joint": Setup("three_joint_arm.urdf", "tool", (0.8, 0, 0.5), shipped_scenario="default"),
    "six_joint": Setup("six_joint_arm.urdf", "tool", (0.55, 0, 0.2), shipped_scenario="six_joint"),
    "ur5": Setup("ur_description/urdf/ur5_robot.urdf", "tool0", (0.5, 0, 0.15), tool_length=0.1),
    "panda": Setup("panda_description/urdf/panda.urdf", "panda_hand_tcp", (0.5, 0, 0.2)),
    "xarm7": Setup("xarm_description/urdf/xarm7.urdf", "link_eef", (0.42, 0, 0.12), 0.08, 0.1),
}
SETUPS = ARMS | {"iiwa": Setup("seven_joint_arm.urdf", "tool", (0.6, 0, 0.2), tool_length=0.1)}
"""With the arm that is run only with gearboxes."""


def urdf_of(name):
    """The arm's URDF. example-robot-data is never imported: only its files are needed."""
    setup = SETUPS[name]
    if "/" not in setup.urdf:
        return share_directory() / "urdf" / setup.urdf
    try:
        package = metadata.distribution("example-robot-data")
    except metadata.PackageNotFoundError:
        raise MissingArm(f"{name} needs its URDF: pip install example-robot-data") from None
    return Path(package.locate_file("cmeel.prefix/share/example-robot-data/robots"), setup.urdf)


def build_scenario(name, surface="sphere", overrides=None, sphere_radius=0.3, circle_radius=None):
    """The arm tracing its circle on a plane or a sphere. `overrides` maps dotted keys to values."""
    setup = SETUPS[name]
    circle_radius = circle_radius or setup.circle_radius
    x, y, z = setup.top
    robot = {
        "urdf": str(urdf_of(name)),
        "tool_frame": setup.tool_frame,
        "tool_offset": [0, 0, setup.tool_length],
        "tool_radius": TOOL_RADIUS,
    }
    if setup.shipped_scenario:
        rotors = load_scenario(setup.shipped_scenario).robot.rotor_inertia
        robot["rotor_inertia"] = list(rotors) if isinstance(rotors, tuple) else rotors
    shape = {"type": "plane", "point": [x, y, z]}
    if surface == "sphere":
        shape = {"type": "sphere", "center": [x, y, z - sphere_radius], "radius": sphere_radius}
        z += (sphere_radius**2 - circle_radius**2) ** 0.5 - sphere_radius
    path = {"type": "circle", "center": [x, y, z], "radius": circle_radius, "speed": 0.1}
    data = {"robot": robot, "surface": shape, "path": path, "force": {"target": 20}}
    return changed(scenario_from_dict(data, name), overrides or {})


def arm_scenario(name, surface="sphere", overrides=None):
    """`build_scenario` for a test, which is skipped if the arm's URDF is not installed."""
    import pytest

    try:
        return build_scenario(name, surface, overrides)
    except MissingArm as reason:
        pytest.skip(str(reason))
