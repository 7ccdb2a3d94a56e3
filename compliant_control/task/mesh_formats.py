"""The readers of each mesh and CAD format. They raise BadMesh, with the fix."""

import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from compliant_control.errors import BadMesh
from compliant_control.kernels import Indices, Matrix
from compliant_control.scenario.text import decode
from compliant_control.task.polygons import triangulated

MAX_TRIANGLES = 2_000_000
STL_HEADER = 84
STL_RECORD = 50
"""Bytes of a binary STL: before its triangles, and for each."""
CHORD_ERROR = 0.005
"""Millimetres by which the triangles of a CAD model may leave its faces,"""
CHORD_ANGLE = 0.15
"""and rad between two neighbours."""
CUT_SHORT = "It is cut short or damaged: export it again."


class Triangles(NamedTuple):
    """Vertices as the file has them, and three indices a triangle."""

    vertices: Matrix
    faces: Indices
    unit: float = 1.0
    """Metres in one of the file's units, if it states any."""


def check_count(triangles: int) -> None:
    """Refuse a mesh that is too large, if possible before it is parsed."""
    if triangles > MAX_TRIANGLES:
        raise BadMesh(
            f"has {triangles} triangles, over the limit of {MAX_TRIANGLES}. Export it coarser, "
            "or only the side that the tool works on."
        )


def _stl(path: Path) -> Triangles:
    from trimesh.exchange.stl import load_stl_binary

    data = path.read_bytes()
    if len(data) < STL_HEADER or "\0" not in decode(data[:65536]):
        return _text_stl(decode(data).lower())
    count = int.from_bytes(data[STL_HEADER - 4 : STL_HEADER], "little")
    check_count(count)
    held = (len(data) - STL_HEADER) // STL_RECORD  # Some exporters add a byte or two.
    if held != count:
        raise BadMesh(f"should hold {count} triangles, and has the size of {held}. {CUT_SHORT}")
    mesh = load_stl_binary(io.BytesIO(data[: STL_HEADER + STL_RECORD * count]))
    return Triangles(mesh.get("vertices", np.zeros((0, 3))), np.arange(3 * count).reshape(-1, 3))


def _text_stl(text: str) -> Triangles:
    """Not by trimesh, which passes over a last solid that has no end."""
    count = text.count("endfacet")
    check_count(count)
    corners = re.findall(r"(?:^|[\r\n]|loop)\s*vertex\s+(\S+)\s+(\S+)\s+(\S+)", text)
    if len(corners) != 3 * count or text.rfind("endsolid") < text.rfind("endfacet"):
        raise BadMesh(f"has a facet or a solid that does not end. {CUT_SHORT}")
    return Triangles(_numbers(corners), np.arange(3 * count).reshape(-1, 3))


def _obj(path: Path) -> Triangles:
    """Not by trimesh, which counts negative indices from the file's end, and fans every polygon."""
    text = re.sub(r"\\[ \t]*(\r\n?|\n)", " ", re.sub(r"#[^\r\n]*", "", decode(path.read_bytes())))
    check_count(len(re.findall(r"[\r\n]f\s", text)))
    vertices: list[list[str]] = []
    polygons = []
    for number, line in enumerate(re.sub(r"/\S*", "", text).splitlines(), 1):
        keyword, *words = line.split() or [""]
        if keyword == "surf":
            raise BadMesh("holds free-form surfaces. Export it as polygons, or as STEP.")
        if keyword in ("v", "f") and len(words) < 3:
            raise BadMesh(f"has too few numbers near line {number}. {CUT_SHORT}")
        if keyword == "v":
            vertices.append(words[:3])
        elif keyword == "f":
            polygons.append([i + len(vertices) if i < 0 else i - 1 for i in map(int, words)])
    points = _numbers(vertices)
    return Triangles(points, triangulated(points, polygons))


def _numbers(rows: list[Any]) -> Matrix:
    try:
        return np.array(rows, float).reshape(-1, 3)
    except ValueError as error:
        raise BadMesh(
            f"has a vertex that is no number ({error!s:.60}). Export it with decimal points."
        ) from None


