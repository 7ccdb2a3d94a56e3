"""Hands one stroke to the stages of a pipeline, while the arm holds."""

import math
from typing import Any

import numpy as np

from compliant_control.control.estimation.disturbance import FREE
from compliant_control.control.reference.source import PathSource
from compliant_control.control.reference.steering import NO_FENCE, Steering
from compliant_control.control.refit import creeps, hold_heading
from compliant_control.control.supervision.monitor import LEAST_RESIDUAL, search_depth
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario
from compliant_control.task.job import Stroke
from compliant_control.task.path import BALANCE, Path, altered
from compliant_control.task.surface import Surface
from compliant_control.task.time_scaling import TimeScaling, rewind
from compliant_control.task.tool import make_tool

BEYOND = 0.005
"""Metres beyond a touch-off's range, down to which a probe seeks the part."""
REVERSING = 40.0
"""Newtons, in place of LEAST_RESIDUAL. The way to a probe reverses joints of unknown friction."""


def make_source(scenario: Scenario, arm: Arm, surface: Surface, path: Path) -> PathSource:
    """One that is at the start of that path."""
    tool = make_tool(scenario)
    return PathSource(
        path=path,
        scaling=TimeScaling(cruise=scenario.path.speed, creeps=creeps(scenario)),
        steering=Steering(surface=surface, tool=tool, lower=arm.lower[-1], upper=arm.upper[-1]),
        pose=np.full(arm.size, np.nan),
    )


def load(pipeline: Any, scenario: Scenario, arm: Arm, stroke: Stroke, resumed: bool) -> None:
    """A `resumed` stroke is the one that was loaded last, and goes on where it was left."""
    generator = pipeline.generator
    source: PathSource = generator.source
    if not resumed:
        source.worked = source.steering.turned = 0.0
        source.pose.fill(math.nan)
    source.path = _rest_of(stroke, source, scenario.control.overlap)
    source.dwell = 0.0 if source.worked else stroke.dwell
    source.ended = False
    source.scaling.cruise = stroke.speed
    rewind(source.scaling)
    source.scaling.s = source.path.begins
    generator.force.fractions, generator.force.forces = stroke.profile.T.copy()
    _steer(source.steering, stroke, arm)
    hold_heading(pipeline, arm, stroke.path.holds_heading or source.steering.most_turn > 0)
    if scenario.driver.takes_positions:
        pipeline.estimator.dither.wanted = (
            bool(stroke.steering or stroke.path.stays) and not stroke.probes
        )
    _allow_for(pipeline, scenario, stroke.path.leeway)


def _rest_of(stroke: Stroke, source: PathSource, overlap: float) -> Path:
    path = stroke.path
    if np.isnan(source.pose).any():
        return path
    pose = source.pose.copy()
    if not stroke.steering:
        begins = source.worked - (0.0 if path.stays else overlap)
        return altered(path, begins=begins, pose=pose) if begins > 0 else path
    steering = source.steering
    heading = steering.heading if path.holds_heading else (0.0, 0.0, 0.0)
    row = np.zeros(BALANCE + 3)
    row[:BALANCE] = (*steering.foot, *steering.normal, *steering.axis, *heading)
    rows = np.tile(row[: path.rows.shape[1]], (4, 1))
    return altered(path, rows=rows, lap_length=path.step, length=path.step, pose=pose)


def _steer(steering: Steering, stroke: Stroke, arm: Arm) -> None:
    steering.ended = False
    steering.age = math.inf
    steering.fence = NO_FENCE
    steering.most_turn = 0.0
    if stroke.steering:
        settings, steering.fence = stroke.steering
        steering.most_turn = settings.turn * (arm.size >= 6)
        steering.turn_speed = settings.turn_speed
        steering.timeout = settings.timeout
        steering.lift_after = settings.lift_after


def _allow_for(pipeline: Any, scenario: Scenario, leeway: float) -> None:
    """Until the part is located, its surface may be `leeway` metres higher, or lower."""
    clearance = scenario.control.clearance
    monitor = pipeline.supervisor.monitor
    monitor.clearance = clearance + leeway
    monitor.least_residual = REVERSING if leeway else LEAST_RESIDUAL
    monitor.search_depth = max(search_depth(scenario), leeway and leeway + BEYOND)
    pipeline.generator.headroom = leeway
    if not scenario.driver.takes_positions:
        pipeline.estimator.disturbance.clearance = clearance + leeway / FREE
