"""The strokes of a scenario's job, as curves in the root frame that are not yet on a surface."""

from dataclasses import dataclass, replace

import numpy as np

from compliant_control.errors import ScenarioError
from compliant_control.kernels import Array, Matrix, Vec, as_vec
from compliant_control.scenario import Scenario, paths, task, through
from compliant_control.task.curves import Curve, curves_through, dense_curve, make_curve, straight
from compliant_control.task.frame import PartFrame
from compliant_control.task.mesh import Workpiece, workpiece

DIRECTIONS = ("axes", "headings", "normals")
"""The marks of a curve that turn with the part."""


@dataclass(frozen=True)
class Draft:
    """One stroke."""

    step: int
    """Its place in `scenario.steps`."""
    settings: paths.PathSettings
    curve: Curve


def drafts_of(scenario: Scenario) -> list[Draft]:
    """Those of all steps, in order. Raises ScenarioError if a step describes no curve."""
    return [draft for step in range(len(scenario.steps)) for draft in drafts_in(scenario, step)]


def drafts_in(scenario: Scenario, step: int) -> list[Draft]:
    """Those of one step."""
    settings = scenario.steps[step].path
    frame = PartFrame.of(scenario)
    if isinstance(settings, (paths.Cover, paths.Edge)):
        from compliant_control.task.coverage import lay_out  # It is slow to import.

        laid = lay_out(scenario, settings).strokes
        curves = [dense_curve(stroke.points, stroke.normals, stroke.closed) for stroke in laid]
        return [Draft(step, settings, curve) for curve in curves]
    try:
        if isinstance(settings, paths.TouchOff):
            from compliant_control.task.probes import probes_of

            spots = probes_of(scenario, step)
            return [Draft(step, spot, _in_root(make_curve(spot), frame)) for spot in spots]
        if isinstance(settings, paths.Steer):
            from compliant_control.task.fence import Fence

            sweep = straight(Fence(scenario, settings).sweep)
            return [Draft(step, replace(settings, laps=1.0), sweep)]
        if isinstance(settings, through.Waypoints):
            curves = curves_through(settings)
        else:
            curves = [make_curve(settings)]
    except ValueError as error:
        raise ScenarioError(f"{named(scenario, step)}: {error}") from None
    return [Draft(step, settings, _in_root(curve, frame)) for curve in curves]


def named(scenario: Scenario, step: int) -> str:
    """The scenario's file, and the step if it has a job, to begin a message with."""
    return f"{scenario.source}: step {step + 1}" if scenario.job else scenario.source


def path_start(scenario: Scenario) -> Vec:
    """The job's first point, before it is projected. Raises ScenarioError if there is no curve."""
    return as_vec(drafts_in(scenario, 0)[0].curve.points(np.zeros(1))[0])


def mesh_of(scenario: Scenario, settings: task.Mesh) -> Workpiece:
    """A mesh whose settings are in the root frame, with the side that the job works on outward."""
    if isinstance(scenario.path, (paths.Planned, paths.TouchOff)):
        from compliant_control.task.coverage import far_start

        return workpiece(settings, far_start(settings))
    return workpiece(settings, path_start(scenario))


def _in_root(curve: Curve, frame: PartFrame) -> Curve:
    def points(distance: Array) -> Matrix:
        return frame.points(curve.points(distance))

    turned = {name: frame.directions(v) for name, v in curve.marks.items() if name in DIRECTIONS}
    return replace(curve, points=points, marks=curve.marks | turned)
