"""The kinds of value that a setting can hold.

The reader leaves every scalar as text, so the declaration decides what `1e5`, `010` or `no` means.
"""

import math
import os
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from numbers import Real as RealNumber
from pathlib import Path
from typing import Any

from compliant_control.errors import suggest
from compliant_control.share import package_directory

LARGEST = 1e9
"""The bound of a number that declares none. It keeps out infinity."""


class Kind(ABC):
    """Checks a setting's value, and says what a valid one is."""

    what: str
    """What `describe` says, for a kind that need not work it out."""

    @abstractmethod
    def parse(self, value: Any, folder: Path) -> Any:
        """The checked value. Raises ValueError with the cause and the fix."""

    def describe(self) -> str:
        """What a valid value is, to follow "must be"."""
        return self.what

    def wrong(self, value: Any, hint: str = "") -> ValueError:
        """The error for a value that is not of this kind."""
        shown = "empty" if value is None else str(value).replace("'", "") or "empty"
        shown = shown if len(shown) <= 60 else shown[:57] + "..."
        return ValueError(f"must be {self.describe()}, but is {shown}. {hint}".strip())


@dataclass(frozen=True)
class Real(Kind):
    """A number from `low` to `high`, both included."""

    low: float = -LARGEST
    high: float = LARGEST
    whole: bool = False

    def parse(self, value: Any, folder: Path) -> float:
        if isinstance(value, bool) or not isinstance(value, (str, RealNumber)):
            raise self.wrong(value)
        try:
            number = float(value.replace("−", "-") if isinstance(value, str) else value)
        except (ValueError, OverflowError):
            comma = re.fullmatch(r"[-+]?\d+,\d+", str(value))
            hint = "Use a decimal point." if comma else "Write the number alone, in SI units."
            raise self.wrong(value, hint) from None
        if not self.low <= number <= self.high or (self.whole and not number.is_integer()):
            raise self.wrong(value)
        return int(number) if self.whole else number

    def describe(self) -> str:
        name = "a whole number" if self.whole else "a number"
        if self.low == self.high:
            return f"{self.low:g}"
        if self.high < LARGEST:
            return f"{name} from {self.low:g} to {self.high:g}"
        return f"{name} of at least {self.low:g}" if self.low > -LARGEST else name


class Flag(Kind):
    """A boolean, in any of YAML's words."""

    what = "true or false"

    def parse(self, value: Any, folder: Path) -> bool:
        word = str(value).lower()
        if word not in ("true", "yes", "on", "false", "no", "off"):
            raise self.wrong(value)
        return word in ("true", "yes", "on")


class Text(Kind):
    """Any text that is not blank, without the spaces around it."""

    what = "a name"

    def parse(self, value: Any, folder: Path) -> str:
        if not isinstance(value, (str, Path)) or not str(value).strip():
            raise self.wrong(value)
        return str(value).strip()


class Topic(Kind):
    """The name of a ROS topic, relative or absolute."""

    what = "a topic name"

    def parse(self, value: Any, folder: Path) -> str:
        name = str(value).strip()
        if not re.fullmatch(r"/?[A-Za-z_]\w{0,99}(/[A-Za-z_]\w{0,99}){0,9}", name, re.ASCII):
            raise self.wrong(value, "Use letters, digits, _ and /, as ros2 topic list shows it.")
        return name


class Choice(Kind):
    """One of some words, in any letter case."""

    def __init__(self, *choices: str) -> None:
        self.choices = choices
        self.what = " or ".join(choices)

    def parse(self, value: Any, folder: Path) -> str:
        word = str(value).strip().lower()
        if word not in self.choices:
            raise ValueError(f"cannot be {value}. {suggest(word, self.choices)}")
        return word


@dataclass(frozen=True)
class File(Kind):
    """A file: relative to the scenario that names it, absolute, or `package://`."""

    exists: bool = True
    """Or else it may still have to be written."""
    what = "a file name"

    def parse(self, value: Any, folder: Path) -> Path:
        if not isinstance(value, (str, Path)) or "\0" in str(value):
            raise self.wrong(value)
        name = str(value).removeprefix("file://")
        if name.startswith("package://"):
            package, _, name = name.removeprefix("package://").partition("/")
            found = package_directory(package)
            if found is None:
                raise ValueError(f"names the ROS package {package}. Source its workspace first.")
            folder = found
        path = folder / os.path.expanduser(name.replace("\\", "/"))
        if not self.exists and not os.path.exists(path):
            if not os.path.isdir(path.parent):
                raise ValueError(f"names {path}, whose folder does not exist. Make the folder.")
        elif not os.path.isfile(path):
            raise ValueError(f"names {path}, which is no file. Give a path from {folder}.")
        return path.resolve()


