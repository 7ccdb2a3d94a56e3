"""Where the shipped scenarios, arms and launch files are, and other ROS packages."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

PACKAGE = "compliant_control"
NEIGHBOURHOOD = 3
"""Folders above a package in which others are sought: a repository, and a workspace's src."""


def share_directory() -> Path:
    """The folder that holds config/, urdf/ and launch/: a checkout, or an install's share."""
    here = Path(__file__).resolve()
    if (here.parents[1] / "package.xml").is_file():
        return here.parents[1]
    candidates = (prefix / "share" / PACKAGE for prefix in here.parents)
    return next((c for c in candidates if c.is_dir()), Path(sys.prefix, "share", PACKAGE))


def package_directory(name: str) -> Path | None:
    """The share folder of a ROS package, as `package://name/` means it."""
    if name == PACKAGE:
        return share_directory()
    prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    candidates = (Path(prefix, "share", name) for prefix in prefixes)
    return next((c for c in candidates if c.is_dir()), None)


def package_near(name: str, file: Path) -> Path | None:
    """A package that was cloned and not built: the one that holds a file, or one beside that."""
    folders = list(file.absolute().parents)[:-1]
    own = next((i for i, folder in enumerate(folders) if (folder / "package.xml").is_file()), None)
    for folder in folders if own is None else folders[own : own + 1 + NEIGHBOURHOOD]:
        for place in (folder, folder / name):
            if _package_name(place) == name or (place.name == name and os.path.isdir(place)):
                return place
        for pattern in () if own is None else ("*/package.xml", "*/*/package.xml"):
            with suppress(OSError):
                for manifest in sorted(folder.glob(pattern)):
                    if _package_name(manifest.parent) == name:
                        return manifest.parent
    return None


def _package_name(folder: Path) -> str | None:
    with suppress(OSError):
        if found := re.search(rb"<name>\s*([\w-]+)", (folder / "package.xml").read_bytes()):
            return found[1].decode()
    return None
