"""Where the shipped scenarios, arms and launch files are."""

import os
import sys
from pathlib import Path

PACKAGE = "compliant_control"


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
