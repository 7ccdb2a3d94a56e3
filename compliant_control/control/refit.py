"""Fits a running pipeline to another job: its surface, and the limits that follow its force."""

from collections.abc import Callable
from typing import Any

from compliant_control.control.estimation.base_compensation import make_base_compensation
from compliant_control.control.estimation.surface_estimator import make_surface_estimator
from compliant_control.control.laws.direct_force import DirectForce
from compliant_control.control.laws.position_law import PositionLaw
from compliant_control.control.output.envelope import make_envelope
from compliant_control.control.reference.pad import make_pad
from compliant_control.control.supervision.monitor import make_monitor
from compliant_control.control.task_space import make_task_space
from compliant_control.kernels import fields_of
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario
from compliant_control.task.surface import Surface


def creeps(scenario: Scenario) -> bool:
    """Whether the tool sets off slowly, while the surface's slope is being estimated."""
    return scenario.surface.type == "unknown" or scenario.driver.takes_positions


def refit(pipeline: Any, scenario: Scenario, surface: Surface) -> Callable[[], None]:
    """The call that does it, while the arm holds. What was learnt of the arm is kept."""
    generator = pipeline.generator
    monitor = pipeline.supervisor.monitor
    law = pipeline.law
    limits = make_monitor(scenario, monitor.joints)
    estimator = make_surface_estimator(scenario, surface, generator.projection.tool)
    changes: list[tuple[Any, str, Any]] = [
        (pipeline.estimator, "surface", estimator),
        (monitor, "force", limits.force),
        (monitor, "collision_force", limits.collision_force),
        (monitor.sensor, "described", limits.sensor.described),
        (generator.pad, "most", make_pad(scenario).most),
        (generator.source.scaling, "creeps", creeps(scenario)),
        (generator.source.steering, "surface", surface),
    ]
    if isinstance(law, PositionLaw):
        changes.append((law, "follows_slope", scenario.surface.type == "unknown"))
    else:
        envelope = make_envelope(scenario, limits.force, pipeline.reference)
        changes += [
            (pipeline.output.envelope, key, getattr(envelope, key)) for key in ("force", "push")
        ]
        if isinstance(law, DirectForce):
            changes.append((law.pressing, "most_integral", 2 * limits.force))
            law = law.usual
        changes.append((law.rigid, "surface", surface))

    def apply() -> None:
        for change in changes:
            setattr(*change)

    return apply


def hold_heading(pipeline: Any, arm: Arm, holds: bool) -> None:
    """Say whether the task fixes the tool's heading. The first that does gets a sixth row."""
    positional = isinstance(pipeline.law, PositionLaw)
    for space in (pipeline.estimate.space, *([pipeline.law.arm.space] if positional else [])):
        if holds and len(space.jacobian) < 6:
            for name, value in fields_of(make_task_space(arm.with_heading())).items():
                setattr(space, name, value)
            if not positional:
                wider = make_base_compensation(space)
                pipeline.estimator.compensation.damped = wider.damped
                pipeline.estimator.compensation.inverse = wider.inverse
        space.holds_heading = holds
