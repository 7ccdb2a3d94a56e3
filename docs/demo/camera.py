"""Draws a scene with a depth buffer, so that the animation needs no display and no browser."""

import numba
import numpy as np
import trimesh
from PIL import Image, ImageDraw

from compliant_control.report.scene import Shape

FINE = 2
"""Pictures are drawn this much larger, and shrunk for smooth edges."""
LIGHT = np.array([0.35, -0.55, 0.76])
PATH, TRAIL, FORCE, WORKPIECE = (120, 108, 88), (21, 101, 192), (226, 56, 24), (232, 212, 172)


class Camera:
    def __init__(self, scene, eye, target, size):
        self.scene, self.eye, self.size = scene, np.array(eye), size
        ahead = trimesh.unitize(np.subtract(target, eye))
        right = trimesh.unitize(np.cross(ahead, [0, 0, 1]))
        self.axes = np.array([right, np.cross(ahead, right), ahead])
        self.normals = [_normals(shape) for shape in scene.shapes]
        self.floor = self._floor()

    def picture(self, frame):
        pixels, depth = self.floor.copy(), np.full(self.floor.shape[:2], np.inf)
        for shape, normals in zip(self.scene.shapes, self.normals, strict=True):
            pose = frame.poses[shape.body] if shape.body else np.eye(4)
            moved = shape._replace(
                vertices=shape.vertices @ pose[:3, :3].T + pose[:3, 3],
                colour=shape.colour if shape.body else WORKPIECE,
            )
            self._solid(pixels, depth, moved, normals @ pose[:3, :3].T)
        for start, vector in frame.arrows:  # It points into the workpiece, and shows through it.
            arrow = _arrow(start, vector)
            self._solid(pixels, np.full_like(depth, np.inf), arrow, _normals(arrow))
        for path in self.scene.paths:
            self._line(pixels, depth, path[::4], PATH, 0.7)
        for stroke in np.split(frame.trail, np.flatnonzero(np.isnan(frame.trail[:, 0]))):
            self._line(pixels, depth, stroke[np.isfinite(stroke[:, 0])], TRAIL, 1.8)
        return Image.fromarray(pixels).resize(self.size, Image.Resampling.LANCZOS)

    def _project(self, points):
        """Column, row and distance."""
        seen = (points - self.eye) @ self.axes.T
        flat = seen[:, :2] / seen[:, 2:] * 1.45 * self.size[1] + np.divide(self.size, 2)
        return np.column_stack([FINE * flat, seen[:, 2]])

    def _solid(self, pixels, depth, shape, normals):
        gloss = (normals @ trimesh.unitize(LIGHT - self.axes[2])).clip(0) ** 30
        shade = 0.72 + 0.36 * normals @ LIGHT
        colours = (np.outer(shade, shape.colour) + 35 * gloss[:, None]).clip(0, 255)
        _fill(pixels, depth, np.hstack([self._project(shape.vertices), colours])[shape.triangles])

    def _line(self, pixels, depth, points, colour, width):
        if len(points) < 2:
            return
        seen = self._project(points) - [0, 0, 0.008]  # It lies on the surface, not in it.
        along = np.gradient(seen, axis=0) * [1, 1, 0]
        across = FINE * width * np.cross(trimesh.unitize(along), [0, 0, 1])
        a, b = seen - across, seen + across
        corners = np.hstack([[a[:-1], b[:-1], a[1:]], [b[:-1], b[1:], a[1:]]]).swapaxes(0, 1)
        _fill(pixels, depth, np.dstack([corners, np.broadcast_to(colour, corners.shape)]).copy())

    def _floor(self):
        picture = Image.new("RGB", (FINE * self.size[0], FINE * self.size[1]), "white")
        lines = [[[x, -0.3, 0], [x, 0.3, 0]] for x in np.linspace(-0.2, 0.8, 11)]
        lines += [[[-0.2, y, 0], [0.8, y, 0]] for y in np.linspace(-0.3, 0.3, 7)]
        for line in lines:
            ends = self._project(np.array(line))[:, :2].ravel().tolist()
            ImageDraw.Draw(picture).line(ends, "#dde3ea", FINE)
        return np.array(picture)


def _normals(shape):
    a, b, c = shape.vertices[shape.triangles].swapaxes(0, 1)
    normals = np.zeros_like(shape.vertices)
    np.add.at(normals, shape.triangles, np.cross(b - a, c - a)[:, None])
    return trimesh.unitize(normals)


def _arrow(start, vector):
    outline = np.array([[0, 0], [0.04, 0], [0.04, 0.7], [0.13, 0.7], [0, 1]])
    mesh = trimesh.creation.revolve(outline * np.linalg.norm(vector), sections=24)
    mesh.apply_transform(trimesh.geometry.align_vectors([0, 0, 1], vector))
    return Shape(np.array(mesh.vertices) + start, np.array(mesh.faces), FORCE)


@numba.njit
def _fill(pixels, depth, triangles):
    """Each corner is a column, a row, a distance, and red, green and blue."""
    for n in range(len(triangles)):
        a, b, c = triangles[n, 0], triangles[n, 1], triangles[n, 2]
        area = (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1])
        if abs(area) < 1e-9:
            continue
        left, right = int(min(a[0], b[0], c[0])), int(max(a[0], b[0], c[0])) + 1
        top, bottom = int(min(a[1], b[1], c[1])), int(max(a[1], b[1], c[1])) + 1
        for y in range(max(top, 0), min(bottom, depth.shape[0])):
            for x in range(max(left, 0), min(right, depth.shape[1])):
                u = ((b[0] - x) * (c[1] - y) - (c[0] - x) * (b[1] - y)) / area
                v = ((c[0] - x) * (a[1] - y) - (a[0] - x) * (c[1] - y)) / area
                w = 1 - u - v
                distance = 1 / (u / a[2] + v / b[2] + w / c[2]) if min(u, v, w) >= 0 else np.inf
                if distance < depth[y, x]:
                    depth[y, x] = distance
                    for i in range(3):
                        pixels[y, x, i] = u * a[3 + i] + v * b[3 + i] + w * c[3 + i]
