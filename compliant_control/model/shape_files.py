"""Where the <visual> and <collision> elements of a URDF lie, and where their files are."""

import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pinocchio as pin

from compliant_control.kernels import Array, Matrix
from compliant_control.share import package_directory, package_near


def find_mesh(name: str, urdf: Path | None) -> Path:
    """A package is sought around the URDF first, and then in the sourced workspaces."""
    if urdf is None:
        raise FileNotFoundError(name)
    places = [urdf.parent / name.removeprefix("file://")]
    if name.startswith("package://"):
        package, _, inside = name.removeprefix("package://").partition("/")
        folders = [package_near(package, urdf), package_directory(package), *urdf.parents]
        places = [folder / inside for folder in folders if folder]
    return next(place for place in places if place.is_file())


def origin_of(element: ET.Element) -> Matrix:
    """An element's <origin> as a homogeneous transform: the identity if it has none."""
    origin = next(iter(element.findall("origin")), ET.Element("origin"))
    xyz, rpy = (numbers(origin.get(key, "0 0 0")) for key in ("xyz", "rpy"))
    return np.array(pin.SE3(pin.rpy.rpyToMatrix(rpy), xyz).homogeneous)


def numbers(text: str) -> Array:
    """The numbers of an attribute, which have spaces between them."""
    return np.array([float(word) for word in text.split()])
