"""An arm on a surface, between its steps: planning the way in, taring, and live changes."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from pathlib import Path as Folder
from typing import Any, cast

import numpy as np

from compliant_control.applications.surface.cell import Cell, has_headroom
from compliant_control.applications.surface.runner import Runner
from compliant_control.control import system
from compliant_control.control.arm_pipeline import make_arm_pipeline
from compliant_control.control.estimation.estimator import ArmEstimator
from compliant_control.control.faults import (
    FAULTS,
    NOT_FOLLOWING,
    OSCILLATION_FIX,
    explain,
)
from compliant_control.control.gains import GEARINGS, force_bandwidth, make_gains
from compliant_control.control.laws.force_law import ForceLaw
from compliant_control.control.phases import FAULT, HOLD, PHASES
from compliant_control.control.position_pipeline import make_position_pipeline
from compliant_control.control.reference.generator import (
    SLOWEST_LAGGING,
    SLOWEST_TOUCHDOWN,
)
from compliant_control.control.reference.source import PathSource
from compliant_control.control.supervision.position_supervisor import PositionSupervisor
from compliant_control.control.supervision.sequencer import may_tare
from compliant_control.control.supervision.supervisor import ArmSupervisor
from compliant_control.cspace.direct import DirectPlanner
from compliant_control.cspace.job import plan_job
from compliant_control.errors import Refused
from compliant_control.identification.procedure import Identification
from compliant_control.identification.room import Room
from compliant_control.learning.job import JobLearning
from compliant_control.learning.learner import Learner
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario, through
from compliant_control.scenario.declare import declaration
from compliant_control.scenario.task import PartSettings
from compliant_control.sensing.wrench import tare
from compliant_control.task.described import make_surface
from compliant_control.task.frame import PartFrame
from compliant_control.task.job import Job, one_stroke
from compliant_control.task.path import Path
from compliant_control.task.time_scaling import TimeScaling
from compliant_control.task.tool import make_tool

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
        job = plan_job(scenario, self.arm, self.surface)
        self.estimates_velocities = False
        creeps = scenario.surface.type == "unknown" or scenario.driver.takes_positions
        scaling = TimeScaling(cruise=scenario.path.speed, creeps=creeps)
        source = PathSource(path=job.strokes[0].path, scaling=scaling)
        parts = (scenario, self.arm, self.surface, make_tool(scenario), source)
        if not scenario.driver.takes_positions:
            pipeline, evaluate = make_arm_pipeline(*parts, law, shadow)
        elif law is None:
            pipeline, evaluate = make_position_pipeline(*parts, shadow)
        else:
            raise Refused("A law of your own gives a force. It needs driver.interface: effort.")
        self._supervisor = cast(ArmSupervisor, pipeline.supervisor)
        self.latch = self._supervisor.latch
        roomy = has_headroom(scenario, self.surface, source.path)
        self.cell = Cell(scenario, self.arm, self.surface, self._supervisor, pipeline.mode, roomy)
        self._planner = DirectPlanner.of(scenario, self.arm, self.surface)
        self.identification: Identification | None = None
        self._prepared: Identification | None = None
        self._started = False
        self._oscillations = 0
        self._later_fault = 0
        self._testing = self._supervisor.adaptation.gearing.pending
        super().__init__(pipeline, evaluate)
        self._learning = (
            JobLearning(scenario, self.arm, pipeline) if scenario.control.learn else None
        )
        self._runner = Runner(job, pipeline, self._planner, self.cell, self._review_learning)
        self._review_learning()

    @property
    def job(self) -> Job:
        """The one that runs, or the next if it has just been replaced."""
        return self._runner.job

    @property
    def path(self) -> Path:
        """That of the job's first stroke."""
        return self.job.strokes[0].path

    @property
    def learner(self) -> Learner | None:
        """That of the present stroke, with `control.learn`."""
        return self._learning.learner if self._learning else None

    @property
    def longest_run(self) -> float:
        control = self.scenario.control
        depth = control.clearance + self._supervisor.monitor.search_depth
        slowest = SLOWEST_LAGGING if self.scenario.driver.takes_positions else SLOWEST_TOUCHDOWN
        search = depth / (control.approach_speed or slowest)
        move = 10 * self.arm.reach / self._planner.speed + DETOUR * bool(self.cell.obstacles)
        speed = self._runner.speed
        strokes = [replace(stroke, speed=speed or stroke.speed) for stroke in self.job.strokes]
        return sum(30 + move + search + 2 * stroke.duration for stroke in strokes)

    @property
    def is_running(self) -> bool:
        idle = self.pipeline.mode.phase in (HOLD, FAULT)
        return not idle or self.pipeline.requests.start or self.work is not None

    def start(self) -> None:
        self.pipeline.mode.completed = False
        self._started = True
        self.cell.forget()
        self.work = self._runner.depart(0)

    def stop(self) -> None:
        self._started = self.pipeline.mode.between = False
        super().stop()

    def withdraw_start(self) -> None:
        """Drop a start of the task that has not moved the arm yet."""
        if self._started and self.pipeline.mode.phase == HOLD and not self.pipeline.mode.between:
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
        self._runner.source.scaling.share = share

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
        speed = self.scenario.path.speed if "path.speed" in settings else None
        self._runner.change(speed, self.scenario.force.peak if "force.target" in settings else None)
        self._review_learning()

    def scenario_through(self, points: Any) -> Scenario:
        """The scenario with one pass along the points, in the root frame, for its job."""
        try:
            given = np.asarray(points).tolist()
            waypoints = declaration(through.Polyline, "waypoints").kind.parse(given, Folder())
        except ValueError as error:
            raise Refused(f"The new path {error}") from None
        if self.scenario.part != PartSettings():
            in_part = PartFrame(self.scenario.part).points_in_part(waypoints)
            waypoints = tuple(map(tuple, in_part.tolist()))
        return replace(self.scenario.through(waypoints), source="The new path")

    def follow(self, path: Path) -> None:
        """Take a new path, and go there if the task is under way."""
        self._runner.take(one_stroke(path, self.scenario.steps[0]))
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
        self._go_on()
        rewound = estimate.clock.jumped and estimate.clock.interval < 0
        if rewound and self.pipeline.mode.shadow and self._started:
            self.start()

    def _go_on(self) -> None:
        """To the next stroke, if one has just ended and the job has not been stopped."""
        mode = self.pipeline.mode
        if mode.between and mode.entered and not self._started:
            mode.between = False
        elif mode.between and mode.entered and self.work is None:
            self.work = self._runner.depart(self._runner.source.stroke + 1)

    def _review_learning(self) -> None:
        if self._learning:
            stroke = self._runner.stroke
            self.chore = self._learning.turn_to(self._runner.source.stroke, stroke) or self.chore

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
