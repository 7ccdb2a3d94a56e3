"""The controller of a scenario: the one cycle, with the stages of the scenario's kind of system."""

from typing import Any

from compliant_control.applications import part, without_truth
from compliant_control.applications.surface.cell import Cell
from compliant_control.applications.surface.system import System as SurfaceSystem
from compliant_control.control.controller import SystemController
from compliant_control.control.gains import GEARINGS
from compliant_control.control.laws.force_law import ForceLaw
from compliant_control.control.signals import is_open_loop, powered_in
from compliant_control.errors import Refused
from compliant_control.identification.procedure import Identification
from compliant_control.scenario import Scenario
from compliant_control.task.job import Job
from compliant_control.task.laying import make_path
from compliant_control.task.path import Path
from compliant_control.task.surface import Surface


class Controller(SystemController):
    """Presses the scenario's tool on its surface and slides it, or runs its application.

    The constructor loads the arm and compiles all that `step` needs. With `autostart`, the first
    step starts the task from wherever the arm is; without, the arm holds until `start`.
    With `shadow`, the arm is known not to follow the commands, as in a dry run or a replay: faults
    go to `would_be_faults` instead of latching, and the task starts over if time goes back.
    A `law` of your own takes the place of `control.law`.
    Among obstacles, the step that begins a task plans the way in, and may take seconds.
    Call every method from one thread. Those defined here are for an arm on a surface alone.
    """

    def __init__(
        self,
        scenario: Scenario,
        autostart: bool = True,
        shadow: bool = False,
        *,
        law: ForceLaw | None = None,
    ) -> None:
        kind = part(scenario, "system").System
        if kind is SurfaceSystem:
            super().__init__(SurfaceSystem(scenario, shadow, law), autostart)
        elif law is None:
            super().__init__(kind(without_truth(scenario), shadow), autostart)
        else:
            raise Refused("An application has a law of its own. Leave out the argument law.")

    @property
    def surface(self) -> Surface:
        """As it is described."""
        return self._task.surface

    @property
    def path(self) -> Path:
        """That of the job's first stroke, or of the next job if it has just been replaced."""
        return self._task.path

    @property
    def job(self) -> Job:
        """Its strokes, and what a cover has left out."""
        return self._task.job

    @property
    def progress(self) -> float:
        """The share of the job that is done, from 0 to 1."""
        return 1.0 if self.completed else float(self.system.pipeline.telemetry.named["progress"])

    @property
    def tool_on(self) -> bool:
        """Whether a powered tool should run: in contact, and never with a fault or in a dry run."""
        mode = self._mode
        if mode.fault or self._requests.trip or is_open_loop(mode):
            return False
        return powered_in(mode.phase, self.scenario)

    @property
    def cell(self) -> Cell:
        """The obstacles, and the plan that is waited for."""
        return self._task.cell

    @property
    def gearing(self) -> str:
        """What the arm is taken to be: "rigid", "geared", or "unknown" until it has shown which."""
        return GEARINGS[self._task.pipeline.mode.gearing]

    @property
    def estimates_velocities(self) -> bool:
        """Whether velocities have been found missing, and are estimated from the positions."""
        return self._task.estimates_velocities

    def tare(self) -> None:
        """Take what the sensor reads now for zero. The arm must rest, with the tool free."""
        self._task.tare(self.at_rest)

    def identify(self) -> None:
        """Measure the arm in free space, over the following steps. It ends in `hold`.

        It takes the place of a task that has been asked for and has not set off, as by `autostart`.
        """
        task = self._task
        task.withdraw_start()
        self._refuse_unless_idle()
        task.identify()

    @property
    def identified(self) -> dict[str, Any] | None:
        """What `identify` found, as nested settings to merge into the scenario; None before.

        The first read after the experiments runs the fit, which takes seconds. While a real arm
        needs the steps, read it from another thread.
        """
        return self.identification.settings if self.identification else None

    @property
    def identification(self) -> Identification | None:
        """The last one that was asked for: its `progress`, `problem`, `rows` and `findings`."""
        return self._task.identification

    def prepare_identification(self) -> None:
        """Do what is slow about `identify` beforehand. Any thread may ask."""
        self._task.prepare_identification()

    def scale_speed(self, share: float) -> None:
        """Run along the path at a share of its speed, from 0 to 1, as a speed slider asks."""
        self._task.scale_speed(share)

    def path_through(self, points: Any) -> Path:
        """One pass along points in the root frame, for `follow`. Slow; any thread may ask."""
        return make_path(self.scenario_through(points), self.surface)

    def scenario_through(self, points: Any) -> Scenario:
        """The scenario with that pass for its path."""
        return self._task.scenario_through(points)

    def follow(self, path: Path) -> None:
        """Replace the path. A task under way retracts and goes there; an arm that holds stays."""
        self._task.follow(path)

    def await_routes(self) -> None:
        """Plan around obstacles within a step no more: hold until `cell.question` is answered."""
        self.cell.plans_elsewhere = True

    @property
    def _task(self) -> SurfaceSystem:
        if not isinstance(self.system, SurfaceSystem):
            raise Refused("An application has no surface, and takes no such request.")
        return self.system
