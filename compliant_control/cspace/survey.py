"""Finds which rows of a planned path an arm can work, and in what poses."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from compliant_control.cspace import fit, rules
from compliant_control.cspace.branches import candidates, merit
from compliant_control.cspace.collision import WORKPIECE
from compliant_control.cspace.course import Course, Tracer
from compliant_control.cspace.findings import Which
from compliant_control.cspace.obstruction import without_limits
from compliant_control.cspace.site import Site
from compliant_control.cspace.stopping import BUFFER
from compliant_control.kernels import Array, Matrix
from compliant_control.model.inverse_kinematics import seeds, usable_range
from compliant_control.task.job import NO_FIT
from compliant_control.task.path import AXIS, Path, waypoint_at
from compliant_control.task.tool import make_tool

REASONS = (
    ("", ""),
    ("curvature", NO_FIT),
    ("curvature", "where too little of the part is under the pad"),
    ("curvature", "where the tool has no room to hover"),
    ("curvature", "at a step or a wall that would jolt the ball"),
    ("reach", "out of the arm's reach"),
    ("joint_limit", "beyond the range of a joint"),
    ("singularity", "near a singular pose"),
    ("collision", "where the arm comes too near the workpiece"),
    ("collision", "where the arm comes too near an obstacle"),
    ("collision", "where the arm comes too near itself"),
    ("collision", "where no way leads from the stroke before"),
    ("reach", "in remnants too short to run"),
)
"""The kind of problem and the words, for each verdict on a row."""
GOOD, MISFIT, UNSEATED, NO_HOVER, STEP, REACH, RANGE, SINGULAR = range(8)
PART, OBSTACLE, ITSELF, NO_WAY, SHORT = range(8, len(REASONS))
WORST_CONDITION = 0.8 * rules.ILL_CONDITIONED
SPARE = 0.25
"""The share of each margin that is added to it, as the real arm strays from the course."""
SEARCH_STEP = 0.016
"""Metres between the places at which a lost path is tried again."""
SAMPLES = 16
"""Places of a step at which a branch of the arm is tried,"""
BRANCHES = 8
"""and the most branches."""


@dataclass(frozen=True)
class Rows:
    """For each row of a path: its verdict, and a guess at the arm's pose."""

    verdicts: Any
    poses: Matrix


