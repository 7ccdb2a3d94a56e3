"""The job that an arm runs: the scenario's, less what the arm or its tool cannot reach."""

import hashlib
from dataclasses import replace

import numpy as np

from compliant_control.cspace.hover import Screened
from compliant_control.errors import ScenarioError
from compliant_control.model.arm import Arm
from compliant_control.recent import Recent
from compliant_control.scenario import Scenario, paths
from compliant_control.scenario.plant import PlantSettings
from compliant_control.task.job import Job, LeftOut, make_job
from compliant_control.task.path import Path
from compliant_control.task.strokes import named
from compliant_control.task.surface import Surface

_plans: Recent[tuple[Job, Screened]] = Recent(4)


class NothingLeft(ScenarioError):
    """Nothing of a planned step can be worked. `left_out` has the largest part first."""

    MEND = "Move or turn the workpiece, use a smaller or a longer tool, or change path.region."

    def __init__(self, scenario: Scenario, left_out: list[LeftOut]) -> None:
        self.left_out = sorted(left_out, key=lambda part: -len(part.points))
        total = sum(len(part.points) for part in left_out)
        shares = (f"{len(part.points) / total:.0%} {part.reason}" for part in self.left_out)
        self.what = f"nothing of the planned path can be worked. It lies {', '.join(shares)}"
        super().__init__(f"{named(scenario, left_out[0].step)}: {self.what}. {self.MEND}")

    def __reduce__(self) -> tuple[type, tuple[str]]:
        """Only the message goes to another process."""
        return ScenarioError, (str(self),)


def plan_job(scenario: Scenario, arm: Arm, surface: Surface) -> Job:
    """Raises ScenarioError if there is none. The result is shared: change nothing in it.

    Where the strokes lie depends neither on `scenario.plant` nor on a live setting.
    """
    return _plan(scenario, arm, surface)[0] if is_planned(scenario) else make_job(scenario, surface)


def screened_poses(scenario: Scenario, arm: Arm, surface: Surface) -> Screened:
    """Those in which the strokes of the job's planned steps begin and end."""
    return _plan(scenario, arm, surface)[1] if is_planned(scenario) else Screened()


def is_planned(scenario: Scenario) -> bool:
    """Whether any step's path is planned from the surface."""
    return any(isinstance(step.path, paths.Planned) for step in scenario.steps)


def _plan(scenario: Scenario, arm: Arm, surface: Surface) -> tuple[Job, Screened]:
    scenario = replace(scenario, plant=PlantSettings(), check=True)
    key = scenario, arm.description, hashlib.sha256(surface.facets.boxes.data).digest()
    return _plans.get(key, lambda: _screened_job(scenario, arm, surface))


def _screened_job(scenario: Scenario, arm: Arm, surface: Surface) -> tuple[Job, Screened]:
    from compliant_control.cspace.screen import ArmScreen  # These are slow to import.
    from compliant_control.task.coverage import lay_out

    cut = ArmScreen(scenario, arm, surface)

    def screen(step: int, laid: list[Path], left_out: list[LeftOut]) -> list[Path]:
        if not (kept := cut(step, laid, left_out)):
            raise NothingLeft(scenario, _merged([part for part in left_out if part.step == step]))
        settings = scenario.steps[step].path
        assert isinstance(settings, paths.Cover | paths.Edge)
        left_out += [LeftOut(step, *part) for part in lay_out(scenario, settings).left_out]
        return kept

    job = make_job(scenario, surface, screen)
    return replace(job, left_out=_merged(job.left_out)), cut.screened


def _merged(left_out: list[LeftOut]) -> list[LeftOut]:
    """One for each step and reason."""
    groups: dict[tuple[int, str], list[LeftOut]] = {}
    for part in left_out:
        groups.setdefault((part.step, part.reason), []).append(part)
    return [
        LeftOut(*key, np.vstack([part.points for part in some])) for key, some in groups.items()
    ]
