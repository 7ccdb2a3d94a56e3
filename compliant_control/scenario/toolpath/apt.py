"""A tool path from APT cutter location (CL) data, as NX, CATIA, Creo and others write it."""

import math
import re
from typing import NamedTuple

import numpy as np

from compliant_control.scenario.toolpath import arcs, moves
from compliant_control.scenario.toolpath.moves import INCH, MILLIMETRE, NO_EFFECT, Moves
from compliant_control.scenario.toolpath.source import Array, Source, ToolPath, is_unit
from compliant_control.scenario.toolpath.statements import Statement, read_statements
from compliant_control.scenario.toolpath.trim import UP, Vector, Vertex

UNITS = {"MM": MILLIMETRE, "CM": 0.01, "INCH": INCH, "INCHES": INCH, "IN": INCH}
FEED_UNITS = {"MMPM": MILLIMETRE, "MMPR": MILLIMETRE, "IPM": INCH, "IPR": INCH, "FPM": 12 * INCH}
PER_TURN = {"MMPR", "IPR", "PERREV"}
IDLE = {"PARTNO", "PPRINT", "REMARK", "TPRINT", "PAINT", "MULTAX", "AUTOPS", "END", "ENDOFPATH"}
"""Statements that only name or draw the path."""
FRAMES = ("MSYS", "CSYS", "ORIGIN", "TRANS", "ROTABL", "ROTHED", "ROTATE")
IDENTITIES = ([0, 0, 0, 1, 0, 0, 0, 1, 0], [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0])
UNFOLLOWED = re.compile(r"GO.*|TL(ON|LFT|RGT).*|TRACUT|COPY|CALL|MACRO|NURBS|BSPLIN|HELI.*|ARC.*")
EXPORT = "Export CL data with plain GOTO and CIRCLE moves."
OTHER_FRAME = "cuts in a second frame. Export a file for each frame."
UNKNOWN = (math.nan,) * 3


class _Circle(NamedTuple):
    center: Array
    axis: Array
    turns: int = 1


def read_apt(source: Source, lines: list[str]) -> ToolPath:
    """The moves at feed, as strokes."""
    machine = _Machine(source)
    statements = read_statements(source, lines)
    for statement in statements:
        if statement.major == "FINI":
            break
        machine.run(statement)
    for statement in statements:
        source.note("what follows FINI was not used", statement.line)
    if machine.circle is not None:
        raise source.error("ends within a CIRCLE. Is it cut short?")
    return machine.moves.finish()


