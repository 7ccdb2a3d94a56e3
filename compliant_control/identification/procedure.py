"""The experiments of an identification, in their order. They run beside the control loop."""

import logging
import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from compliant_control.control.estimation.estimator import ArmEstimator
from compliant_control.control.estimation.joint_friction import JointFriction, assume_friction
from compliant_control.control.faults import (
    FAULTS,
    JOINT_ORDER,
    NOT_FOLLOWING,
    PATH_ERROR,
    RUNAWAY,
    SPEED_LIMIT,
    explain,
)
from compliant_control.control.gains import UNKNOWN
from compliant_control.control.phases import HOLD
from compliant_control.control.pipeline import Pipeline
from compliant_control.control.reference.generator import ArmGenerator
from compliant_control.control.supervision.supervisor import ArmSupervisor
from compliant_control.errors import Refused
from compliant_control.identification import wiring
from compliant_control.identification.leash import Leash
from compliant_control.identification.log import COLUMNS, NotIdentified, log_dtype
from compliant_control.identification.nudges import Nudges
from compliant_control.identification.room import Room
from compliant_control.identification.shaker import Shaker
from compliant_control.identification.strokes import RAMP, Stroke, fit_into, plan_strokes
from compliant_control.kernels import ZERO, Array
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario
from compliant_control.sensing.wrench import tare

if TYPE_CHECKING:
    from compliant_control.identification.findings import Findings

LONGEST = 60.0
"""Seconds that it takes at most."""
LEAVING = 2.5
"""Seconds of that which are kept for coming to rest."""
PATIENCE = 8.0
"""Seconds that the arm is given to come to rest at first."""
TILTS = (0.06, 0.25)
"""rad by which the tool may tilt: under a heavy load, and under a light one."""
CREEPING = 0.8
"""Seconds of rest before a nudge is repeated, as a joint that creeps back may have misled."""
TESTS = 3
"""How often a test of the gearing is repeated, if friction has hidden the answer."""

log = logging.getLogger(__name__)


