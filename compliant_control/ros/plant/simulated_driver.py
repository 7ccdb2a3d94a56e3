"""What a driver does with commands: pass them on, or drop them and hold the arm itself."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from threading import Lock

import numpy as np

from compliant_control.errors import CompliantControlError, Refused
from compliant_control.kernels import Array, Matrix
from compliant_control.plant.abstract import AbstractPlant

COMMANDED = "commanded"
HOLDING = "holding"
"""Its two controllers: the one that takes commands, and the one that holds the arm."""

log = logging.getLogger(__name__)


class SimulatedDriver:
    """The loop calls `command`, `follow` and `advance`. Any thread may call the rest.

    The arm is held until the commanded controller is active and has had a command. A call that is
    refused raises.
    """

    def __init__(self, plant: AbstractPlant, *, active: bool, interface: str = "effort") -> None:
        self.plant = plant
        self._interface = interface
        self.active: str | None = COMMANDED if active else HOLDING
        """The controller that has the arm."""
        self.obeys = False
        self.withholds_states = False
        self._frozen: tuple[Array, Array] | None = None
        self._unknown = np.full(len(plant.joint_names), np.nan)
        self._command = np.zeros(len(plant.joint_names))
        self._trajectory: tuple[Array, Matrix] | None = None
        self._program_runs = True
        self._resumes: str | None = None
        self._braked = True
        self._lock = Lock()
        if not active:
            self._hold()
        self._announce()

    @property
    def joint_state(self) -> tuple[Array, Array]:
        """The positions and the velocities to report. NaN while they are withheld."""
        if self.withholds_states:
            return self._unknown, self._unknown
        return self._frozen or (self.plant.positions, self.plant.velocities)

    def command(self, command: Sequence[float]) -> None:
        """It stays on until the next, unless the commanded controller is inactive."""
        with self._lock:
            if self.active == COMMANDED:
                self._command[:] = command
                self._obey()

    def follow(self, times: Array, positions: Matrix) -> None:
        """Move in straight lines through a row of positions at each of the seconds from now.

        As joint_trajectory_controller does by default, it sets out from the measured positions.
        """
        with self._lock:
            if self.active != COMMANDED:
                return
            if times[0] > 0:
                times = np.r_[0.0, times]
                positions = np.vstack([self.plant.positions, positions])
            self._trajectory = self.plant.time + times, positions
            self._obey()

    def advance(self) -> None:
        """Run one period. On its brakes the plant stands still, and so does its time."""
        with self._lock:
            if self._trajectory:
                times, positions = self._trajectory
                self._command[:] = [np.interp(self.plant.time, times, q) for q in positions.T]
            elif self._interface == "position" and not self.obeys:
                # So that no old command waits in the servo's delay.
                self._command[:] = self.plant.positions
            if not self._braked:
                self.plant.advance(self._command)

    def switch(self, controller: str | None) -> None:
        """Make this one the active controller."""
        with self._lock:
            if not self._program_runs:
                raise Refused("The robot's program is stopped. Run it first.")
            self._activate(controller)

    def run_program(self, runs: bool) -> None:
        """As on a UR: a stop deactivates the active controller, and a start reactivates it."""
        with self._lock:
            if runs and not self._program_runs:
                self._activate(self._resumes)
            elif self._program_runs and not runs:
                self._resumes = self.active
                self._activate(None)
            self._program_runs = runs

    def jog(self, velocities: Sequence[float]) -> None:
        """Move the joints at these velocities, until the next call or a switch."""
        with self._lock:
            if self.active != HOLDING:
                raise Refused("Only the holding controller can jog the arm. Switch to it first.")
            self._hold()
            self.plant.jog(velocities)

    def push(self, force: Sequence[float]) -> None:
        """Push on the tool, until the next call."""
        with self._lock:
            if self._braked:
                self._hold()
            self.plant.push(force)

    def switch_tool(self, on: bool) -> None:
        """Have the powered tool run up or down."""
        with self._lock:
            self.plant.switch_tool(on)

    def freeze_states(self, frozen: bool) -> None:
        """Report the present values again and again, under fresh stamps."""
        with self._lock:
            plant = self.plant
            self._frozen = (plant.positions.copy(), plant.velocities.copy()) if frozen else None

    def withhold_states(self, withheld: bool) -> None:
        """Report no joint states. In lockstep, where time would then stand still, report NaN."""
        self.withholds_states = withheld

    def _obey(self) -> None:
        if self.plant.driver_holds:
            self.plant.obey()
        self.obeys = True
        self._braked = False

    def _activate(self, controller: str | None) -> None:
        if controller == self.active:
            return
        self.active = controller
        self.obeys = False
        self._trajectory = None
        if self.plant.driver_holds:
            with suppress(CompliantControlError):  # It cannot have been jogged either.
                self.plant.jog(np.zeros_like(self._command))
        self._hold()
        self._announce()

    def _announce(self) -> None:
        name = self._interface if self.active == COMMANDED else self.active
        log.info("The active controller is %s.", name or "none")

    def _hold(self) -> None:
        if not self.plant.driver_holds:
            self.plant.hold()
        self._braked = False
