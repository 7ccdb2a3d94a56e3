"""A touch-off between steps: feels where each probe touches, and has the job laid there anew."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from compliant_control.applications.surface.setup import Setup
from compliant_control.control.phases import HOLD, SLIDE
from compliant_control.control.pipeline import Pipeline
from compliant_control.errors import Refused, ScenarioError
from compliant_control.kernels import ZERO, Array, as_vec, dot, unit
from compliant_control.model.arm import Arm
from compliant_control.model.dynamics import tool_axis
from compliant_control.model.inverse_kinematics import Work
from compliant_control.scenario import Scenario, paths
from compliant_control.scenario.obstacles import Obstacle
from compliant_control.task.frame import PartFrame
from compliant_control.task.job import Stroke
from compliant_control.task.locating import Fit, Touch, fit_part, highest_rise
from compliant_control.task.path import AXIS, NORMAL
from compliant_control.task.tool import make_tool

LEAST_FALL = 0.1
"""The share of its mean by which the force must have fallen, to show how the contact gives."""


@dataclass(frozen=True)
class FitRequest:
    """Asks where the part is, and for the job there. It can be pickled."""

    number: int
    step: int
    touches: list[Touch]
    start: Array
    """The joint positions from which the job would go on."""
    obstacles: dict[str, Obstacle]


class Located(NamedTuple):
    """The answer to a `FitRequest`."""

    fit: Fit
    setup: Setup | None
    why_not: str = ""
    """Why there is no setup."""

    def to_request(self, number: int) -> dict[str, Any]:
        """The value of a `located` request."""
        return {"question": number, "fit": asdict(self.fit), "why_not": self.why_not}


def feel(pipeline: Pipeline, dwell: float) -> Work[Touch | None]:
    """Follow a probe that is setting off. None if it never presses.

    The tool's place is taken back to zero force, along the line through its means over the first
    and the last third of the falling force. So neither the part's give counts, nor the arm's.
    """
    mode = pipeline.mode
    estimate = pipeline.estimate
    while mode.phase != SLIDE or mode.elapsed < dwell:
        if mode.fault or (mode.phase == HOLD and not pipeline.requests.start):
            return None
        yield
    sums = np.zeros((3, 5))
    axis = ZERO
    while mode.phase == SLIDE:
        third = min(int(3 * pipeline.reference.progress), 2)
        if estimate.fresh:
            sums[third] += (1.0, estimate.contact.raw_force, *estimate.dynamics.position)
            axis += tool_axis(estimate.dynamics)
        yield
    if not sums[:, 0].all():
        return None
    mean = sums.sum(axis=0)[1:] / sums[:, 0].sum()
    fall = sums[0, 1:] / sums[0, 0] - sums[2, 1:] / sums[2, 0]
    if fall[0] > LEAST_FALL * mean[0] > 0:
        mean -= mean[0] / fall[0] * fall
    return Touch(as_vec(mean[1:]), unit(axis, axis))


def unsagged(touch: Touch, scenario: Scenario, arm: Arm, pipeline: Pipeline) -> Touch:
    """Less the sag that encoders at the motors hide. Under torques, the state has none."""
    robot = scenario.robot
    if not scenario.driver.takes_positions or robot.encoder_side != "motor":
        return touch
    stiffness = arm.per_joint(robot.joint_stiffness, "robot.joint_stiffness", np.inf)
    dynamics = pipeline.estimate.dynamics
    sag = dynamics.jacobian[:3] @ (dynamics.gravity / stiffness)
    return touch._replace(position=touch.position - as_vec(sag))


def headroom(probes: list[Stroke], touches: list[Touch], settings: paths.TouchOff) -> float:
    """Metres over the described surface from which the next probe may meet the part."""
    rows = np.array([probe.path.rows[1, :AXIS] for probe in probes])
    points = rows[:, :NORMAL]
    normals = rows[:, NORMAL:]
    found = [
        dot(touch.position - as_vec(point), as_vec(normal))
        for touch, point, normal in zip(touches, points, normals, strict=False)
    ]
    rise = highest_rise(points, normals, found, settings.range)
    return min(rise + settings.residual, settings.range)


def locate(
    request: FitRequest, setup: Setup, arm: Arm, lay: Callable[[Scenario], Setup]
) -> Located:
    """Fit the part, `lay` the job on it, and check the steps that are left. This takes seconds."""
    from compliant_control.cspace.check import Check  # These are slow to import.
    from compliant_control.task.probes import moved_to

    scenario = setup.scenario
    settings = scenario.steps[request.step].path
    assert isinstance(settings, paths.TouchOff)
    frame = PartFrame.of(scenario)
    fit = fit_part(frame, setup.surface, make_tool(scenario), request.touches, settings)
    if fit.problem:
        return Located(fit, None, fit.problem)
    try:
        moved = lay(moved_to(scenario, fit.part))
    except ScenarioError as error:
        return Located(fit, None, f"Where the part was found: {error}")
    if scenario.check and request.step + 1 < len(scenario.steps):
        check = Check(replace(moved.scenario, obstacles=request.obstacles or None), arm)
        for problem in check.verdict(request.start, first_move=False).problems:
            if problem.place is None or problem.place.step > request.step:
                return Located(fit, None, f"Where the part was found: {problem.message}")
    return Located(fit, moved)


def from_request(value: Any, setup: Setup, arm: Arm) -> tuple[int, Located]:
    """The number and the answer in the value of a `located` request. The job is laid again."""
    from compliant_control.task.probes import moved_to

    try:
        pose = {key: tuple(as_vec(value["fit"][key])) for key in ("position", "rpy")}
        fit = Fit(**value["fit"] | pose)
        why_not = str(value["why_not"])
        moved = None if why_not else Setup.of(moved_to(setup.scenario, fit.part), arm)
        return value["question"], Located(fit, moved, why_not)
    except (KeyError, TypeError, ValueError):
        raise Refused("The touch-off's fit is malformed. Pass it on unchanged.") from None