@dataclass(frozen=True)
class ListOf(Kind):
    """From `least` to `most` values of one kind, as a tuple."""

    item: Kind
    what: str
    least: int = 1
    most: int = 100_000

    def parse(self, value: Any, folder: Path) -> tuple[Any, ...]:
        items = value.tolist() if hasattr(value, "tolist") else value
        if not isinstance(items, (list, tuple)) or not self.least <= len(items) <= self.most:
            raise self.wrong(value, "Write it in [ ], with commas between and decimal points.")
        parsed = []
        for index, item in enumerate(items, 1):
            try:
                parsed.append(self.item.parse(item, folder))
            except ValueError as error:
                raise ValueError(f"item {index} {error}") from None
        return tuple(parsed)


POINT = ListOf(Real(-1e4, 1e4), "[x, y, z]", 3, 3)


class Direction(Kind):
    """Any vector but zero. It is kept as typed, so that a saved scenario loads bit for bit."""

    what = "a direction [x, y, z], not zero"

    def parse(self, value: Any, folder: Path) -> tuple[float, ...]:
        vector = POINT.parse(value, folder)
        if math.hypot(*vector) < 1e-9:
            raise self.wrong(value)
        return vector


class Heading(Kind):
    """One of two words, or a direction."""

    what = "free, path or a direction [x, y, z]"

    def parse(self, value: Any, folder: Path) -> str | tuple[float, ...]:
        if not isinstance(value, str):
            return Direction().parse(value, folder)
        if (word := value.strip().lower()) not in ("free", "path"):
            raise self.wrong(value)
        return word


@dataclass(frozen=True)
class Groups(Kind):
    """A list of groups of settings. The loader builds each, and gives it as an instance."""

    group: type
    what: str
    most: int

    def parse(self, value: Any, folder: Path) -> tuple[Any, ...]:
        if not isinstance(value, (list, tuple)) or not 1 <= len(value) <= self.most:
            raise self.wrong(value, "Begin each on a line of its own, with a dash.")
        return tuple(value)


@dataclass(frozen=True)
class PerJoint(Kind):
    """One number for all joints, or one for each. The model checks the count."""

    item: Real

    def parse(self, value: Any, folder: Path) -> float | tuple[float, ...]:
        if isinstance(value, (str, RealNumber)):
            return self.item.parse(value, folder)
        return ListOf(self.item, self.describe()).parse(value, folder)

    def describe(self) -> str:
        return f"{self.item.describe()}, or a list with one for each joint"


class Names(Kind):
    """Names that all differ."""

    what = "a list of names"

    def parse(self, value: Any, folder: Path) -> tuple[str, ...]:
        names = ListOf(Text(), self.describe()).parse(value, folder)
        if len(set(names)) < len(names):
            raise self.wrong(value, "Name each only once.")
        return names


@dataclass(frozen=True)
class ByName(Kind):
    """Values of one kind, under names that the user chooses."""

    item: Kind
    what = "{name: value, …}"

    def parse(self, value: Any, folder: Path) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise self.wrong(value)
        return {str(name): self.item.parse(item, folder) for name, item in value.items()}


class Profile(Kind):
    """Rows of [fraction of the path, force]."""

    what = "two or more rows of [fraction, force]"

    def parse(self, value: Any, folder: Path) -> tuple[tuple[float, float], ...]:
        rows = ListOf(ListOf(Real(), "[fraction, force]", 2, 2), self.describe(), 2)
        profile = rows.parse(value, folder)
        fractions = [fraction for fraction, _ in profile]
        if fractions != sorted(set(fractions)) or fractions[0] < 0 or fractions[-1] > 1:
            raise self.wrong(value, "Let the fractions rise from 0 to 1.")
        if not all(0.1 <= force <= 1e4 for _, force in profile):
            raise self.wrong(value, "Keep each force from 0.1 to 10000 N.")
        return profile
