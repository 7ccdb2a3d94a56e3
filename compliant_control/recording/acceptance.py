"""Each stroke's figures, and whether its force kept to the tolerance. See docs/acceptance.md."""

import math
from typing import Any

import numpy as np

from compliant_control.control.phases import APPROACH, FAULT, PHASES, RETRACT, SLIDE
from compliant_control.kernels import Array
from compliant_control.recording.cycles import Cycles, force_error, highest, number, path_error
from compliant_control.recording.plan import STREAMED, Plan, strokes_of
from compliant_control.recording.tool_poses import Poses
from compliant_control.scenario import Scenario
from compliant_control.task.frame import PartFrame

TOLERANCE = 0.25
LEAST_TOLERANCE = 1.0
"""The default: this share of the target, and at least so many newtons."""


def stated_tolerance(scenario: Scenario, step: int | None) -> float | None:
    """That of a step, counted from 1. A streamed path, which has none, takes the first one's."""
    return scenario.steps[(step or 1) - 1].force.tolerance


def tolerance(stated: float | None, target: Array) -> Array:
    """Newtons, for each target."""
    if stated is None:
        return np.maximum(TOLERANCE * target, LEAST_TOLERANCE)
    return np.full(len(target), stated)


class Strokes:
    """One for each visit to the surface, from the approach to the end of the lift-off."""

    def __init__(self) -> None:
        self._strokes: dict[int, _Stroke] = {}

    def add(self, plan: Plan, cycles: Cycles, poses: Poses | None = None) -> None:
        """Take in the next cycles. Without `poses`, the tool's angles are not known."""
        for visit, part in cycles.by_visit():
            if not visit:
                continue
            if visit not in self._strokes:
                self._strokes[visit] = _Stroke(plan, cycles, part.start)
            self._strokes[visit].add(cycles, part)
            if poses:
                own = slice(*np.searchsorted(poses.cycles, [part.start, part.stop]))
                self._strokes[visit].add_angles(poses.axis_errors[own], poses.heading_errors[own])

    def resume(self) -> None:
        """The job goes on where the last visit ended, which thus was not cut short."""
        if self._strokes:
            self._strokes[max(self._strokes)].lifted = True

    def figures(self) -> list[dict[str, Any]]:
        """Ready for JSON, in SI units."""
        return [stroke.figures() for stroke in self._strokes.values()]


def excess(stroke: dict[str, Any]) -> float:
    """Newtons by which a stroke's worst error is beyond its tolerance."""
    worst = stroke["worst"]
    return abs(worst["error"]) - worst["tolerance"] if worst else 0.0


class _Mean:
    """Of the finite values."""

    def __init__(self) -> None:
        self.sum = 0.0
        self.count = 0

    def add(self, values: Array) -> None:
        known = values[np.isfinite(values)]
        self.sum += float(known.sum())
        self.count += len(known)

    @property
    def value(self) -> float:
        return self.sum / self.count if self.count else math.nan


