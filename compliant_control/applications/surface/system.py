"""An arm on a surface, between its steps: planning the way in, taring, and live changes."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import replace
from numbers import Real
from pathlib import Path as Folder
from typing import Any, cast

import numpy as np

from compliant_control.applications.surface.cell import Cell
from compliant_control.control import system
from compliant_control.control.arm_pipeline import make_arm_pipeline
from compliant_control.control.estimation.estimator import ArmEstimator
from compliant_control.control.faults import (
    FAULTS,
    NOT_FOLLOWING,
    OSCILLATION_FIX,
    UNREACHABLE,
    explain,
)
from compliant_control.control.gains import GEARINGS, force_bandwidth, make_gains
from compliant_control.control.laws.force_law import ForceLaw
from compliant_control.control.phases import FAULT, HOLD, PHASES
from compliant_control.control.planning import JointTrajectory, Plan
from compliant_control.control.position_pipeline import make_position_pipeline
from compliant_control.control.reference.generator import (
    SLOWEST_LAGGING,
    SLOWEST_TOUCHDOWN,
    ArmGenerator,
)
from compliant_control.control.reference.source import PathSource
from compliant_control.control.supervision.position_supervisor import PositionSupervisor
from compliant_control.control.supervision.sequencer import may_tare
from compliant_control.control.supervision.supervisor import ArmSupervisor
from compliant_control.cspace.direct import DirectPlanner
from compliant_control.errors import Refused
from compliant_control.identification.procedure import Identification
from compliant_control.identification.room import Room
from compliant_control.kernels import Array
from compliant_control.learning.file import Stored, load
from compliant_control.learning.learner import Learner
from compliant_control.model.arm import Arm
from compliant_control.model.inverse_kinematics import Work
from compliant_control.scenario import Scenario, through
from compliant_control.scenario.declare import declaration
from compliant_control.sensing.wrench import tare
from compliant_control.task.path import Path, duration, make_path
from compliant_control.task.surface import make_surface
from compliant_control.task.time_scaling import TimeScaling, rewind
from compliant_control.task.tool import make_tool

MOVED = 0.02
"""rad by which the arm may be pushed while its trajectory is planned."""
REPLANS = 2
"""How often that is planned anew as obstacles change meanwhile. Then the margin decides."""
DETOUR = 120.0
"""Seconds that planning and going around obstacles are given."""
HIGHEST_TARGET = 0.8
"""The share of the force limit up to which the target may be raised."""

log = logging.getLogger(__name__)


class System(system.System):
    """The pipeline for torques or for positions, along a path, with its planners."""

    def __init__(self, scenario: Scenario, shadow: bool, law: ForceLaw | None = None) -> None:
        self.scenario = scenario
        self.arm = Arm(scenario)
        self.joint_names = list(self.arm.joint_names)
        self.surface = make_surface(scenario)
        self.path = make_path(scenario, self.surface)
        self.estimates_velocities = False
        creeps = scenario.surface.type == "unknown" or scenario.driver.takes_positions
        scaling = TimeScaling(cruise=scenario.path.speed, creeps=creeps)
        self._source = PathSource(path=self.path, scaling=scaling)
        parts = (scenario, self.arm, self.surface, make_tool(scenario), self._source)
        if not scenario.driver.takes_positions:
            pipeline, evaluate = make_arm_pipeline(*parts, law, shadow)
        elif law is None:
            pipeline, evaluate = make_position_pipeline(*parts, shadow)
        else:
            raise Refused("A law of your own gives a force. It needs driver.interface: effort.")
        self._supervisor = cast(ArmSupervisor, pipeline.supervisor)
        self._generator = cast(ArmGenerator, pipeline.generator)
        self.latch = self._supervisor.latch
        self.cell = Cell(scenario, self.arm, self.surface, self._supervisor, pipeline.mode)
        self._planner = DirectPlanner.of(scenario, self.arm, self.surface)
        self.identification: Identification | None = None
        self._prepared: Identification | None = None
        self._started = False
        self._oscillations = 0
        self._later_fault = 0
        self._testing = self._supervisor.adaptation.gearing.pending
        super().__init__(pipeline, evaluate)
        self.learner: Learner | None = None
        if scenario.control.learn:
            self._learn(load(scenario))

    @property
    def longest_run(self) -> float:
        control = self.scenario.control
        depth = control.clearance + self._supervisor.monitor.search_depth
        slowest = SLOWEST_LAGGING if self.scenario.driver.takes_positions else SLOWEST_TOUCHDOWN
        search = depth / (control.approach_speed or slowest)
        move = 10 * self.arm.reach / self._planner.speed + DETOUR * bool(self.cell.obstacles)
        return 30 + move + search + 2 * duration(self.path, self.scenario.path.speed)

    @property
    def is_running(self) -> bool:
        idle = self.pipeline.mode.phase in (HOLD, FAULT)
        return not idle or self.pipeline.requests.start or self.work is not None

    def start(self) -> None:
        self.pipeline.mode.completed = False
        self._started = True
        self.cell.forget()
        self.work = self._depart()

    def stop(self) -> None:
        self._started = False
        super().stop()

    def withdraw_start(self) -> None:
        """Drop a start of the task that has not moved the arm yet."""
        if self._started and self.pipeline.mode.phase == HOLD:
            self._started = self.pipeline.requests.start = False
            self.work = None

    def identify(self) -> None:
        """Have an identification begin."""
        if self.pipeline.mode.shadow:
            raise Refused("A dry run does not move the arm, so it cannot be identified.")
        self._started = False
        self.cell.forget()
        self.identification = self.prepare_identification()
        self._prepared = None
        self.work = self.identification.run()

    def prepare_identification(self) -> Identification:
        """Do what is slow about `identify`, unless it has been done. Any thread may ask."""
        obstacles = self.cell.obstacles
        if self._prepared is None or self._prepared.room.obstacles is not obstacles:
            margin = self._supervisor.monitor.margin
            room = Room(self.scenario, self.arm, self.surface, self.path, obstacles, margin)
            self._prepared = Identification(self.scenario, self.arm, room, self.pipeline)
        return self._prepared

    def scale_speed(self, share: float) -> None:
        """Slow the motion along the path."""
        if not (isinstance(share, Real) and 0 <= share <= 1):
            raise Refused(f"The speed's share is {share}. Give a number from 0 to 1.")
        self._source.scaling.share = share

    def tare(self, at_rest: bool) -> None:
        """Zero the sensor, unless what it reads may be a load."""
        sensor = cast(ArmEstimator, self.pipeline.estimator).sensor
        load = self.pipeline.estimate.wrench.load
        if not sensor.present:
            raise Refused("There is no sensor to tare: sensor.present is false.")
        if not at_rest:
            doing = PHASES[self.pipeline.mode.phase]
            raise Refused(f"The arm is not at rest, in the phase {doing}. Stop it, and try again.")
        if sensor.blind > 0 or sensor.mean_count == 0:
            raise Refused("The sensor gives no reading. Check it, and try again.")
        if load > self.scenario.sensor.max_tare:
            raise Refused(
                f"The sensor reads {load:.1f} N, which looks like contact. Free the tool, check "
                "sensor.tool_mass, or raise sensor.max_tare."
            )
        if not may_tare(self._supervisor.sequencer, self.pipeline.estimate):
            raise Refused("The tool is on or near the surface. Move it clear, and try again.")
        tare(sensor)

    def check_change(self, settings: Mapping[str, Any]) -> Scenario:
        scenario = super().check_change(settings)
        limit = self._supervisor.monitor.force
        make_gains(scenario)
        force_bandwidth(scenario)
        if "force.target" in settings and scenario.force.peak > HIGHEST_TARGET * limit:
            raise Refused(
                f"force.target of {scenario.force.peak:g} N is too close to the force limit of "
                f"{limit:g} N. Keep to {HIGHEST_TARGET * limit:g} N, or start with a higher "
                "limits.force."
            )
        return scenario

    def change(self, settings: Mapping[str, Any]) -> None:
        super().change(settings)
        self._supervisor.adaptation.goals = make_gains(self.scenario)
        if self.scenario.driver.takes_positions:
            supervisor = cast(PositionSupervisor, self.pipeline.supervisor)
            supervisor.force_bandwidth = force_bandwidth(self.scenario)
        self._source.scaling.cruise = self.scenario.path.speed
        if "force.target" in settings:
            self._generator.force.forces[:] = self.scenario.force.peak
            self._generator.force.changed = True
        self._review_learning()

    def scenario_through(self, points: Any) -> Scenario:
        """The scenario with one pass along the points for its path."""
        try:
            given = np.asarray(points).tolist()
            waypoints = declaration(through.Polyline, "waypoints").kind.parse(given, Folder())
        except ValueError as error:
            raise Refused(f"The new path {error}") from None
        settings = through.Polyline.in_place_of(self.scenario.path, waypoints)
        return replace(self.scenario, path=settings, source="The new path")

    def follow(self, path: Path) -> None:
        """Take a new path, and go there if the task is under way."""
        self.path = path
        self.pipeline.mode.completed = False
        if self._started and self.is_running and not self.pipeline.requests.trip:
            self.pipeline.requests.stop = True
            self.start()

    def explain_fault(self) -> str:
        if self.identification and self.identification.diagnosis:
            return self.identification.diagnosis
        return f"{super().explain_fault()} {self.cell.detail}".strip()

    def take_notice(self) -> None:
        estimate = self.pipeline.estimate
        adaptation = self._supervisor.adaptation
        if estimate.lacks_velocities and not self.estimates_velocities:
            self.estimates_velocities = True
            log.warning("Joint velocities are missing or zero. They are estimated from positions.")
        if adaptation.oscillation.runs != self._oscillations:
            log.warning("The arm oscillates, so its gains are lowered. %s", OSCILLATION_FIX)
        elif adaptation.gearing.pending != self._testing:
            gearing = GEARINGS[adaptation.gearing.kind]
            log.info("The test of the joints gives robot.gearing: %s.", gearing)
        self._oscillations = adaptation.oscillation.runs
        self._testing = adaptation.gearing.pending
        self._warn()
        rewound = estimate.clock.jumped and estimate.clock.interval < 0
        if rewound and self.pipeline.mode.shadow and self._started:
            self.start()

    def _learn(self, stored: Stored | None) -> None:
        """Go on from what is stored, if that is of the present job."""
        self.learner = Learner(self.scenario, self.arm, self._source.path, self.pipeline)
        if stored:
            self.learner.restore(stored)
        self.chore = self.learner.run()

    def _review_learning(self) -> None:
        if self.learner and not self.learner.is_for(self.scenario, self._source.path):
            if self.learner.table.errors:
                log.warning("The job has changed, so what was learnt is dropped.")
            self._learn(None)

    def _warn(self) -> None:
        mode = self.pipeline.mode
        if mode.later_fault and mode.later_fault != self._later_fault:
            name = str(FAULTS[mode.later_fault])
            log.warning("A second fault, %s: %s", name, explain(name, mode.later_value))
        self._later_fault = mode.later_fault
        doubt = FAULTS[NOT_FOLLOWING if mode.ignored else mode.doubt]
        warning = explain(doubt, mode.doubt_value) if doubt else None
        if warning and warning != self.warning:
            log.warning(warning)
        self.warning = warning

    def _depart(self) -> Iterator[None]:
        """Plan the way to the start, a little in each cycle, and set off once the arm rests."""
        mode = self.pipeline.mode
        here = self.pipeline.estimate.dynamics.steady_q
        replans = 0
        while not mode.fault:
            if mode.phase != HOLD or not self.pipeline.estimate.known:
                yield
                continue
            self._source.path = self.path
            self._review_learning()
            rewind(self._source.scaling)
            start = here.copy()
            obstacles = self.cell.obstacles
            plan = yield from self._plan(start)
            while not (mode.at_rest or mode.fault):
                yield
            if mode.fault or (not mode.shadow and np.abs(here - start).max() > MOVED):
                continue
            if self.cell.obstacles != obstacles and (replans := replans + 1) <= REPLANS:
                continue
            if isinstance(plan, str):
                self.pipeline.requests.trip = UNREACHABLE
                self.cell.why_not = plan
            else:
                plan.install(self._generator.joints, here)
                mode.duration = plan.arrivals[-1]
                self.pipeline.requests.identify = False
                super().start()
            return

    def _plan(self, start: Array) -> Work[Plan]:
        if self.cell.obstacles:
            return (yield from self.cell.plan(start, self.path))
        legs = yield from self._planner.plan(start, self.path)
        return JointTrajectory.stopping_at(*legs) if legs else ""
