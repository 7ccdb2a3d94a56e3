"""Serves a scene to browsers on this machine, with viser."""

import html
import io
import socket
from contextlib import AbstractContextManager, redirect_stdout
from typing import Any

import numpy as np
import pinocchio as pin
import viser

from compliant_control.errors import CompliantControlError
from compliant_control.kernels import Matrix
from compliant_control.report.scene import Colour, Frame, Scene

HOST = "127.0.0.1"
USUAL_PORT = 8080
PATH = (70, 82, 98)
TRAIL = (21, 101, 192)
FORCE = (215, 20, 0)
EYE = np.array([0.5, -0.85, 0.45])
"""From the scene's center to the camera, in sizes of the scene."""


class _LocalServer(viser.ViserServer):
    def request_share_url(self, verbose: bool = True) -> None:
        """A browser may ask viser for a public tunnel. It gets none."""


class Viewer(AbstractContextManager["Viewer"]):
    """With no `port`, it takes the first free one from 8080."""

    def __init__(self, scene: Scene, title: str, port: int | None = None) -> None:
        if port is not None:
            _check_free(port)
        with redirect_stdout(io.StringIO()):  # Its banner.
            self.server = _LocalServer(HOST, USUAL_PORT if port is None else port, verbose=False)
        self.url = f"http://{HOST}:{self.server.get_port()}"
        self._size = scene.size
        self._bodies: dict[str, Any] = {}
        self._set_stage(scene)
        self._add_shapes(scene)
        self._trail = self._line("/trail", np.zeros((2, 3)), TRAIL, 0.005)
        self._arrows: list[Any] = []
        self.say(title, bold=True)
        for note in scene.notes:
            self.say(note)
        self._readouts = self.server.gui.add_html("")

    def __exit__(self, *_: object) -> None:
        with redirect_stdout(io.StringIO()):
            self.server.stop()

    def say(self, text: str, *, bold: bool = False) -> None:
        """Add plain text to the panel."""
        style = "font-weight:600" if bold else "font-size:0.85em"
        self.server.gui.add_html(
            f'<p style="margin:0.4em 0.75em;overflow-wrap:anywhere;{style}">{html.escape(text)}</p>'
        )

    def show(self, frame: Frame) -> None:
        """Move the bodies, arrows, trail and readouts to this moment, all at once."""
        with self.server.atomic():
            for name, pose in frame.poses.items():
                if body := self._bodies.get(name):
                    body.position = pose[:3, 3]
                    body.wxyz = _wxyz(pose)
                    body.visible = True
            self._show_arrows(frame)
            self._trail.visible = frame.trail is not None and len(frame.trail) > 1
            if frame.trail is not None and self._trail.visible:
                self._trail.points = _segments(frame.trail)
            self._readouts.content = "".join(
                '<div style="display:flex;justify-content:space-between;margin:0.2em 0.75em">'
                f"<span>{html.escape(name)}</span><b>{html.escape(value)}</b></div>"
                for name, value in frame.readouts.items()
            )

    def _set_stage(self, scene: Scene) -> None:
        self.server.gui.configure_theme(
            control_layout="fixed", show_logo=False, show_share_button=False, brand_color=TRAIL
        )
        self.server.gui.set_panel_label("compliant_control")
        camera = self.server.initial_camera
        camera.position = scene.center + scene.size * EYE
        camera.look_at = scene.center
        camera.fov = np.radians(50)
        self.server.scene.configure_default_lights(cast_shadow=False)  # Spare the machine.
        light = {"cell_color": (226, 231, 237), "section_color": (205, 212, 221)}
        width = float(np.ceil(3 * scene.size))
        floor = self.server.scene.add_grid("/floor", width, width, cell_size=0.1, **light)
        floor.position = (0.0, 0.0, scene.floor)

    def _add_shapes(self, scene: Scene) -> None:
        add = self.server.scene
        for number, shape in enumerate(scene.shapes):
            if shape.body and shape.body not in self._bodies:
                name = f"/body{len(self._bodies)}"
                self._bodies[shape.body] = add.add_frame(name, show_axes=False, visible=False)
            add.add_mesh_simple(
                f"{self._bodies[shape.body].name if shape.body else ''}/shape{number}",
                shape.vertices,
                shape.triangles,
                color=shape.colour,
                opacity=shape.opacity if shape.opacity < 1 else None,
                side="double",
            )
        if scene.paths:
            gap = np.full((1, 3), np.nan)
            points = np.vstack([part for line in scene.paths for part in (line, gap)])
            self._line("/paths", points, PATH, 0.002)

    def _line(self, name: str, points: Matrix, colour: Colour, thickness: float) -> Any:
        add = self.server.scene.add_line_segments
        return add(name, _segments(points), colour, thickness=thickness * self._size)

    def _show_arrows(self, frame: Frame) -> None:
        while len(self._arrows) < len(frame.arrows):
            name = f"/arrow{len(self._arrows)}"
            upright = np.array([[[0, 0, 0], [0, 0, 1.0]]])
            look = {"shaft_radius": 0.055, "head_radius": 0.14, "head_length": 0.3}
            self._arrows.append(self.server.scene.add_arrows(name, upright, FORCE, **look))
        for handle, (start, vector) in zip(self._arrows, frame.arrows, strict=False):
            turn = pin.Quaternion.FromTwoVectors(np.array([0, 0, 1.0]), vector)
            handle.position = start
            handle.wxyz = np.roll(turn.coeffs(), 1)
            handle.scale = float(np.linalg.norm(vector))
        for number, handle in enumerate(self._arrows):
            handle.visible = number < len(frame.arrows)


def _segments(points: Matrix) -> Any:
    pairs = np.stack([points[:-1], points[1:]], axis=1).astype(np.float32)
    return pairs[np.isfinite(pairs).all(axis=(1, 2))]


def _wxyz(pose: Matrix) -> Any:
    return np.roll(pin.Quaternion(pose[:3, :3].copy()).coeffs(), 1)


def _check_free(port: int) -> None:
    """viser would move on to another port in silence."""
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((HOST, port))
        except (OSError, OverflowError) as error:
            raise CompliantControlError(
                f"--port {port} cannot be used ({error}). Give another, or 0 for any free one."
            ) from None
