"""The cutting moves of a machine's program, gathered into strokes."""

import math

import numpy as np

from compliant_control.scenario.toolpath.arcs import SAME
from compliant_control.scenario.toolpath.declared import SPEED
from compliant_control.scenario.toolpath.source import MAX_POINTS, Source, ToolPath, as_tuples
from compliant_control.scenario.toolpath.trim import Stroke, Vertex, trimmed

MILLIMETRE = 0.001
INCH = 0.0254
NO_EFFECT = "these have no effect here"
TOOL_CHANGE = "the tool is not changed, so one tool runs the paths of all"
COMPENSATION = "cutter compensation was not applied, so the points are those of the program"
HOLES = "the holes of drilling cycles were left out"


class Moves:
    """What the interpreters of G-code and APT share: the unit, the frame and the strokes."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._strokes: list[Stroke] = []
        self._lifted = True
        self._count = 0
        self._unit = source.scale
        self._frame: dict[str, object] | None = None

    @property
    def begun(self) -> bool:
        """Whether anything has been cut."""
        return bool(self._strokes)

    @property
    def unit(self) -> float:
        """The program's unit of length at present, in metres."""
        return self._unit or MILLIMETRE

    def set_unit(self, size: float, line: int) -> None:
        """The program states its unit."""
        self._unit = self._source.stated_unit(size, line)

    def lift(self) -> None:
        """End the stroke, if one is under way."""
        self._lifted = True

    def keep_frame(self, frame: dict[str, object], line: int) -> None:
        """Refuse a cut in another frame than the first. Each key says what would have changed."""
        if self._frame is None:
            self._frame = dict(frame)
        for message, value in frame.items():
            if self._frame[message] != value:
                raise self._source.error(message, line)

    def cut(self, start: Vertex, end: Vertex) -> None:
        """A straight move at feed. A coordinate that is not known is NaN."""
        if self._unit is None:
            self._source.note(
                "it states no unit, so millimetres were assumed. Set path.scale to 0.001 to "
                "confirm that, or to 0.0254 for inches"
            )
        if math.isnan(sum(end.point)):
            self._source.note("moves were left out while X, Y or Z was unknown", end.line)
            self.lift()
            return
        if self._lifted:
            self._strokes.append([] if math.isnan(sum(start.point)) else [start])
            self._lifted = False
        stroke = self._strokes[-1]
        if not stroke or math.dist(stroke[-1].point, end.point) > SAME:
            stroke.append(end)
            self._count += 1
        elif stroke[-1].axis != end.axis and "axes" not in self._source.ignore:
            self._source.note("turns of the tool in place were joined to the next move", end.line)
        if self._count > MAX_POINTS:
            raise self._source.error(
                f"has over {MAX_POINTS} points by here. Split the program, or post it with a wider "
                "tolerance.",
                end.line,
            )

    def finish(self) -> ToolPath:
        """The strokes as one path."""
        source = self._source
        strokes = [stroke for stroke in self._strokes if len(stroke) > 1]
        if not strokes:
            raise source.error(
                "has no cutting move between two known points. Rapid moves and drilling cycles "
                "only lift the tool. Give moves at feed, with X, Y and Z."
            )
        if source.trim and not (strokes := trimmed(strokes, source)):
            raise source.error(
                "cuts only along the tool's axis. If those moves are the path, set path.trim to "
                "false."
            )
        vertices = [vertex for stroke in strokes for vertex in stroke]
        points = np.array([vertex.point for vertex in vertices]).round(12)
        fix = "Check its unit, and give a decimal point in each number."
        source.check_points(points, [vertex.line for vertex in vertices], fix)
        axes = () if "axes" in source.ignore else _axes(vertices)
        normals = () if "normals" in source.ignore else self._normals(vertices)
        speeds = () if "feed" in source.ignore else self._speeds(strokes)
        lifts = np.cumsum([len(stroke) for stroke in strokes[:-1]], dtype=int) + 1
        return ToolPath(
            as_tuples(points),
            axes=as_tuples(axes),
            normals=as_tuples(normals),
            speeds=speeds,
            lifts=tuple(lifts.tolist()),
            unused=source.unused(),
        )

    def _normals(self, vertices: list[Vertex]) -> list[tuple[float, ...]]:
        normals = [vertex.normal for vertex in vertices if vertex.normal]
        if 0 < len(normals) < len(vertices):
            line = next(vertex.line for vertex in vertices if not vertex.normal)
            self._source.note("the normals were not used, as some points have none", line)
            return []
        return normals

    def _speeds(self, strokes: list[Stroke]) -> tuple[float, ...]:
        moves = [vertex for stroke in strokes for vertex in (stroke[1], *stroke[1:])]
        given = [move.speed for move in moves if move.speed is not None]
        if not given:
            return ()
        speeds = []
        slowest = min(given)
        for move in moves:
            speed = slowest if move.speed is None else move.speed
            if move.speed is None:
                self._source.note("moves without a feed take the slowest of the others", move.line)
            if not SPEED.low <= speed <= SPEED.high:
                self._source.note(
                    f"path.speed is used in place of the feeds, as {speed:g} m/s is not "
                    f"{SPEED.describe()} m/s",
                    move.line,
                )
                return ()
            speeds.append(speed)
        return tuple(speeds)


def _axes(vertices: list[Vertex]) -> list[tuple[float, ...]]:
    """The tool's +z points the other way than CAM's axis. Empty if the program gives none."""
    if not any(vertex.axis for vertex in vertices):
        return []
    return [tuple(-value for value in vertex.up) for vertex in vertices]
