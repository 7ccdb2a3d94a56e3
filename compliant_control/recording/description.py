"""The URDF that a bag holds, for a scenario that names none."""

from dataclasses import replace

from compliant_control.errors import ScenarioError
from compliant_control.messages.cdr import TEXT, Cursor
from compliant_control.recording.bag import Bag, BagError, printable
from compliant_control.recording.own import own_recording
from compliant_control.recording.topics import Choice
from compliant_control.scenario import Scenario

TOPIC = "robot_description"


def with_description(bag: Bag, scenario: Scenario) -> Scenario:
    """As a node would take it from `robot_description`. Our own recordings carry theirs too."""
    if scenario.robot.urdf is not None or scenario.description is not None:
        return scenario
    if (recording := own_recording(bag, Choice(), truth=False)) is not None:
        return replace(scenario, description=recording.manifest.scenario.description)
    topics = [name for name in bag.of_type(TEXT) if name.rpartition("/")[2] == TOPIC]
    try:
        texts = {Cursor(data).string() for _, _, data in bag.messages(topics)} if topics else set()
    except ValueError:
        raise BagError(f"{bag.path}: its {TOPIC} is corrupt. Name a file in robot.urdf.") from None
    if len(texts) != 1:
        held = f"different ones, on {printable(', '.join(topics))}" if texts else f"no {TOPIC}"
        raise ScenarioError(
            f"{scenario.source}: robot.urdf is missing, and {bag.path} has {held}. Name a URDF or "
            "xacro file."
        )
    return replace(scenario, description=texts.pop())
