"""The controller: a call from measurements to a torque, and the requests of its operator."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from compliant_control.control.baselines.cycle import act_as_baseline
from compliant_control.control.baselines.state import make_baseline
from compliant_control.control.cycle import NOTICE, act, sense
from compliant_control.control.faults import FAULTS, OSCILLATION_FIX, explain
from compliant_control.control.gearing import GEARINGS
from compliant_control.control.history import recall
from compliant_control.control.operation import Operation
from compliant_control.control.phases import PHASES
from compliant_control.control.state import make_core
from compliant_control.control.telemetry import row_dtype
from compliant_control.errors import ScenarioError
from compliant_control.kernels import Array, bind
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario
from compliant_control.scenario.baselines import OWN_LAW
from compliant_control.sensing.joints import WITHOUT_VELOCITY

log = logging.getLogger(__name__)

_LABELS = [(phase, fault) for fault in FAULTS for phase in PHASES]


@dataclass(slots=True)
class Command:
    torque: Array
    """N·m (N for a prismatic joint), in the order of `joint_names`. Finite and within limits."""
    phase: str
    """hold, move_to_start, approach, press, slide, retract or fault."""
    fault: str | None
    """The name of the fault that has latched, if one has."""


def copy_inputs(targets: Sequence[Array], values: Sequence[Any]) -> None:
    """Copy them one by one, with NaN for whatever is missing or misshapen."""
    for target, value in zip(targets, values, strict=True):
        try:
            target[:] = math.nan if value is None else np.reshape(value, target.shape)
        except Exception:
            target[:] = math.nan


class Controller(Operation):
    """Presses the scenario's tool on its surface and slides it along its path.

    The constructor loads the arm and compiles all that `step` needs. With `autostart`, the first
    step starts the task from wherever the arm is; without, the arm holds until `start`.
    With `shadow`, the arm is known not to follow the commands, as in a dry run or a replay: faults
    go to `would_be_faults` instead of latching, and the task starts over if time goes back.
    Among obstacles, the step that begins a task plans the way in, and may take seconds.
    Call every method from one thread.
    """

    def __init__(self, scenario: Scenario, autostart: bool = True, shadow: bool = False) -> None:
        if scenario.application is not None:
            raise ScenarioError(
                f"{scenario.source}: describes a {scenario.application.type}, and this takes an "
                "arm on a surface. Run it with sim, or the two nodes."
            )
        arm = Arm(scenario)
        core, self._evaluate = make_core(scenario, arm, shadow)
        super().__init__(scenario, arm, core)
        self.joint_names = list(arm.joint_names)
        self.telemetry = core.row
        """The last step as one row; see `telemetry.row_dtype`. Each step overwrites it."""
        self.estimates_velocities = False
        """Whether velocities have been found missing, and are estimated from the positions."""
        self._oscillations = 0
        self._sense = bind(sense, core)
        if scenario.control.law == OWN_LAW:
            self._act = bind(act, core)
        else:
            baselines = (make_baseline(scenario, geared) for geared in (False, True))
            self._act = bind(act_as_baseline, core, *baselines)
        self._inputs = (core.joints.positions, core.joints.velocities, core.sensor.reading)
        self._torque, self._size = core.torque, arm.size
        self._motion = core.row.view(row_dtype(arm.size))[0]["motion"]
        self._noted = np.full(len(self._motion), np.nan) if scenario.watches else None
        if autostart:
            self.start()

    def step(self, time: float, positions: Any, velocities: Any, wrench: Any) -> Command:
        """Answer one measurement. This reads no clock, and raises nothing.

        time: seconds, on any clock.
        positions, velocities: in the order of `joint_names`. Velocities may be None.
        wrench: force then moment, as the sensor reports it. None if there is no sensor.
        """
        q, v, w = self._inputs
        try:
            if not (len(positions) == len(velocities) == self._size and len(wrench) == 6):
                raise ValueError
            self.telemetry[0], q[...], v[...], w[...] = time, positions, velocities, wrench
        except Exception:
            copy_inputs((self.telemetry[:1], q, v, w), (time, positions, velocities, wrench))
        if self._noted is not None:
            self._motion[:], self._noted[:] = self._noted, math.nan
        try:
            self._sense()
            self._evaluate()
            if (code := self._act()) >= NOTICE:
                self._take_notice()
            phase, fault = _LABELS[code % NOTICE]
            if self._work is not None and next(self._work, True):
                self._work = None
        except Exception:
            return self._survive()
        return Command(self._torque.copy(), phase, fault)

    def note_motion(self, motion: Any) -> None:
        """Give the next step a new measurement of a moving base: see `telemetry.MOTION`."""
        if self._noted is not None:
            copy_inputs((self._noted,), (motion,))

    def note_applied(self, torque: Any) -> None:
        """Say which command the driver really got in answer to the last step, if it was another's.

        The observer takes it to stay on until the next such call, or `take_over`.
        """
        shadow = self._core.shadow
        if len(torque) == self._size and sum(map(abs, torque)) < 1e9:
            shadow.applied[self.arm.order] = torque
            shadow.informed = True

    @property
    def fault_message(self) -> str | None:
        """The cause of the latched fault, and its fix."""
        name = FAULTS[self._progress.fault]
        return name and f"{explain(name, self._progress.fault_value)} {self.cell.detail}".strip()

    @property
    def gearing(self) -> str:
        """What the arm is taken to be: "rigid", "geared", or "unknown" until it has shown which."""
        return GEARINGS[self._core.gearing.kind]

    @property
    def fault_cycles(self) -> Any:
        """Telemetry rows of the second up to the latched fault; none if there is no fault."""
        history = self._core.history
        rows = recall(history) if history.frozen else history.rows[:0]
        return rows.view(row_dtype(self._size))[:, 0]

    @property
    def would_be_faults(self) -> list[tuple[float, str, str]]:
        """What a shadow would have latched: for each fault its first time, name and message."""
        shadow = self._core.shadow
        seen = zip(shadow.fault_times.tolist(), FAULTS, shadow.fault_values.tolist(), strict=True)
        return sorted((t, name, explain(name, x)) for t, name, x in seen if name and t == t)

    def _take_notice(self) -> None:
        core = self._core
        if core.joints.without_velocity == WITHOUT_VELOCITY and not self.estimates_velocities:
            self.estimates_velocities = True
            log.warning("Joint velocities are missing or zero. They are estimated from positions.")
        if core.oscillation.runs != self._oscillations:
            self._oscillations = core.oscillation.runs
            log.warning("The arm oscillates, so its gains are lowered. %s", OSCILLATION_FIX)
        elif core.news:
            log.info("The test of the joints gives robot.gearing: %s.", self.gearing)
        if core.shadow.on and core.clock.jumped and core.clock.interval < 0 and self._started:
            self._set_off()

    def _survive(self) -> Command:
        """After an exception: fault, and move the last command toward gravity compensation."""
        if not self._progress.fault and not self._progress.trip:
            log.exception("The control step failed.")
        self.trip("internal_error")
        out, gravity = self._core.output, np.nan_to_num(self._core.dynamics.gravity)
        goal = np.clip(0 * gravity if out.driver_adds_gravity else gravity, -out.limit, out.limit)
        out.command[:] += np.clip(goal - out.command, -out.most_change, out.most_change)
        self._torque[:] = out.command[self.arm.order]
        return Command(
            self._torque.copy(), "fault", FAULTS[self._progress.fault] or "internal_error"
        )
