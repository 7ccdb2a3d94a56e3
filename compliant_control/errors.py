"""The errors that a user can cause, and can mend."""

from collections.abc import Iterable
from difflib import get_close_matches

MOST = 40
"""Names that a message lists."""


class CompliantControlError(Exception):
    """Bad input or a refused request. The message names the cause and the fix."""


class ScenarioError(CompliantControlError):
    """A scenario, or a file that it names, cannot be used."""


class Refused(CompliantControlError):
    """The controller cannot do this in its present state."""


def suggest(name: str, valid: Iterable[str]) -> str:
    """A sentence that offers the valid names nearest to a wrong one."""
    names = list(valid)
    nearest = get_close_matches(name.lower(), names, n=3, cutoff=0.6)
    if nearest:
        return f"Did you mean {' or '.join(nearest)}?"
    nearest = get_close_matches(name, names, n=MOST, cutoff=0) if len(names) > MOST else names
    return f"Choose from: {', '.join(nearest)}."
