"""The largest smaller tool that fits, found by trying it, so that the advice holds."""

from dataclasses import replace

from compliant_control.cspace.findings import Which, mm
from compliant_control.cspace.fit import Fit
from compliant_control.cspace.workpiece import workpiece_facets
from compliant_control.errors import ScenarioError
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario, paths
from compliant_control.task.described import make_surface
from compliant_control.task.job import make_job
from compliant_control.task.tool import make_tool, radius_key

SHARES = (0.75, 0.5, 0.25, 0.1, 0.03)
"""Of the tool's radius, in the order in which they are tried."""
SMALLEST = 0.001
"""Metres. No smaller radius is advised."""


def size_advice(scenario: Scenario, arm: Arm) -> str:
    """A sentence for a tool that does not fit. Planned paths are cut to any tool, and left out."""
    steps = tuple(step for step in scenario.steps if not isinstance(step.path, paths.Planned))
    radii = [float(f"{share * scenario.tool_shape.radius:.2g}") for share in SHARES]
    radii = [radius for radius in radii if radius >= SMALLEST]
    if not steps or not radii:
        return ""
    given = replace(scenario, job=steps) if scenario.job else scenario
    for radius in radii:
        if _fits(_with_radius(given, radius), arm):
            return f" Or set {radius_key(scenario)} to {radius:g}, which fits."
    return f" A smaller tool does not help: none has room, down to a radius of {mm(radii[-1])}."


def _with_radius(scenario: Scenario, radius: float) -> Scenario:
    if scenario.tool:
        return replace(scenario, tool=replace(scenario.tool, radius=radius))
    return replace(scenario, robot=replace(scenario.robot, tool_radius=radius))


def _fits(scenario: Scenario, arm: Arm) -> bool:
    try:
        surface = make_surface(scenario)
        job = make_job(scenario, surface)
    except ScenarioError:
        return False
    facets = workpiece_facets(scenario, arm, surface)
    fit = Fit(scenario, surface, facets, scenario.control.clearance)
    which = Which(make_tool(scenario))
    tests = (fit.findings, fit.crowding)
    return not any(next(test(one.path, which), None) for one in job.strokes for test in tests)
