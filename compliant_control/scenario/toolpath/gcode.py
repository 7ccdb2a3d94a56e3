"""A tool path from G-code, in the dialect that RS274/NGC, Fanuc and grbl share."""

import math
from dataclasses import replace

import numpy as np

from compliant_control.scenario.toolpath import arcs, blocks, moves
from compliant_control.scenario.toolpath.blocks import EXPAND, Block, read_block
from compliant_control.scenario.toolpath.moves import INCH, MILLIMETRE, NO_EFFECT, Moves
from compliant_control.scenario.toolpath.source import Source, ToolPath
from compliant_control.scenario.toolpath.trim import Vertex

MODES = {
    **dict.fromkeys((0, 1, 2, 3), "motion"),
    **dict.fromkeys((17, 18, 19), "plane"),
    **dict.fromkeys((90, 91), "distance"),
    **dict.fromkeys((90.1, 91.1), "centers"),
    **dict.fromkeys((93, 94, 95), "feed"),
    **dict.fromkeys((54, 55, 56, 57, 58, 59, 59.1, 59.2, 59.3), "offset"),
    **dict.fromkeys((73, 74, 76, *range(80, 90)), "cycle"),
}
"""The modal group of each G code that sets a mode."""
DEFAULTS = (0, 17, 90, 91.1, 94, 54, 80)
UNITS = {20: INCH, 21: MILLIMETRE, 70: INCH, 71: MILLIMETRE}
LEAVING = (28, 29, 30, 31, 38.2, 38.3, 38.4, 38.5, 53)
"""Moves that end where only the machine knows: home, at a probe's touch, or in its own frame."""
NORMAL_AXIS = {17: 2, 18: 1, 19: 0}
OTHER_OFFSET = "cuts in a second work offset, whose place is unknown. Post a file for each."
TURNED = (
    "turns a rotary axis between cuts. Export APT, which gives the tool's axis. If X, Y and Z are "
    "the tool's tip in the part's frame, set path.ignore: [axes]."
)


def read_gcode(source: Source, lines: list[str]) -> ToolPath:
    """The moves at feed, as strokes."""
    program = _until_end(source, lines)
    trial = _Machine(replace(source, _notes={}), [math.nan] * 3)
    for block in program:
        if not trial.unset:
            break
        trial.run(block)
    for name in sorted(trial.unset):
        source.note("these are never given as absolute values, so they begin at 0", name=name)
    machine = _Machine(source, [0.0 if name in trial.unset else math.nan for name in "XYZ"])
    for block in program:
        machine.run(block)
    return machine.moves.finish()


def _until_end(source: Source, lines: list[str]) -> list[Block]:
    program = []
    parameters: dict[str, str] = {}
    for line, text in enumerate(lines, 1):
        program.append(read_block(source, line, text, parameters))
        if {2, 30} & set(program[-1].m):
            for later, rest in enumerate(lines[line:], line + 1):
                if rest.strip()[:1] not in "%(;`":
                    source.note("what follows the program's end was not used", later)
            break
    return program