class _Stroke:
    def __init__(self, plan: Plan, cycles: Cycles, first: int) -> None:
        step = int(cycles.steps[first])
        planned = step != STREAMED
        self._scenario = plan.scenario
        self._names: dict[str, Any] = {
            "stroke": int(strokes_of(cycles.rows[first : first + 1])[0]) + 1 if planned else None,
            "step": step + 1 if planned else None,
            "name": plan.name(step),
            "start": number(cycles.elapsed[first]),
        }
        probes = planned and plan.scenario.steps[step].probes
        self._stated = stated_tolerance(plan.scenario, self._names["step"])
        self._judged = not probes or self._stated is not None
        self._goal = cycles.goal[first]
        self._means = {name: _Mean() for name in ("target", "force", "path", "speed")}
        self._highest = dict.fromkeys(("force", "path", "peak", "axis", "heading"), math.nan)
        self._began = self._ended = math.nan  # The slide.
        self.lifted = self._faulted = False
        self._excess = -math.inf
        self._worst: dict[str, Any] | None = None

    def add(self, cycles: Cycles, part: slice) -> None:
        rows = cycles.rows[part]
        truth = None if cycles.truth is None else cycles.truth[part]
        phase = rows["phase"]
        near = (phase >= APPROACH) & (phase <= RETRACT)
        sliding = phase == SLIDE
        self.lifted |= bool((phase == RETRACT).any())
        self._faulted |= bool((phase == FAULT).any())
        force = force_error(rows, truth)[sliding]
        path = path_error(rows, truth)[sliding]
        self._means["target"].add(rows["force_target"][sliding])
        self._means["force"].add(force**2)
        self._means["path"].add(path**2)
        self._means["speed"].add(rows["speed"][sliding])
        self._raise("force", np.abs(force))
        self._raise("path", path)
        self._raise("peak", cycles.peak[part][near])
        times = cycles.elapsed[part][sliding]
        self._began = -highest(-self._began, -times)
        self._ended = highest(self._ended, times)
        if self._judged:
            self._judge(cycles, part, near, sliding)

    def add_angles(self, axis_errors: Array, heading_errors: Array) -> None:
        self._raise("axis", axis_errors)
        self._raise("heading", heading_errors)

    def figures(self) -> dict[str, Any]:
        means = {name: mean.value for name, mean in self._means.items()}
        duration = self._ended - self._began
        whole = self._means["force"].count > 0 and (self.lifted or not self._faulted)
        withdrawn = self.lifted and math.isnan(duration)  # Stopped before it slid.
        return {
            **self._names,
            "duration": number(duration),
            "length": number(duration * means["speed"]),
            "target": number(self._goal if math.isnan(means["target"]) else means["target"]),
            "force_rms_error": number(math.sqrt(means["force"])),
            "force_max_error": number(self._highest["force"]),
            "peak_force": number(self._highest["peak"]),
            "path_rms_error": number(math.sqrt(means["path"])),
            "path_max_error": number(self._highest["path"]),
            "axis_max_error": number(self._highest["axis"]),
            "heading_max_error": number(self._highest["heading"]),
            "tolerance": self._worst and self._worst["tolerance"],
            "worst": self._worst,
            "passed": bool((whole or withdrawn) and self._excess <= 0),
        }

    def _raise(self, name: str, values: Array) -> None:
        self._highest[name] = highest(self._highest[name], values)

    def _judge(self, cycles: Cycles, part: slice, near: Array, sliding: Array) -> None:
        """Too much force counts throughout, and too little while the tool slides."""
        target = np.fmax(cycles.goal[part], cycles.rows["force_target"][part])
        error = cycles.judged_error[part]
        over = cycles.judged_peak[part] - target
        error = np.where(sliding & (np.abs(error) > over), error, np.maximum(over, 0.0))
        allowed = tolerance(self._stated, target)
        excess = np.abs(error) - allowed
        excess[~(near & np.isfinite(excess))] = -np.inf
        worst = int(excess.argmax())
        if excess[worst] > self._excess:
            self._excess = excess[worst]
            self._worst = {
                "error": float(error[worst]),
                "target": float(target[worst]),
                "tolerance": float(allowed[worst]),
                "time": number(cycles.elapsed[part][worst]),
                "phase": PHASES[int(cycles.rows["phase"][part][worst])],
                "point": self._place(cycles, part.start + worst),
            }

    def _place(self, cycles: Cycles, index: int) -> list[float] | None:
        """Where the tool touched, in the part's frame. For a disc, that is its middle."""
        actual = cycles.actual[index : index + 1]
        point = actual["position"] - self._scenario.tool_shape.standoff * actual["normal"]
        in_part = PartFrame.of(self._scenario).points_in_part(point)[0]
        return in_part.tolist() if np.isfinite(in_part).all() else None
