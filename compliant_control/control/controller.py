"""The one step, from a measurement to a command, and the requests that every system takes."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import ndarray

from compliant_control.control.faults import (
    FAULTS,
    JOINT_MISMATCH,
    JOINT_ORDER,
    NONE,
    NOT_FOLLOWING,
    RUNAWAY,
    explain,
)
from compliant_control.control.history import fault_cycles
from compliant_control.control.phases import PHASES
from compliant_control.control.system import System
from compliant_control.errors import Refused, suggest
from compliant_control.kernels import Array
from compliant_control.scenario import Scenario

RECKONING = 0.3
"""Seconds for which the model alone can stand in for the joint states. Half of that if they were
false, as it then sets out from a state that is wrong."""

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Command:
    """The answer to a measurement."""

    torque: Array
    """N·m (N for a prismatic joint), in the order of `joint_names`. Finite and within limits."""
    phase: str
    """hold, move_to_start, approach, press, slide, retract, identify or fault; or work."""
    fault: str | None
    """The name of the fault that has latched, if one has."""
    positions: Array | None = None
    """With `driver.interface: position`, the rad or m to send, in the same order; the torque is
    then zero. None otherwise, and until a first good joint state has shown where the arm is."""

    @property
    def sent(self) -> Array:
        """For a simulated plant: the positions if there are any, and else the torque."""
        return self.torque if self.positions is None else self.positions


class SystemController:
    """Runs a system's pipeline. A request takes effect in the next step, or raises Refused."""

    def __init__(self, system: System, autostart: bool) -> None:
        self.system = system
        self.arm = system.arm
        self.joint_names = system.joint_names
        self.telemetry = system.pipeline.telemetry.row
        """The last step as one row; see `telemetry.row_dtype`. Each step overwrites it."""
        self._mode = system.pipeline.mode
        self._estimate = system.pipeline.estimate
        self._requests = system.pipeline.requests
        self._measurement = measured = system.pipeline.measurement
        self._inputs = (measured.time, measured.positions, measured.velocities, measured.wrench)
        self._buffers: Any = (*(array.data for array in self._inputs), slice(None))
        self._arrays: Any = (*self._inputs, Ellipsis)
        self._no_velocities = np.full(len(measured.velocities), math.nan)
        self._command = system.pipeline.command
        self._sent = self._command.sent
        self._positional = system.scenario.driver.takes_positions
        self._watches = system.scenario.watches
        if autostart:
            self.start()

    def step(self, time: float, positions: Any, velocities: Any, wrench: Any) -> Command:
        """Answer one measurement. This reads no clock, and raises nothing.

        time: seconds, on any clock.
        positions, velocities: in the order of `joint_names`. Velocities may be None.
        wrench: force then moment, as the sensor reports it. None if there is no sensor.
        """
        if velocities is None:
            velocities = self._no_velocities
        try:
            if type(positions) is type(velocities) is type(wrench) is ndarray:
                t, q, v, w, whole = self._buffers  # Quicker, and they check the sizes themselves.
            elif len(positions) == len(velocities) == len(self._sent) and len(wrench) == 6:
                t, q, v, w, whole = self._arrays
            else:
                raise ValueError
            t[0] = time
            q[whole] = positions
            v[whole] = velocities
            w[whole] = wrench
        except Exception:
            _copy_inputs(self._inputs, (time, positions, velocities, wrench))
        system = self.system
        try:
            system.sense()
            system.evaluate()
            phase, fault, news = system.act()
            if news:
                system.take_notice()
            if system.work is not None and next(system.work, True):
                system.work = None
            if system.chore is not None:
                next(system.chore, None)
        except Exception:
            return self._survive()
        finally:
            if self._watches:
                self._measurement.motion.fill(math.nan)
        if self._positional:
            return self._position_command(PHASES[phase], FAULTS[fault])
        return Command(self._sent.copy(), PHASES[phase], FAULTS[fault])

    def note_motion(self, motion: Any) -> None:
        """Give the next step a new measurement of a base or a ball: see `signals.MOTION`."""
        if self._watches:
            _copy_inputs((self._measurement.motion,), (motion,))

    def note_applied(self, torque: Any) -> None:
        """Say which command the driver really got in answer to the last step, if it was another's.

        That is positions, with `driver.interface: position`.
        The observer takes it to stay on until the next such call, or `take_over`.
        """
        if len(torque) == len(self._sent) and sum(map(abs, torque)) < 1e9:
            self._measurement.applied[:] = torque
            self._measurement.informed = True

    @property
    def scenario(self) -> Scenario:
        """As it is after all changes of live settings."""
        return self.system.scenario

    @property
    def longest_run(self) -> float:
        """A generous bound on the seconds that the task takes."""
        return self.system.longest_run

    @property
    def at_rest(self) -> bool:
        """Whether the arm holds still, with the tool unloaded and no request under way."""
        waiting = self._requests.trip or self._requests.start or self.system.work is not None
        return self._mode.at_rest and not waiting

    @property
    def completed(self) -> bool:
        """Whether the whole task is done, and the arm holds again."""
        return self._mode.completed and self.at_rest

    @property
    def needs_driver(self) -> bool:
        """Whether only the driver can hold the arm. Have it take the arm, and `stand_by`.

        The joint states have been of no use for too long, or the arm does not answer as it should.
        """
        mode = self._mode
        unruly = mode.fault in (NOT_FOLLOWING, RUNAWAY, JOINT_ORDER)
        unruly = unruly or mode.later_fault in (RUNAWAY, JOINT_ORDER)
        estimate = self._estimate
        misled = estimate.flaw == JOINT_MISMATCH and not estimate.fresh
        lost = estimate.lost > (RECKONING / 2 if misled else RECKONING)
        return lost or (unruly and not mode.standing_by)

    @property
    def warning(self) -> str | None:
        """What seems wrong with the force sensor or the driver, short of a fault."""
        return self.system.warning

    @property
    def fault_message(self) -> str | None:
        """The cause of the latched fault, and its fix."""
        return self.system.explain_fault() if self._mode.fault else None

    @property
    def fault_cycles(self) -> Any:
        """Telemetry rows of the second up to the latched fault; none if there is no fault."""
        return fault_cycles(self.system.pipeline.telemetry)

    @property
    def would_be_faults(self) -> list[tuple[float, str, str]]:
        """What a shadow would have latched: for each fault its first time, name and message."""
        latch = self.system.latch
        seen = zip(latch.times.tolist(), FAULTS, latch.values.tolist(), strict=True)
        return sorted((t, name, explain(name, x)) for t, name, x in seen if name and t == t)

    def start(self) -> None:
        """Run the task from the beginning, from wherever the arm is."""
        self._refuse_unless_idle()
        self._mode.completed = False
        self.system.start()

    def _refuse_unless_idle(self) -> None:
        self._refuse_unless_able()
        if self.system.is_running:
            raise Refused("The task is already running. Stop it first.")

    def _refuse_unless_able(self) -> None:
        if self._requests.trip or (self._mode.fault and not self._requests.resume):
            fault = FAULTS[self._mode.fault or self._requests.trip]
            raise Refused(f"The fault {fault} is latched. Clear it first.")
        if self._mode.standing_by:
            raise Refused("Another controller has the arm. Take it over first.")

    def stop(self) -> None:
        """Slow down, retract and hold."""
        self.system.work = None
        self.system.stop()

    def trip(self, fault: str) -> None:
        """Latch a fault that was seen from outside. The next steps bring the arm to rest."""
        if fault is None or fault not in FAULTS:
            raise Refused(f"There is no fault {fault}. {suggest(str(fault), filter(None, FAULTS))}")
        if fault == "shutdown" or not self._mode.shadow:
            self.system.work = None
        self._requests.trip = self._requests.trip or FAULTS.index(fault)
        self._requests.resume = False

    def clear_fault(self) -> None:
        """Go back to `hold`. If the cause is still there, the fault latches again."""
        if (self._mode.fault or self._requests.trip) and not self.at_rest:
            raise Refused("The arm is not at rest yet. Wait until it is, and try again.")
        self._requests.resume = bool(self._mode.fault)

    def check_change(self, settings: Mapping[str, Any]) -> Scenario:
        """The scenario that `change` would lead to. This changes nothing; any thread may ask."""
        return self.system.check_change(settings)

    def change(self, settings: Mapping[str, Any]) -> None:
        """Set live settings by their dotted keys: all of them or none. Each blends in."""
        self.system.change(settings)

    def stand_by(self) -> None:
        """Give up the task, and be ready to take the arm from whoever commands it now.

        Until `take_over`, nothing is monitored and the commands are not for use. Given the other's
        commands through `note_applied`, the observer learns the model's error meanwhile.
        """
        self.system.work = None
        self._mode.standing_by = True

    def take_over(self, fault: str | None = "guard_takeover") -> None:
        """Command the arm from here on, starting from the last torque of `note_applied`.

        With a fault, latch it afresh, which unloads the tool. With None, hold where the arm is.
        """
        self._mode.shadow = self._mode.standing_by = self._measurement.informed = False
        if fault is not None:
            self._mode.fault = self._requests.trip = NONE
            self.trip(fault)

    def _survive(self) -> Command:
        """After an exception: fault, and leave the command to the output alone."""
        if not self._mode.fault and not self._requests.trip:
            log.exception("The control step failed.")
        self.trip("internal_error")
        pipeline = self.system.pipeline
        pipeline.output.fall_back(pipeline.estimate, pipeline.command)
        pipeline.telemetry.torque[:] = self._sent
        fault = FAULTS[self._mode.fault] or "internal_error"
        if self._positional:
            return self._position_command("fault", fault)
        return Command(self._sent.copy(), "fault", fault)

    def _position_command(self, phase: str, fault: str | None) -> Command:
        positions = self._sent.copy() if self._command.started else None
        return Command(np.zeros(len(self._sent)), phase, fault, positions)


def _copy_inputs(targets: Sequence[Array], values: Sequence[Any]) -> None:
    """Copy them one by one, with NaN for whatever is missing or misshapen."""
    for target, value in zip(targets, values, strict=True):
        try:
            target[:] = math.nan if value is None else np.reshape(value, target.shape)
        except Exception:
            target[:] = math.nan