class Survey:
    """`home` is the pose from which others are sought."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.which = Which(make_tool(site.scenario))
        self.home: Array | None = None
        self._unbounded = Tracer(without_limits(site.arm), site.tracer.clearance)
        others = (site.collision.proximity(k, 0).other for k in range(len(site.collision.margins)))
        self._blames = np.array(
            [ITSELF if it.body else PART if it.name == WORKPIECE else OBSTACLE for it in others]
        )

    def choose_home(self, paths: list[Path]) -> None:
        """Of the poses at a central place, the one whose branch can work most of the paths."""
        ends = np.cumsum([path.length for path in paths])
        along = (np.arange(SAMPLES) + 0.5) * ends[-1] / SAMPLES
        indices = np.searchsorted(ends, along)
        places = [
            (paths[i], s - ends[i] + paths[i].length) for i, s in zip(indices, along, strict=True)
        ]
        poses = np.array([path.rows[1 + round(s / path.step)] for path, s in places])
        poses = np.hstack([poses[:, :3], 0.3 * poses[:, AXIS : AXIS + 3]])
        central = np.linalg.norm(poses - np.median(poses, axis=0), axis=1).argsort(kind="stable")
        arm = self.site.arm
        guesses = list(seeds(arm, arm.middle if arm.posture is None else arm.posture, 12))
        self.home = guesses[0]
        for path, s in (places[i] for i in central):
            if not any(self._at(path, s, guess) for guess in guesses):
                continue
            if found := next(filter(None, candidates(arm, waypoint_at(path, s))), None):
                found.sort(key=lambda q: -merit(arm, self.site.surface, q))
                counts = [self._workable(places, q) for q in found[:BRANCHES]]
                self.home = found[int(np.argmax(np.array(counts) >= 0.9 * max(counts)))]
                return

    def rows(self, path: Path) -> Rows:
        """Follow the path, and pick it up again wherever it was lost."""
        assert self.home is not None
        verdicts = self.misfits(path)
        poses = np.tile(self.home, (len(verdicts), 1))
        skip = max(round(SEARCH_STEP / path.step), 1)
        last = self.home
        for first, end in runs(verdicts == GOOD):
            while first < end:
                span = first * path.step, end * path.step
                course = self.site.tracer.trace(path, self.which, self.home, span)
                course = course or self.site.tracer.trace(path, self.which, last, span)
                if course is None:
                    verdicts[first : min(first + skip, end + 1)] = self.lost(path, span[0], last)
                    first += skip
                    continue
                judged = self.judge(course)
                astray = self._astray(path, course, judged)
                course = course[: None if astray is None else astray + 1]
                last = course.q[-1]
                reached = min(max(int(course.s[-1] / path.step + 1e-6), first), end)
                s = path.step * np.arange(first, reached + 1)
                verdicts[first : reached + 1] = spread(judged, course.s, s)
                poses[first : reached + 1] = course.q[np.searchsorted(course.s[:-1], s)]
                if reached < end and astray is not None:
                    verdicts[reached + 1] = judged[astray]
                elif reached < end:
                    verdicts[reached + 1] = self.lost(path, (reached + 1) * path.step, last)
                first = reached + 2
        return Rows(verdicts, poses)

    def misfits(self, path: Path) -> Any:
        """The verdict on each row, by the tool's shape alone."""
        found = self.site.fit.misfits(path)
        verdicts = np.select([found == fit.FITS, found == fit.UNSEATED], [GOOD, UNSEATED], MISFIT)
        return np.where(self.site.fit.stumbles(path) & (verdicts == GOOD), STEP, verdicts)

    def judge(self, course: Course) -> Any:
        """The verdict on each station."""
        site = self.site
        spare = SPARE * site.collision.margins
        lacks = site.collision.along(course.q, spare) - spare
        verdicts = np.full(len(course), GOOD)
        if site.stopping:
            slacks = np.fromiter(site.stopping.slacks(course.q, 0 * course.q), float)
            verdicts[slacks < BUFFER] = OBSTACLE
        if lacks.size:
            verdicts = np.where(lacks.min(axis=1) < 0, self._blames[lacks.argmin(axis=1)], verdicts)
        lower, upper = usable_range(site.arm)
        room = np.minimum(course.q - lower, upper - course.q)
        verdicts[(room < lower - site.arm.lower).any(axis=1)] = RANGE
        singular = (course.conditions > WORST_CONDITION) | course.crossings
        return np.where(singular | rules.unallowable(course), SINGULAR, verdicts)

    def lost(self, path: Path, travel: float, near: Array) -> int:
        """Why the arm does not get to a place from a pose near it."""
        for guess in (near, self.site.arm.middle):
            if course := self._unbounded.trace(path, self.which, guess, (travel, travel)):
                lower, upper = usable_range(self.site.arm)
                within = ((lower < course.q) & (course.q < upper)).all()
                return SINGULAR if within else RANGE
        return REACH

    def _astray(self, path: Path, course: Course, verdicts: Any) -> int | None:
        """A station that fails only as the arm has come onto another branch than `home`'s."""
        assert self.home is not None
        for first, last in runs((verdicts >= PART) | (verdicts == RANGE)):
            if course.s[last] - course.s[first] > 2 * SEARCH_STEP:
                fresh = self._at(path, course.s[(first + last) // 2], self.home)
                if fresh and self.judge(fresh)[0] == GOOD:
                    return max(first, int(np.searchsorted(course.s, course.s[0] + SEARCH_STEP)))
        return None

    def _at(self, path: Path, s: float, guess: Array) -> Course | None:
        return self.site.tracer.trace(path, self.which, guess, (s, s))

    def _workable(self, places: list[tuple[Path, float]], home: Array) -> int:
        found = (self._at(path, s, home) for path, s in places)
        return sum(self.judge(course)[0] == GOOD for course in found if course)


def runs(good: Any) -> list[tuple[int, int]]:
    """The first and the last index of each run of true values."""
    edges = np.flatnonzero(np.diff(np.concatenate([[False], good, [False]]))).reshape(-1, 2)
    return [(first, end - 1) for first, end in edges.tolist()]


def spread(verdicts: Any, stations: Array, s: Any) -> Any:
    """Each place takes the worse verdict of the stations before and after it."""
    after = np.searchsorted(stations[:-1], s)
    return np.maximum(verdicts[after], verdicts[np.maximum(after - 1, 0)])
