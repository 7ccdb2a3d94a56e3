"""The check's warnings about what it could not see, and about what of a job is not run."""

from collections.abc import Iterator

import numpy as np

from compliant_control.cspace.findings import Finding, capitalized, listed
from compliant_control.cspace.site import step_name
from compliant_control.kernels import Array
from compliant_control.scenario import Scenario, paths, task
from compliant_control.scenario.paths import PathSettings
from compliant_control.task.facets import Facets
from compliant_control.task.job import Job
from compliant_control.task.outline import path_points
from compliant_control.task.sides import on_working_side
from compliant_control.task.strokes import drafts_of
from compliant_control.task.tool import make_tool


def stand_ins(scenario: Scenario, unread: list[str]) -> Iterator[Finding]:
    """For meshes that cannot be read, and for an unknown surface."""
    if unread:
        message = (
            f"The meshes of {', '.join(unread)} cannot be read, so capsules stand in for "
            "them. Source the workspace that holds them, and name the file in robot.urdf."
        )
        yield Finding("collision", message)
    if isinstance(scenario.surface, task.Unknown):
        message = (
            "The surface is unknown, so a plane through the path's first point stands in for "
            "it. Leave the arm room for its real height and slopes."
        )
        yield Finding("curvature", message)


def unused(scenario: Scenario) -> Iterator[Finding]:
    """What in the file of a path was not used."""
    for index, step in enumerate(scenario.steps):
        for sentence in getattr(step.path, "unused", ()):
            yield Finding("unused", in_step(scenario, index, sentence))
        for what, why in _overridden(scenario, step.path):
            if len(getattr(step.path, what, ())):
                sentence = f"The waypoints' {what} are not used, as {why}."
                yield Finding("unused", in_step(scenario, index, sentence))


def moved_through(scenario: Scenario, facets: Facets) -> Iterator[Finding]:
    """For each step whose path strays to the back of a thin wall."""
    sentence = (
        "Some of the path lies nearest the back of a thin wall. It is worked from the side that "
        "surface.facing names, or else from the one on which the stroke starts."
    )
    drafts = drafts_of(scenario)
    for step in sorted({d.step for d in drafts if on_working_side(scenario, facets, d) is not d}):
        yield Finding("thin_wall", in_step(scenario, step, sentence))


def _overridden(scenario: Scenario, path: PathSettings) -> Iterator[tuple[str, str]]:
    if path.axis is not None:
        yield from ((what, "path.axis fixes the tool's axis") for what in ("axes", "normals"))
    elif len(getattr(path, "axes", ())):
        yield "normals", "their axes say how the tool stands"
    elif scenario.tool_shape.type == "cylinder":
        yield "normals", "a cylinder takes them from the surface"
    if path.heading != "free":
        yield "headings", "path.heading is given"


def left_out(scenario: Scenario, job: Job) -> Iterator[Finding]:
    """For each planned step, how much of its area or its edges no stroke works, and why."""
    for step in sorted({part.step for part in job.left_out}):
        parts = [part for part in job.left_out if part.step == step]
        shares, unit = _shares(scenario, job, step)
        ranked = sorted(zip(shares.tolist(), parts, strict=True), key=lambda pair: -pair[0])
        reasons = "; ".join(
            f"{_percent(share)} {part.reason}, as at {listed(part.points[len(part.points) // 2])}"
            for share, part in ranked
        )
        message = f"The plan leaves out {_percent(shares.sum())} of {unit}: {reasons}."
        yield Finding("left_out", in_step(scenario, step, message))


def in_step(scenario: Scenario, step: int, sentence: str) -> str:
    """The sentence, after the name of its step if there is a job."""
    name = step_name(scenario, step)
    return f"{capitalized(name)}: {sentence}" if name else sentence


def _shares(scenario: Scenario, job: Job, step: int) -> tuple[Array, str]:
    """Each sample that no stroke works is put down to the nearest point that was left out."""
    from scipy.spatial import cKDTree

    from compliant_control.task.coverage import footprint, lay_out

    settings = scenario.steps[step].path
    assert isinstance(settings, paths.Cover | paths.Edge)
    layout = lay_out(scenario, settings)
    parts = [part.points for part in job.left_out if part.step == step]
    tool = make_tool(scenario)
    worked = np.vstack(
        [path_points(s.path, tool, len(s.path.rows)) for s in job.strokes if s.step == step]
    )
    covers = isinstance(settings, paths.Cover)
    reach = footprint(scenario.tool_shape, settings) if isinstance(settings, paths.Cover) else 0.0
    to_worked = cKDTree(worked).query(layout.samples)[0]
    to_lost, nearest = cKDTree(np.vstack(parts)).query(layout.samples)
    missed = (to_lost < to_worked) & (to_worked > reach)
    owners = np.repeat(np.arange(len(parts)), [len(points) for points in parts])[nearest]
    areas = np.bincount(owners[missed], layout.sample_areas[missed], len(parts))
    total = layout.sample_areas.sum()
    return areas / total, f"{1e4 * total:.0f} cm²" if covers else f"{total:.3g} m of edges"


def _percent(share: float) -> str:
    return f"{100 * share:.1f} %" if share >= 0.001 else "under 0.1 %"
