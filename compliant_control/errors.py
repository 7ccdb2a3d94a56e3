"""The errors that a user can cause, and can mend."""

import sys
from collections.abc import Iterable
from difflib import get_close_matches

MOST = 40
"""Names that a message lists."""
PACKAGES = {
    "bs4": "beautifulsoup4",
    "collada": "pycollada",
    "mapbox_earcut": "mapbox-earcut",
    "pinocchio": "pin",
    "yaml": "PyYAML",
}
"""What pip calls a module, where that is another name."""


class CompliantControlError(Exception):
    """Bad input or a refused request. The message names the cause and the fix."""


class ScenarioError(CompliantControlError):
    """A scenario, or a file that it names, cannot be used."""


class Refused(CompliantControlError):
    """The controller cannot do this in its present state."""


class BadMesh(ValueError):
    """What is wrong with a part's file, and the fix. The file's name goes before it."""


def not_installed(module: str | None) -> str:
    """Two sentences that name the package of a missing module, and how to get it."""
    name = str(module).partition(".")[0]
    package = PACKAGES.get(name, name)
    return f"This needs {package}. Run: {sys.executable} -m pip install {package}"


def suggest(name: str, valid: Iterable[str]) -> str:
    """A sentence that offers the valid names nearest to a wrong one."""
    names = list(valid)
    nearest = get_close_matches(name.lower(), names, n=3, cutoff=0.6)
    if nearest:
        return f"Did you mean {' or '.join(nearest)}?"
    nearest = get_close_matches(name, names, n=MOST, cutoff=0) if len(names) > MOST else names
    return f"Choose from: {', '.join(nearest)}."