class _Machine:
    """The state of a post-processor that runs the statements. Lengths are in metres."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.moves = Moves(source)
        self.at = Vertex(UNKNOWN, 0)
        self.axis: Vector | None = None
        self.tangent: Array | None = None
        self.circle: _Circle | None = None
        self.clockwise = False
        """NX, which begins with TOOL PATH, turns clockwise about a circle's axis."""
        self.rapid = False
        self.drilling = False
        self.feed: float | None = None
        self.feed_words: set[str] = set()
        self.spindle = 0.0
        self.frames: dict[str, list[float]] = {}
        self.line = 0

    def run(self, statement: Statement) -> None:
        self.line, major, words, numbers = statement
        if major in ("GOTO", "FROM"):
            self.rapid |= major == "FROM"
            self._goto(self._numbers(statement, 3, 6, 9))
        elif major == "GODLTA":
            self._go_by(self._numbers(statement, 1, 3))
        elif major in ("CIRCLE", "MOVARC"):
            self._circle(statement)
        elif major == "INDIRV":
            self.tangent = np.array(self._direction(self._numbers(statement, 3)))
        elif major == "TLON,GOFWD" and words[:1] == ["CIRCLE"]:
            self._follow_circle(numbers)
        elif major == "TLAXIS":
            self.axis = self._direction(self._numbers(statement, 3))
        elif major == "RAPID":
            self.rapid = True
        elif major == "FEDRAT":
            self._set_feed(words, numbers)
        elif major in ("UNITS", "UNIT"):
            if not words or words[0] not in UNITS:
                raise self._refuse(
                    "gives a unit that is not known. Write UNITS/MM or UNITS/INCHES."
                )
            self.moves.set_unit(UNITS[words[0]], self.line)
        elif major in ("GOHOME", "RETRCT", "GOCLER"):
            self.moves.lift()
            self.rapid = False
            self.at = Vertex(UNKNOWN, self.line)
        elif major == "CYCLE":
            self.drilling = "OFF" not in words
        elif major == "TOOLPATH":
            self.moves.lift()
            self.at = Vertex(UNKNOWN, self.line)
            self.clockwise = True
        elif major not in IDLE:
            self._pass_over(statement)

    def _note(self, sentence: str, name: str | None = None) -> None:
        self.source.note(sentence, self.line, name)

    def _refuse(self, message: str) -> Exception:
        return self.source.error(message, self.line)

    def _pass_over(self, statement: Statement) -> None:
        _, major, words, numbers = statement
        if major in FRAMES:
            self.frames.pop(major, None)
            if any(numbers) and numbers not in IDENTITIES:
                self.frames[major] = numbers
                self._note("the points are taken in the part's frame, without", major)
        elif "=" in major or (UNFOLLOWED.fullmatch(major) and "NOMORE" not in words):
            raise self._refuse(f"{major[:40]} is APT source that is not followed. {EXPORT}")
        elif major in ("LOADTL", "LOAD", "TOOLNO") and self.moves.begun:
            self.moves.lift()
            self._note(moves.TOOL_CHANGE)
        elif major == "CUTCOM":
            if "OFF" not in words:
                self._note(moves.COMPENSATION)
        else:
            if major == "SPINDL" and numbers and not {"SFM", "SMM"} & set(words):
                self.spindle = numbers[0]
            self._note(NO_EFFECT, major)

    def _numbers(self, statement: Statement, *counts: int) -> list[float]:
        if statement.words or len(statement.numbers) not in counts:
            wanted = " or ".join(map(str, counts))
            raise self._refuse(f"{statement.major} needs {wanted} numbers, and no names. {EXPORT}")
        return statement.numbers

    def _direction(self, numbers: list[float]) -> Vector:
        length = math.hypot(*numbers)
        if abs(length - 1) > 0.02:
            raise self._refuse(f"has a direction of length {length:g}. Give a unit vector.")
        return tuple(value / length for value in numbers)

    def _set_feed(self, words: list[str], numbers: list[float]) -> None:
        if words:
            self.feed_words = set(words)
        if numbers:
            named = [FEED_UNITS[word] for word in sorted(self.feed_words) if word in FEED_UNITS]
            self.feed = numbers[0] * (named[0] if named else self.moves.unit) / 60
        if not self.feed_words <= {*FEED_UNITS, *PER_TURN, "PERMIN"}:
            self._note("feeds in a unit that is not known were not used")
            self.feed = None

    def _speed(self) -> float | None:
        if self.feed and self.feed_words & PER_TURN:
            if not self.spindle:
                self._note("a feed per turn was not used, as no SPINDL gives the speed")
            return self.feed * self.spindle or None
        return self.feed or None

    def _goto(self, numbers: list[float]) -> None:
        normal = None
        if len(numbers) >= 6:
            self.axis = self._direction(numbers[3:6])
        if len(numbers) == 9 and is_unit(np.array(numbers[6:])):
            normal = self._direction(numbers[6:])
        elif len(numbers) == 9:
            self._note("the last three numbers of GOTO were not used, as they are no unit normal")
        self._move(tuple(value * self.moves.unit for value in numbers[:3]), normal)

    def _go_by(self, numbers: list[float]) -> None:
        step = np.array(numbers) * (1 if len(numbers) == 3 else np.array(self.axis or UP))
        self._move(tuple((self.at.point + step * self.moves.unit).tolist()))

    def _circle(self, statement: Statement) -> None:
        _, major, words, numbers = statement
        if len(numbers) < 7:
            raise self._refuse(f"{major} needs a centre, an axis and a radius. {EXPORT}")
        axis = np.array(self._direction(numbers[3:6]))
        if "CLW" in words or self.clockwise:
            axis = -axis
        turns = numbers[-1] if "TIMES" in words else numbers[-1] / 360 if "ANGLE" in words else 1
        center = np.array(numbers[:3]) * self.moves.unit
        self.circle = _Circle(center, axis, max(math.ceil(abs(turns) - 1e-6), 1))

    def _follow_circle(self, numbers: list[float]) -> None:
        """CATIA's arc: the tangent at its start, its circle, and a line to its end."""
        if self.tangent is None or len(numbers) not in (10, 11):
            raise self._refuse(f"GOFWD needs an INDIRV, a CIRCLE and a LINE. {EXPORT}")
        center = np.array(numbers[:3]) * self.moves.unit
        axis = np.cross(self.at.point - center, self.tangent)
        if not np.linalg.norm(axis) > arcs.SAME:
            raise self._refuse(f"GOFWD does not set off along its circle. {EXPORT}")
        self.circle = _Circle(center, axis / np.linalg.norm(axis))
        self._move(tuple(value * self.moves.unit for value in numbers[-3:]))

    def _move(self, point: Vector, normal: Vector | None = None) -> None:
        start = self.at
        self.at = Vertex(point, self.line, self._speed(), self.axis, normal)
        if self.drilling:
            self._note(moves.HOLES)
            self.at = Vertex(UNKNOWN, self.line)
        if self.rapid or self.drilling:
            self.moves.lift()
        else:
            self.moves.keep_frame({OTHER_FRAME: dict(self.frames)}, self.line)
            for vertex in self._arc(start, self.circle) if self.circle else [self.at]:
                self.moves.cut(start, vertex)
        self.rapid = False
        self.circle = None

    def _arc(self, start: Vertex, circle: _Circle) -> list[Vertex]:
        end = self.at
        if math.isnan(sum(start.point)):
            raise self._refuse("the arc begins at an unknown place. Put a GOTO before its CIRCLE.")
        try:
            points = arcs.sample_arc(np.array(start.point), np.array(end.point), *circle).tolist()
        except ValueError as error:
            raise self._refuse(f"{error} Export the arcs as straight moves.") from None
        shares = [(at + 1) / len(points) for at in range(len(points))]
        return [
            end._replace(
                point=tuple(point),
                axis=_between(start.axis, end.axis, share),
                normal=_between(start.normal, end.normal, share),
            )
            for point, share in zip(points, shares, strict=True)
        ]


def _between(first: Vector | None, last: Vector | None, share: float) -> Vector | None:
    if first is None or last is None or first == last:
        return last
    mixed = [a + share * (b - a) for a, b in zip(first, last, strict=True)]
    length = math.hypot(*mixed)
    return tuple(value / length for value in mixed) if length > 1e-6 else last