class _Machine:
    """The state of a controller that runs the blocks. Lengths are in metres, NaN if unknown."""

    def __init__(self, source: Source, home: list[float]) -> None:
        self.source = source
        self.moves = Moves(source)
        self.home = home
        self.position = list(home)
        self.unset = set("XYZ")
        self.shift = [0.0] * 3
        self.modes: dict[str, float] = {MODES[code]: code for code in DEFAULTS}
        self.rotary = dict.fromkeys("ABC", 0.0)
        self.feed = 0.0
        self.feed_unit = MILLIMETRE
        self.spindle = 0.0
        self.spinning: bool | None = None
        self.line = 0

    def run(self, block: Block) -> None:
        self.line = block.line
        words = dict(block.words)
        for code in block.m:
            self._m_code(code)
        others = [code for code in block.g if not self._set_mode(code, words)]
        moving = block.g or all(code <= 30 for code in block.m)  # Others take X as a parameter.
        if moving and "F" in words and 4 not in others:
            self.feed = words.pop("F")
            self.feed_unit = self.moves.unit
        for code in others:
            self._g_code(code, words)
        if moving:
            self._move(words)
        for letter in words:
            self._note(NO_EFFECT, letter)

    def _note(self, sentence: str, name: str | None = None) -> None:
        self.source.note(sentence, self.line, name)

    def _refuse(self, message: str) -> Exception:
        return self.source.error(message, self.line)

    def _m_code(self, code: float) -> None:
        if code in (97, 98, 198):
            raise self._refuse(f"M{code:g} calls a subprogram. {EXPAND}")
        if code in (3, 4):
            self.spinning = True
        elif code == 5 and self.spinning:
            self.spinning = False
        if code == 6 and self.moves.begun:
            self.moves.lift()
            self._note(moves.TOOL_CHANGE)
        elif code not in (2, 30):
            self._note(NO_EFFECT, f"M{code:g}")

    def _set_mode(self, code: float, words: dict[str, float]) -> bool:
        if code in UNITS and "P" not in words:
            self.moves.set_unit(UNITS[int(code)], self.line)
        elif code in MODES:
            self.modes[MODES[code]] = code
            if code <= 3:
                self.modes["cycle"] = 80
        elif code in (54.1, 154):
            self.modes["offset"] = 100 + words.pop("P", 0)
        else:
            return code in blocks.IDLE and not (code == 50 and words.keys() & set("XZ"))
        return True

    def _g_code(self, code: float, words: dict[str, float]) -> None:
        """A code that is no mode. It takes the words that it uses."""
        named = [at for at, name in enumerate("XYZ") if name in words]
        if code in LEAVING:
            self.moves.lift()
            for at in named or (range(3) if code in (28, 30) else ()):
                self.position[at] = self.home[at]
            self._note("these moves of the machine were made lifts", f"G{code:g}")
            words.clear()
        elif code == 92:
            self._shift(named, words)
        elif code in (92.1, 92.2):
            self.shift = [0.0] * 3
        elif code in (41, 42, 41.1, 42.1):
            self._note(moves.COMPENSATION, f"G{code:g}")
        elif code in blocks.HARMLESS or (code in (5, 5.1) and not named):
            self._note(NO_EFFECT, f"G{code:g}")
            if code == 43.1:
                words.clear()
        elif code == 4:
            self._note("dwells were left out")
            words.clear()
        elif code == 10 and not self.moves.begun and "R" not in words:
            self.position = list(self.home)
            self._note(NO_EFFECT, "G10")
            words.clear()
        elif code == 52 and not any(words.values()):
            words.clear()
        else:
            what = "moves the frame" if code in (10, 52) else "is not known, and may move the tool"
            raise self._refuse(f"G{code:g} {blocks.REFUSED.get(code, what)}. {EXPAND}")

    def _shift(self, named: list[int], words: dict[str, float]) -> None:
        """G92 gives new coordinates to the place where the tool is."""
        for at in named:
            value = words["XYZ"[at]] * self.moves.unit
            if not math.isnan(self.position[at]):
                self.shift[at] = self.position[at] - value
            elif self.moves.begun:
                raise self._refuse(f"G92 moves the frame to an unknown place. {EXPAND}")
            else:
                self.position[at] = value + self.shift[at]
                self.unset.discard("XYZ"[at])
        words.clear()

    def _move(self, words: dict[str, float]) -> None:
        self.spindle = words.get("S", self.spindle)
        if extra := sorted(words.keys() & set("UVW")):
            raise self._refuse(f"moves the axis {extra[0]}, whose direction is unknown. {EXPAND}")
        arc = self.modes["motion"] in (2, 3)
        if not words.keys() & set("XYZABCIJKR" if arc else "XYZABC"):
            return
        start = self.position
        self.position = self._target(words)
        if self.modes["cycle"] != 80:
            self._drill(words)
        elif self.modes["motion"] == 0:
            self.moves.lift()
        elif self.spinning is False:
            self.moves.lift()
            self._note("moves at feed after M5, with the tool off, were made lifts")
        else:
            self._cut(start, self._arc(start, words) if arc else [self.position])

    def _target(self, words: dict[str, float]) -> list[float]:
        relative = self.modes["distance"] == 91
        for name in words.keys() & self.rotary.keys():
            self.rotary[name] = words.pop(name) + relative * self.rotary[name]
        target = list(self.position)
        for at, name in enumerate("XYZ"):
            if name in words:
                origin = target[at] if relative else self.shift[at]
                target[at] = origin + words.pop(name) * self.moves.unit
                if not relative:
                    self.unset.discard(name)
        return target

    def _drill(self, words: dict[str, float]) -> None:
        self.moves.lift()
        self._note(moves.HOLES)
        self.position[2] = math.nan
        if self.modes["plane"] != 17 or (self.modes["distance"] == 91 and {"K", "L"} & set(words)):
            self.position = [math.nan] * 3
        words.clear()

    def _cut(self, start: list[float], points: list[list[float]]) -> None:
        frame: dict[str, object] = {OTHER_OFFSET: self.modes["offset"]}
        if "axes" not in self.source.ignore:
            frame[TURNED] = tuple(self.rotary.values())
            if any(self.rotary.values()):
                self.source.note("the fixed angle of a rotary axis was not used. Set part.rpy")
        if not math.isnan(sum(self.position)):
            self.moves.keep_frame(frame, self.line)
        speed = self.feed * self.feed_unit / 60
        if self.modes["feed"] == 93:
            speed = self.feed / 60 * sum(map(math.dist, [start, *points], points))
        elif self.modes["feed"] == 95:
            speed *= self.spindle
        if self.feed and not speed > 0 and self.modes["feed"] == 95:
            self._note("a feed per turn was not used, as no S gives the spindle's speed")
        first = Vertex(tuple(start), self.line)
        for point in points:
            self.moves.cut(first, Vertex(tuple(point), self.line, speed if speed > 0 else None))

    def _arc(self, start: list[float], words: dict[str, float]) -> list[list[float]]:
        given = {name: words.pop(name) * self.moves.unit for name in "IJKR" if name in words}
        turns = words.pop("P", 1)
        if math.isnan(sum(start)):
            if not math.isnan(sum(self.position)):
                self._note("arcs from an unknown place were left out")
            return [self.position]
        if not given or turns < 1 or turns % 1:
            raise self._refuse("the arc needs I, J and K, or R. A P must count its whole turns.")
        axis = np.zeros(3)
        axis[NORMAL_AXIS[int(self.modes["plane"])]] = 1 if self.modes["motion"] == 3 else -1
        first = np.array(start)
        last = np.array(self.position)
        center = first + np.array([given.get(name, 0.0) for name in "IJK"])
        if self.modes["centers"] == 90.1:
            for at, name in enumerate("IJK"):
                center[at] = given[name] + self.shift[at] if name in given else start[at]
        try:
            if "R" in given:
                center = arcs.center_by_radius(first, last, given["R"], axis)
            return arcs.sample_arc(first, last, center, axis, int(turns)).tolist()
        except ValueError as error:
            fix = "Check the plane, G17 to G19. If I, J and K are absolute, begin with G90.1."
            raise self._refuse(f"{error} {fix}") from None