def _ply(path: Path) -> Triangles:
    from trimesh.exchange.ply import load_ply

    data = path.read_bytes()
    head = data[:65536].partition(b"end_header")[0]
    stated = re.search(rb"element\s+face\s+(\d{1,18})", head)
    count = int(stated[1]) if stated else 0
    check_count(count)
    if not count:
        return Triangles(np.zeros((0, 3)), np.zeros((0, 3), np.int64))
    is_text = re.search(rb"format\s+ascii", head)
    if is_text:
        lines = [line for line in decode(data).splitlines() if line.strip()]
        data = "\n".join(lines).encode("ascii", "replace")
    mesh = load_ply(io.BytesIO(data), fix_texture=False, skip_materials=True)
    columns = mesh["metadata"]["_ply_raw"]["face"]["data"]
    name = next(n for n in ("vertex_indices", "vertex_index") if n.encode() in head)
    polygons = columns[name] if is_text else columns[name]["f1"]
    whole = sum(len(polygon) >= 3 for polygon in polygons) if is_text else len(polygons)
    if whole != count:
        raise BadMesh(f"should hold {count} faces, and has {whole}. {CUT_SHORT}")
    return Triangles(mesh["vertices"], triangulated(mesh["vertices"], polygons))


def _collada(path: Path) -> Triangles:
    """A broken material does no harm, but a broken shape would be missed."""
    import collada

    file = collada.Collada(io.BytesIO(path.read_bytes()), ignore=[collada.common.DaeError])
    shapes = list(file.scene.objects("geometry"))
    if len(file.geometries) < len(file.xmlnode.findall(".//{*}geometry")):
        raise BadMesh("has a shape that is no mesh, or is damaged. Export it as triangles.")
    vertices = [np.zeros((0, 3))]
    faces = [np.zeros((0, 3), np.int64)]
    for part in (part for shape in shapes for part in shape.primitives() if len(part)):
        if isinstance(part, collada.lineset.BoundLineSet):
            continue
        polygons = part.vertex_index
        if isinstance(part, collada.polylist.BoundPolylist):
            polygons = [polygons[start:end] for start, end in part.polyindex]
        faces.append(triangulated(part.vertex, polygons) + sum(map(len, vertices)))
        vertices.append(part.vertex)
    return Triangles(np.vstack(vertices), np.vstack(faces), file.assetInfo.unitmeter or 1.0)


def _gltf(path: Path) -> Triangles:
    if re.search(rb"KHR_draco_mesh_compression|_meshopt_compression", path.read_bytes()):
        raise BadMesh("is compressed with Draco or meshopt. Export it without compression.")
    return _scene(str(path), path.suffix[1:].lower())


def _3mf(path: Path) -> Triangles:
    return _scene(str(path), "3mf")


def _cad(path: Path) -> Triangles:
    """OpenCASCADE meshes the faces, and converts the file's unit to metres."""
    import cascadio

    glb = cascadio.load(path.read_bytes(), path.suffix[1:], CHORD_ERROR, CHORD_ANGLE)
    if not glb:
        raise BadMesh(f"holds no solid or surface that OpenCASCADE can read. {CUT_SHORT}")
    return _scene(io.BytesIO(glb), "glb")


def _scene(file: str | io.BytesIO, kind: str) -> Triangles:
    """Every body, in its place."""
    import trimesh

    scene = trimesh.load_scene(file, kind, process=False, skip_materials=True)
    mesh = scene.to_mesh()
    named = {"micron": "microns"}.get(scene.units, scene.units or "meters")
    return Triangles(mesh.vertices, mesh.faces, trimesh.units.unit_conversion(named, "meters"))


CAD = ("step", "stp", "iges", "igs")
READERS: dict[str, Callable[[Path], Triangles]] = {
    "stl": _stl,
    "obj": _obj,
    "ply": _ply,
    "dae": _collada,
    "glb": _gltf,
    "gltf": _gltf,
    "3mf": _3mf,
    **dict.fromkeys(CAD, _cad),
}
