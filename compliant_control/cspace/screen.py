"""Cuts the paths of a planned step down to what the arm and its tool can work."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from compliant_control.control.gains import latency
from compliant_control.cspace import survey
from compliant_control.cspace.hover import Screened
from compliant_control.cspace.pacing import paced
from compliant_control.cspace.route import Router
from compliant_control.cspace.site import Site
from compliant_control.cspace.survey import GOOD, REASONS, Rows, Survey, runs, spread
from compliant_control.kernels import Array, Matrix
from compliant_control.model.arm import Arm
from compliant_control.model.inverse_kinematics import finish
from compliant_control.scenario import Scenario
from compliant_control.task.job import SHORTEST, LeftOut
from compliant_control.task.outline import contact_points
from compliant_control.task.path import AXIS, NORMAL, Path, section
from compliant_control.task.surface import MESH, Surface

TRIM = 0.004
"""Metres by which an end is first moved in, if the tool cannot come down on it."""
MOST_CUTS = 6
"""How often a part is cut again, if it fails once it is run from its own start."""
USUAL_SPEED = 0.25
"""m/s, for the margin of an arm that takes positions: a job must not depend on a live setting."""


class ArmScreen:
    """A `Screen` for one job. `screened` gathers the poses in which its strokes begin."""

    def __init__(self, scenario: Scenario, arm: Arm, surface: Surface) -> None:
        if scenario.driver.takes_positions and scenario.margins.latency is None:
            travel = min(USUAL_SPEED, scenario.limits.speed) * latency(scenario)
            scenario = replace(scenario, margins=replace(scenario.margins, latency=travel))
        self.screened = Screened()
        self._router = Router(scenario, arm, surface)
        self._survey = Survey(Site(scenario, arm, surface))
        self._last: Array | None = None

    def __call__(self, step: int, paths: list[Path], left_out: list[LeftOut]) -> list[Path]:
        lowered = [self._survey.site.lowered(path) for path in paths]
        if self._last is None:
            self._survey.choose_home(lowered)
        kept: list[Path] = []
        lost: dict[int, list[Matrix]] = {}
        for path, low in zip(paths, lowered, strict=True):
            rows = self._survey.rows(low)
            kept += self._parts(path, low, rows, (0, len(rows.verdicts) - 1), MOST_CUTS)
            for verdict in set(rows.verdicts.tolist()) - {GOOD}:
                lost.setdefault(verdict, []).append(low.rows[1:-1][rows.verdicts == verdict])
        for verdict, tables in sorted(lost.items()):
            table = np.vstack(tables)
            poses = (table[:, at : at + 3] for at in (0, AXIS, NORMAL))
            points = contact_points(self._survey.which.tool, *poses)
            left_out.append(LeftOut(step, REASONS[verdict][1], points))
        return kept

    def _parts(
        self, path: Path, low: Path, rows: Rows, span: tuple[int, int], cuts: int
    ) -> Iterator[Path]:
        """Those within a span of rows that pass. The verdicts of all other rows say why not."""
        whole = len(rows.verdicts) - 1
        for run in runs(rows.verdicts[span[0] : span[1] + 1] == GOOD):
            first, last = self._trimmed(low, rows, span[0] + run[0], span[0] + run[1])
            if last - first < whole and (last - first) * path.step < SHORTEST:
                rows.verdicts[first : last + 1] = survey.SHORT
            elif part := self._part(path, low, rows, first, last):
                yield part
            elif cuts:
                yield from self._parts(path, low, rows, (first, last), cuts - 1)
            else:
                verdicts = rows.verdicts[first : last + 1]
                verdicts[verdicts == GOOD] = verdicts.max()

    def _trimmed(self, low: Path, rows: Rows, first: int, last: int) -> tuple[int, int]:
        """Move both ends in, ever faster, until the tool can come down on them."""
        ends = [first, last]
        for end, inward in ((0, 1), (1, -1)):
            trim = TRIM
            while ends[0] < ends[1] and (verdict := self._descent(low, rows, ends[end])):
                count = min(max(round(trim / low.step), 1), ends[1] - ends[0])
                rows.verdicts[ends[end] + inward * np.arange(count)] = verdict
                ends[end] += inward * count
                trim = min(1.5 * trim, 5 * TRIM)
        return ends[0], ends[1]

    def _descent(self, low: Path, rows: Rows, row: int) -> int:
        site = self._survey.site
        if not site.fit.can_hover(low.rows[row + 1]):
            return survey.NO_HOVER
        there = section(low, row - 1, row) if row else section(low, 0, 1)
        span = there.length, there.length + site.tracer.clearance
        course = site.tracer.trace(there, self._survey.which, rows.poses[row], span)
        if course is None or site.tracer.blocked_at is not None:
            return self._survey.lost(there, site.tracer.blocked_at or span[0], rows.poses[row])
        return int(self._survey.judge(course).max())

    def _part(self, path: Path, low: Path, rows: Rows, first: int, last: int) -> Path | None:
        """The section, if it passes as the check will see it. Else some of its rows are marked."""
        site = self._survey.site
        verdicts = rows.verdicts[first : last + 1]
        if len(verdicts) < len(rows.verdicts):
            path = section(path, first, last)
            low = section(low, first, last)
            verdicts[:] = self._survey.misfits(low)
            if verdicts.any():
                return None
        course = site.tracer.trace(low, self._survey.which, rows.poses[first])
        margin = max(round(TRIM / low.step), 1)
        if course is None or site.tracer.blocked_at is not None:
            at = round(course.s[-1] / low.step) if course else 0
            near = course.q[-1] if course else rows.poses[first]
            why = self._survey.lost(low, site.tracer.blocked_at or 0.0, near)
            verdicts[max(at - margin, 0) : at + margin] = why
            return None
        judged = self._survey.judge(course)
        if judged.any():
            sliding = course.height == 0
            s = low.step * np.arange(len(verdicts))
            verdicts[:] = spread(judged[sliding], course.s[sliding], s)
            for end, beside in ((0, verdicts[:margin]), (course.s[-1], verdicts[-margin:])):
                beside[:] = np.maximum(beside, judged[course.s == end].max())
            return None
        if not self._has_way(course.q[0]):
            verdicts[: max(len(verdicts) // 8, margin)] = survey.NO_WAY
            return None
        self._last = course.q[-1]
        self.screened.add(path, course.q[0], course.q[-1])
        part = paced(site.arm, path, course.sliding, site.scenario.limits.speed)
        if site.arm.tool.type == "ball" and site.surface.kind == MESH:
            part.leans = False  # Leaning with each bump would take the wrist off this course.
        return part

    def _has_way(self, hover: Array) -> bool:
        """Among obstacles, the way is searched for when the arm sets off."""
        site = self._survey.site
        if self._last is None or site.stopping:
            return True
        lead = finish(self._router.leave(self._last))
        rest = lead and finish(self._router.between(lead[-1], hover))
        return bool(lead and rest and site.hit_between(lead + rest) is None)
