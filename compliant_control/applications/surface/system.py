"""An arm on a surface, between its steps: taring, identifying, live changes and warnings."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any, cast

from compliant_control.applications.surface.cell import Cell
from compliant_control.applications.surface.job_state import JobState
from compliant_control.applications.surface.job_system import JobSystem
from compliant_control.applications.surface.loading import make_source
from compliant_control.applications.surface.runner import Runner
from compliant_control.applications.surface.setup import Setup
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
from compliant_control.control.phases import PHASES
from compliant_control.control.pipeline import Pipeline
from compliant_control.control.position_pipeline import make_position_pipeline
from compliant_control.control.supervision.position_supervisor import PositionSupervisor
from compliant_control.control.supervision.sequencer import may_tare
from compliant_control.control.supervision.supervisor import ArmSupervisor
from compliant_control.errors import Refused
from compliant_control.identification.procedure import Identification
from compliant_control.identification.room import Room
from compliant_control.learning.job import JobLearning
from compliant_control.learning.learner import Learner
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario
from compliant_control.sensing.wrench import tare
from compliant_control.task.surface import Surface
from compliant_control.task.tool import make_tool

HIGHEST_TARGET = 0.8
"""The share of the force limit up to which the target may be raised."""

log = logging.getLogger(__name__)


def assemble(
    setup: Setup, arm: Arm, shadow: bool = False, law: ForceLaw | None = None
) -> tuple[Pipeline, Callable[[], None], JobLearning | None]:
    """The stages, their call of pinocchio and the learning, uncompiled. Raises ScenarioError."""
    scenario = setup.scenario
    source = make_source(scenario, arm, setup.surface, setup.job.strokes[0].path)
    parts = (scenario, arm, setup.surface, make_tool(scenario), source)
    if not scenario.driver.takes_positions:
        pipeline, evaluate = make_arm_pipeline(*parts, law, shadow)
    elif law is None:
        pipeline, evaluate = make_position_pipeline(*parts, shadow)
    else:
        raise Refused("A law of your own gives a force. It needs driver.interface: effort.")
    learning = JobLearning(scenario, arm, pipeline) if scenario.control.learn else None
    return pipeline, evaluate, learning


class System(JobSystem):
    """The pipeline for torques or for positions, along a path, with its planners."""

    def __init__(self, scenario: Scenario, shadow: bool, law: ForceLaw | None = None) -> None:
        self.scenario = scenario
        self.arm = Arm(scenario)
        self.joint_names = list(self.arm.joint_names)
        self.estimates_velocities = False
        setup = Setup.of(scenario, self.arm)
        pipeline, evaluate, self._learning = assemble(setup, self.arm, shadow, law)
        self._supervisor = cast(ArmSupervisor, pipeline.supervisor)
        self.latch = self._supervisor.latch
        self.cell = Cell(setup, self.arm, self._supervisor, pipeline.mode)
        self.identification: Identification | None = None
        self._prepared: Identification | None = None
        self._state = JobState()
        self._oscillations = 0
        self._later_fault = 0
        self._testing = self._supervisor.adaptation.gearing.pending
        super().__init__(pipeline, evaluate)
        self.runner = Runner(setup, self.arm, pipeline, self.cell)
        self.runner.on_stroke = self._review_learning
        self.runner.on_setup = self._note_setup
        self._review_learning()

    @property
    def learner(self) -> Learner | None:
        """That of the present stroke, with `control.learn`."""
        return self._learning.learner if self._learning else None

    def lift_from(self, surface: Surface) -> None:
        """For a guard: the surface that another controller works on, in place of its own."""
        cast(ArmEstimator, self.pipeline.estimator).surface.surface = surface

    def identify(self) -> None:
        """Have an identification begin."""
        if self.pipeline.mode.shadow:
            raise Refused("A dry run does not move the arm, so it cannot be identified.")
        self._state.rest(self.pipeline.mode.completed)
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
        self.runner.source.scaling.share = share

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
        self.runner.change(speed, self.scenario.force.peak if "force.target" in settings else None)
        self._review_learning()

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
        super().take_notice()

    def _note_setup(self) -> None:
        self._prepared = None
        self.scenario = replace(self.scenario, part=self.runner.setup.scenario.part)

    def _review_learning(self) -> None:
        if self._learning:
            stroke = self.runner.stroke
            self.chore = self._learning.turn_to(self.runner.source.stroke, stroke) or self.chore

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