class Identification:
    """One run of it. It writes the pipeline's experiment, and keeps what the telemetry shows."""

    def __init__(self, scenario: Scenario, arm: Arm, room: Room, pipeline: Pipeline) -> None:
        self.problem: str | None = None
        """Why it was given up."""
        self.finished = False
        """Whether all its experiments are done."""
        self.progress = 0.0
        self.elapsed = 0.0
        """Seconds since the request."""
        self._scenario = scenario
        self._arm = arm
        self.room = room
        self._pipeline = pipeline
        self._experiment = cast(ArmGenerator, pipeline.generator).experiment
        self._supervisor = cast(ArmSupervisor, pipeline.supervisor)
        self._sensor = cast(ArmEstimator, pipeline.estimator).sensor
        self._shaker = Shaker(scenario, arm, self._supervisor.monitor.collision_force)
        named = pipeline.telemetry.named.dtype
        self._columns = np.concatenate(
            [named.fields[name][1] // 8 + np.arange(named[name].itemsize // 8) for name in COLUMNS]
        )
        self._rows = np.empty((round(1.2 * LONGEST * scenario.control.rate), len(self._columns)))
        self._count = 0
        self._first = 0
        self._ending: tuple[int, float] | None = None
        self._leash = Leash(pipeline, room.unit)
        self._tests = TESTS
        self._nudges = Nudges(scenario, arm, room.unit, pipeline)

    @property
    def rows(self) -> Any:
        """What the telemetry held in the phase `identify`, by `log_dtype`."""
        return self._rows[self._first : self._count].view(log_dtype(self._arm.size))[:, 0]

    @property
    def diagnosis(self) -> str | None:
        """What it knows of the latched fault, if that is the one with which it ended."""
        mode = self._pipeline.mode
        return self.problem if self._ending == (mode.fault, mode.fault_value) else None

    @cached_property
    def findings(self) -> "Findings":
        """The fit, which takes seconds. Raises NotIdentified if the rows allow none."""
        from compliant_control.identification.fitting import fit  # It would slow every start.

        return fit(self.rows, self._scenario, self._arm)

    @property
    def settings(self) -> dict[str, Any] | None:
        """Those that were found, or None."""
        try:
            return self.findings.settings if self.finished else None
        except NotIdentified as error:
            self.finished = False
            self._give_up(str(error))
            return None

    def run(self) -> Iterator[None]:
        """It is taken a little further after each step. Drop it to give it up."""
        work = self._run()
        next(work)
        return work

    def _run(self) -> Iterator[None]:
        pipeline = self._pipeline
        gearing = self._supervisor.adaptation.gearing
        tare_force = self._sensor.tare_force
        tare_moment = self._sensor.tare_moment
        force_limit = self._supervisor.monitor.force
        try:
            yield
            for _ in self._experiments():
                self._keep_row()
                if pipeline.mode.fault or self._leash.has_strayed():
                    self._diagnose()
                    return
                yield
        except Refused as refusal:
            self._give_up(str(refusal))
            pipeline.requests.stop = True
        finally:
            self._sensor.tare_force = tare_force
            self._sensor.tare_moment = tare_moment
            self._supervisor.monitor.force = force_limit
            if not self._scenario.driver.takes_positions:
                self._friction.rough = False
            gearing.pending = gearing.kind == UNKNOWN and not gearing.tested
            if not (self.finished or self.problem):
                self.problem = "It was stopped before its end."

    def _experiments(self) -> Iterator[None]:
        pipeline = self._pipeline
        while not (pipeline.mode.at_rest and pipeline.mode.phase == HOLD):
            if self.elapsed > PATIENCE:
                raise Refused("The arm does not come to rest. See that nothing else moves it.")
            yield
        home = np.array(pipeline.reference.q)
        lines = yield from self.room.lines(home, self._most_tilt())
        strokes = plan_strokes(self._scenario, self._arm, home, lines)
        most_missed = self._supervisor.monitor.missed_share / 2
        while pipeline.estimate.clock.missed_share > most_missed and self.elapsed < PATIENCE:
            yield  # The search for room may have cost cycles, which a move would fault on.
        self._experiment.q[:] = home
        for signal in (self._experiment.v, self._experiment.a, self._experiment.torque):
            signal.fill(0.0)
        self._experiment.shakes = True
        tare(self._sensor)  # The tool's weight is not known yet, and may be over `max_tare`.
        pipeline.requests.identify = pipeline.requests.start = True
        yield
        pipeline.mode.is_clear = True
        self._first = self._count
        yield from self._check_wiring()
        self._leash.short = False
        yield from self._make_strokes(fit_into(strokes, LONGEST - LEAVING - self.elapsed), home)
        pipeline.requests.stop = True
        yield
        self.finished = True
        log.info("The identification is done.")

    @property
    def _friction(self) -> JointFriction:
        return cast(ArmEstimator, self._pipeline.estimator).disturbance.friction

    def _most_tilt(self) -> float:
        """A weight that is not described, or has the wrong sign, must not pass for a collision."""
        doubt = self._pipeline.estimate.wrench.load + 1e-9
        return float(np.clip(0.6 * self._supervisor.monitor.collision_force / doubt, *TILTS))

    def _check_wiring(self) -> Iterator[None]:
        nudges = self._nudges
        yield from self._wait(RAMP)  # A deflection that is known is taken up as the move begins.
        yield from nudges.run(self._experiment, range(self._arm.size), 0.0)
        if (joints := wiring.pair_answers(nudges.answers)) is not None:
            suspects = [command for command, joint in enumerate(joints) if command != joint]
            yield from nudges.run(self._experiment, suspects, CREEPING)
        if (joints := wiring.pair_answers(nudges.answers)) is not None:
            self._trip(JOINT_ORDER, wiring.describe(joints, self._scenario, self._arm))
        elif nudges.ignored:
            self._trip(
                NOT_FOLLOWING,
                f"{nudges.ignored[0]} does not answer its commands. Check that the driver follows "
                "them, and that the joint's brake is open.",
            )
        while self.problem:
            yield
        if not self._scenario.driver.takes_positions:
            yield from self._allow_for_friction(nudges.friction)

    def _allow_for_friction(self, torques: Array) -> Iterator[None]:
        """Feed it forward. Until it is learnt, it must not pass for a collision either."""
        gearing = self._supervisor.adaptation.gearing
        assume_friction(self._friction, torques)
        to_force = np.linalg.pinv(self._pipeline.estimate.dynamics.jacobian.T, 0.01)[:3]
        self._supervisor.monitor.force += 2 * float(np.linalg.norm(to_force * torques))
        self._friction.rough = True
        self._experiment.shakes = gearing.pending = False
        yield from self._wait(RAMP)
        gearing.pending = gearing.kind == UNKNOWN

    def _wait(self, seconds: float) -> Iterator[None]:
        began = self.elapsed
        while self.elapsed < began + seconds:
            yield

    def _make_strokes(self, strokes: list[Stroke], home: Array) -> Iterator[None]:
        total = left = sum(stroke.duration for stroke in strokes)
        first = next(stroke for stroke in strokes if stroke.shaken)
        for stroke in strokes:
            if stroke is first:
                inverse_inertia = np.diag(self._pipeline.estimate.dynamics.inverse_mass)
                self._shaker.prime(inverse_inertia, first.speed)
            end = home + self._leash.next_share() * (stroke.end - home)
            yield from self._make(replace(stroke, start=self._experiment.q.copy(), end=end))
            left -= stroke.duration
            self.progress = 1 - left / total

    def _make(self, stroke: Stroke) -> Iterator[None]:
        experiment = self._experiment
        estimate = self._pipeline.estimate
        span = stroke.end - stroke.start
        speed = stroke.speed
        shaken = experiment.q if self._scenario.driver.takes_positions else experiment.torque
        began = self.elapsed
        while (time := self.elapsed - began) < stroke.duration:
            s, v, a = stroke.at(time)
            experiment.q[:] = stroke.start + s * span
            experiment.v[:] = v * span
            experiment.a[:] = a * span
            experiment.torque.fill(0.0)
            experiment.shakes = stroke.shaken
            if self._tests and RAMP < time < stroke.crossing - RAMP:
                self._test_again()
            if stroke.shaken and 0 < time - RAMP / 2 < stroke.crossing:
                edge = min(time - RAMP / 2, stroke.crossing + RAMP / 2 - time, RAMP / 2)
                fade = math.sin(math.pi * edge / RAMP) ** 2
                force = estimate.wrench.force if estimate.wrench.present else ZERO
                shaken += fade * self._shaker.shake(estimate.v - experiment.v, force, speed)
            yield

    def _test_again(self) -> None:
        """Until the arm has shown its gearing, its gains are too cautious to follow well."""
        gearing = self._supervisor.adaptation.gearing
        if gearing.kind == UNKNOWN and not gearing.pending:
            gearing.pending = True
            self._tests -= 1

    def _keep_row(self) -> None:
        self.elapsed += self._pipeline.estimate.clock.dt
        if self._count == len(self._rows):
            raise Refused("Joint states come faster than control.rate. Set it to the driver's.")
        self._pipeline.telemetry.row.take(self._columns, out=self._rows[self._count])
        self._count += 1

    def _diagnose(self) -> None:
        """Name the cause of a fault, or of an arm that has strayed, and see that it stops."""
        mode = self._pipeline.mode
        if self.problem:
            return
        self._first = max(self._count - round(self._scenario.control.rate / 2), 0)
        joints = None
        if self._leash.short:
            joints = wiring.pair_answers(self._nudges.answers)
            joints = joints or wiring.pair_fall(self.rows, self._scenario, self._arm)
        if joints is not None:
            self._trip(JOINT_ORDER, wiring.describe(joints, self._scenario, self._arm))
        elif mode.fault:
            problem = explain(str(FAULTS[mode.fault]), mode.fault_value)
            if self.progress == 0 and mode.fault in (PATH_ERROR, NOT_FOLLOWING, SPEED_LIMIT):
                problem += " A wrong joint order does this too: check driver.command_joints."
                self._ending = (mode.fault, mode.fault_value)
            self._give_up(problem)
        else:
            self._trip(
                RUNAWAY if self._leash.short else PATH_ERROR,
                "A joint strayed from where it was told to be. Check the joint order, "
                "driver.adds_gravity and robot.payload_mass.",
            )

    def _trip(self, fault: int, problem: str) -> None:
        mode = self._pipeline.mode
        self._pipeline.requests.trip = fault
        self._ending = (mode.fault, mode.fault_value) if mode.fault else (fault, 0.0)
        self._give_up(problem)

    def _give_up(self, problem: str) -> None:
        self.problem = problem
        log.error("The arm was not identified. %s", problem)
