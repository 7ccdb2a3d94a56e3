"""Finds a bag's joint states, wrenches and commands by their type and by what they hold."""

import struct
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from compliant_control.errors import suggest
from compliant_control.messages.cdr import (
    JOINT_STATE,
    NUMBERS,
    WRENCH_STAMPED,
    Cursor,
    decode_command,
)
from compliant_control.messages.trajectories import JOINT_TRAJECTORY, decode_trajectory
from compliant_control.recording.bag import Bag, BagError, printable
from compliant_control.scenario.driver import DriverSettings

WRENCHES = (WRENCH_STAMPED, "geometry_msgs/msg/Wrench")
SAMPLE = 500
"""Messages of a topic that are looked at, to tell what it holds."""
NO_TORQUES = ("position", "velocit")
NO_POSITIONS = ("effort", "torque", "velocit")
"""Arrays on a topic with such a name command something else."""
USUAL = DriverSettings()


@dataclass(frozen=True)
class Choice:
    """Topics that the user has named."""

    state: str | None = None
    wrench: str | None = None
    command: str | None = None


class Found(NamedTuple):
    """The topics to read, the joints to take from them, and what to tell the user."""

    state: str
    """The topic that sets the times. Where there are no joints, that of the wrench."""
    wrench: str | None
    command: str | None
    joint_names: tuple[str, ...]
    notes: list[str]
    positional: bool = False
    """Whether the commands are positions, and not torques."""


def find_topics(
    bag: Bag, choice: Choice, joints: Sequence[str] | None = None, driver: DriverSettings = USUAL
) -> Found:
    """Without `joints`, they are those of the state topic's commonest message."""
    layouts = {name: _layouts(bag, name) for name in bag.of_type(JOINT_STATE)}
    if not layouts:
        raise BagError(
            f"{bag.path}: there are no joint states ({JOINT_STATE}) in this bag. Record the arm's "
            f"joint_states too. {bag.contents()}"
        )
    commanded = _matching(list(layouts), choice.command or driver.command_topic)
    measured = {name: layouts[name] for name in layouts if name not in commanded}
    state = _named(bag, "state", choice.state, list(layouts)) or _state(
        bag, measured if driver.takes_positions and measured else layouts, joints, driver
    )
    _check_joints(bag, state, layouts[state], joints)
    names = tuple(joints or dict.fromkeys(layouts[state].most_common(1)[0][0]))

    found = Found(state, find_wrench(bag, choice, driver), None, names, [], driver.takes_positions)
    trajectories = bag.of_type(JOINT_TRAJECTORY) if found.positional else []
    candidates = [*bag.of_type(NUMBERS), *layouts, *trajectories]
    if (command := _named(bag, "command", choice.command, candidates)) is not None:
        return found._replace(command=command)
    commands = _preferred(_commands(bag, layouts, len(names), driver), driver.command_topic, None)
    if len(commands) > 1:
        note = f"Name the commands with --command-topic: {_listed(commands)}. None were used."
        return found._replace(notes=[note])
    return found._replace(command=_only(bag, "command", commands))


def find_wrench(bag: Bag, choice: Choice, driver: DriverSettings) -> str | None:
    """The force sensor's topic, if the bag has one."""
    wrenches = [name for kind in WRENCHES for name in bag.of_type(kind)]
    return _named(bag, "wrench", choice.wrench, wrenches) or _only(
        bag, "wrench", _preferred(wrenches, driver.wrench_topic, USUAL.wrench_topic)
    )


Layouts = Counter[tuple[str, ...]]


def _layouts(bag: Bag, topic: str) -> Layouts:
    """How often each list of joints comes with positions."""
    layouts = Layouts()
    for _, _, data in islice(bag.messages([topic]), SAMPLE):
        with suppress(ValueError):
            cursor = Cursor(data)
            names = tuple(cursor.joint_names())
            if names and len(cursor.doubles()) == len(names):
                layouts[names] += 1
    return layouts


