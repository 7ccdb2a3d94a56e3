"""The controller of a scenario: the one cycle, with the stages of the scenario's kind of system."""

import logging
from collections.abc import Callable
from dataclasses import replace
from os import PathLike, fspath
from typing import Any

from compliant_control.applications import part, without_truth
from compliant_control.applications.surface.cell import Cell
from compliant_control.applications.surface.setup import Setup
from compliant_control.applications.surface.streamed import scenario_through
from compliant_control.applications.surface.system import System as SurfaceSystem
from compliant_control.applications.surface.touch_off import from_request
from compliant_control.control.controller import SystemController
from compliant_control.control.gains import GEARINGS
from compliant_control.control.laws.force_law import ForceLaw
from compliant_control.control.signals import is_open_loop, powered_in
from compliant_control.errors import Refused
from compliant_control.identification.procedure import Identification
from compliant_control.scenario import Scenario
from compliant_control.scenario.order import Order, order_in_file, order_in_text
from compliant_control.scenario.plain import plain_data
from compliant_control.task.job import Job
from compliant_control.task.laying import make_path
from compliant_control.task.locating import Fit
from compliant_control.task.path import Path
from compliant_control.task.surface import Surface

log = logging.getLogger(__name__)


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
        """As it is described, or where a touch-off has found it."""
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
        """Whether a powered tool should run: in contact, but for probes, faults and dry runs."""
        mode = self._mode
        if mode.fault or self._requests.trip or is_open_loop(mode):
            return False
        probes = isinstance(self.system, SurfaceSystem) and self.system.runner.stroke.probes
        return powered_in(mode.phase, self.scenario) and not probes

    @property
    def state(self) -> str:
        """The job's: ready, running, pausing, paused, stopping, completed, cancelled or fault."""
        return self._task.state.name

    @property
    def touch_off(self) -> Fit | None:
        """What the job's last touch-off has found. `scenario.part` is there, if the fit is good."""
        return self._task.runner.fit

    def pause(self) -> None:
        """Slow down, lift the tool and hold, and keep the place."""
        self._task.pause()

    def resume(self) -> None:
        """Go on from `control.overlap` before that place, or that of a fault which is cleared."""
        self._refuse_unless_able()
        self._task.resume()

    def steer(self, linear: Any, angular: Any = (0, 0, 0), in_tool: bool = False) -> None:
        """Lead a `steer` step, in m/s and rad/s along the root's axes or the tool's."""
        self._task.steer(linear, angular, in_tool)

    def load_job(self, job: Scenario | str | PathLike[str]) -> None:
        """Take the part, surface, steps and obstacles of a scenario, or those that a file has.

        The arm must hold, and does so until `start`. This may take seconds.
        """
        order = Order.of(job) if isinstance(job, Scenario) else order_in_file(fspath(job))
        self._task.refuse_unless_free()
        for difference in order.differences(self.scenario):
            log.warning(difference)
        scenario = order.applied(replace(self.scenario, obstacles=self.cell.obstacles))
        place = self.cell.prepare(plain_data(order.obstacles)) if order.obstacles else None
        self._task.prepare_job(Setup.of(scenario, self.arm))()
        if place:
            place()

    def prepare_job(self, text: str) -> Callable[[], None]:
        """The call for a `job` request, whose text names no file and lists all obstacles."""
        order = order_in_text(str(text), files=False)
        scenario = order.applied(replace(self.scenario, obstacles=None))
        return self._task.prepare_job(Setup.of(scenario, self.arm))

    def prepare_located(self, value: Any) -> Callable[[], None]:
        """The call for a `located` request."""
        runner = self._task.runner
        return runner.prepare_located(*from_request(value, runner.setup, self.arm))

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
        """One pass along points in the root frame, for `follow`. Slow; any thread may ask.

        Each [x, y, z] may go on with the tool's +z there, and then with its +x.
        """
        return make_path(self.scenario_through(points), self.surface)

    def scenario_through(self, points: Any) -> Scenario:
        """The scenario with that pass for its path."""
        return scenario_through(self._task.scenario, points)

    def follow(self, path: Path) -> None:
        """Replace the path. A task under way retracts and goes there; an arm that holds stays."""
        self._task.follow(path)

    def await_routes(self) -> None:
        """Plan around obstacles within a step no more: hold until `cell.question` is answered."""
        self.cell.plans_elsewhere = True

    def await_plans(self) -> None:
        """The same for every move, and for the fit of a touch-off, as the node has it."""
        self.cell.all_elsewhere = True

    @property
    def _task(self) -> SurfaceSystem:
        if not isinstance(self.system, SurfaceSystem):
            raise Refused("An application has no surface, and takes no such request.")
        return self.system
