"""Where a recording may go."""

import os
from pathlib import Path

from compliant_control.errors import CompliantControlError


def is_free(folder: Path) -> bool:
    """Whether the folder is empty, or does not exist yet."""
    try:
        return not os.listdir(folder)
    except OSError:
        return not os.path.lexists(folder)


def check_free(folder: Path) -> None:
    """Raise CompliantControlError unless the folder `is_free`."""
    if not is_free(folder):
        raise CompliantControlError(
            f"{folder} exists already, and a recording overwrites nothing. Record to another "
            "folder, or move this one away."
        )