def _state(
    bag: Bag, layouts: dict[str, Layouts], joints: Sequence[str] | None, driver: DriverSettings
) -> str:
    """If no topic will do, the nearest, so that the user is told what it lacks."""
    held = {name: {joint for names in each for joint in names} for name, each in layouts.items()}
    fitting = [name for name, has in held.items() if has and has.issuperset(joints or ())]
    only = _only(bag, "state", _preferred(fitting, driver.state_topic, USUAL.state_topic))
    return only or max(held, key=lambda n: (len(held[n].intersection(joints or ())), len(held[n])))


def _check_joints(bag: Bag, topic: str, layouts: Layouts, joints: Sequence[str] | None) -> None:
    held = list(dict.fromkeys(joint for names in layouts for joint in names))
    if not held:
        raise BagError(
            f"{bag.path}: the messages on {printable(topic)} are corrupt, or have no names with "
            f"positions. Record the driver's joint states. {bag.contents()}"
        )
    require_joints(f"{bag.path}: {printable(topic)}", held, joints or ())


def require_joints(source: str, held: Sequence[str], needed: Sequence[str]) -> None:
    """Raise BagError, naming `source`, unless it holds every joint that is needed."""
    if missing := [joint for joint in needed if joint not in held]:
        raise BagError(
            f"{source} lacks the scenario's joints {_listed(missing)}. It has {_listed(held)}. "
            "Joints are matched by name: give a scenario with this arm's URDF."
        )


def _commands(
    bag: Bag, layouts: dict[str, Layouts], size: int, driver: DriverSettings
) -> list[str]:
    """Only its name tells a JointState of commanded positions from one of measured ones."""
    if driver.takes_positions:
        named = _matching(list(layouts), driver.command_topic)
        return _arrays(bag, size, NO_POSITIONS) + _streamed_trajectories(bag) + named
    return _arrays(bag, size, NO_TORQUES) + [name for name, layout in layouts.items() if not layout]


def _streamed_trajectories(bag: Bag) -> list[str]:
    """A planned trajectory, of many points, is no command of one cycle."""
    found = []
    for name in bag.of_type(JOINT_TRAJECTORY):
        with suppress(ValueError):
            messages = islice(bag.messages([name]), SAMPLE)
            if any(len(decode_trajectory(data).points) == 1 for _, _, data in messages):
                found.append(name)
    return found


def _arrays(bag: Bag, size: int, unless: Sequence[str]) -> list[str]:
    found = []
    for name in bag.of_type(NUMBERS):
        if not any(word in name.lower() for word in unless):
            with suppress(ValueError, struct.error, StopIteration):
                if len(decode_command(next(bag.messages([name]))[2])) == size:
                    found.append(name)
    return found


def _named(bag: Bag, role: str, name: str | None, candidates: list[str]) -> str | None:
    if name is None:
        return None
    for candidate in candidates:
        if candidate.lstrip("/") == name.lstrip("/"):
            return candidate
    advice = suggest(name, map(printable, candidates)) if candidates else bag.contents()
    raise BagError(f"{bag.path}: --{role}-topic {name} is no {role} topic of this bag. {advice}")


def _preferred(candidates: list[str], setting: str, default: str | None) -> list[str]:
    """Those that the scenario's driver names. Its default is no choice of the user's."""
    return candidates if setting == default else _matching(candidates, setting) or candidates


def _matching(candidates: list[str], setting: str) -> list[str]:
    """The topic of that name, or else those that have it within a namespace."""
    exact = [name for name in candidates if name.lstrip("/") == setting.lstrip("/")]
    return exact or [name for name in candidates if name.endswith(f"/{setting}")]


def _only(bag: Bag, role: str, candidates: list[str]) -> str | None:
    if len(candidates) > 1:
        raise BagError(
            f"{bag.path}: there are several {role} topics. Name one with --{role}-topic: "
            f"{_listed(candidates)}."
        )
    return candidates[0] if candidates else None


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(printable, names[:30])) + (", …" if len(names) > 30 else "")
