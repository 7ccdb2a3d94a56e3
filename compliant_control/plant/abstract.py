"""What every plant has: a clock, the arrays of its readings, and one way in for a command."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from compliant_control.control.signals import MOTION
from compliant_control.errors import CompliantControlError
from compliant_control.kernels import Array, bind
from compliant_control.plant.arm_classes import Hardware
from compliant_control.plant.drive import Drive, period_ns, takes_command
from compliant_control.plant.truth import TRUTH_WIDTH
from compliant_control.scenario import Scenario


class AbstractPlant(ABC):
    """The arrays are in the order of `joint_names`, and each `advance` overwrites them in place."""

    def __init__(self, scenario: Scenario, joint_names: Sequence[str], drive: Drive) -> None:
        self.joint_names = tuple(joint_names)
        self.period_ns = period_ns(scenario)
        self.cycle = 0
        self.period = self.period_ns * 1e-9
        self.positions: Array = np.zeros(len(joint_names))
        self.velocities: Array = np.zeros(len(joint_names))
        self.wrench: Array = np.zeros(6)
        """Force then moment, as the sensor reports them."""
        self.motion = np.full(len(MOTION), np.nan)
        """A moving base or a ball, as it is measured."""
        self.truth: Array = np.zeros(TRUTH_WIDTH)
        """The present instant, as one flat row of `TRUTH_DTYPE`."""
        self.driver_holds = False
        """Whether the driver has the arm, and ignores the commands that it is sent."""
        self._command = drive.command
        self._takes_command = bind(takes_command, drive)
        self._random = np.random.default_rng(scenario.plant.seed)
        self._velocity_noise = Hardware(scenario).value("velocity_noise")

    @property
    def time_ns(self) -> int:
        """Simulated time since the first reading."""
        return self.cycle * self.period_ns

    @property
    def time(self) -> float:
        """The same in seconds."""
        return self.cycle * self.period_ns * 1e-9

    def advance(self, torque: ArrayLike) -> None:
        """Run one period. `torque` answers the present reading, and acts after `plant.delay`.

        With `driver.interface: position` it is the positions, which act after `plant.servo.lag`.
        """
        self._command[:] = torque
        if not self._takes_command():
            raise CompliantControlError(
                f"The plant was sent the command {self._command.tolist()}. Send finite numbers."
            )
        if self.driver_holds:
            self._run_held_period()
        else:
            self._run_period()
        self.cycle += 1
        self._read_out()

    def hold(self) -> None:
        """Have the driver stop the arm and hold it, as when our controller is inactive."""
        self.driver_holds = True

    def obey(self) -> None:
        """Have the driver apply the commands again."""
        self.driver_holds = False

    def jog(self, velocities: ArrayLike) -> None:
        """Have the driver move the joints at these velocities, while it holds the arm."""
        raise CompliantControlError("An application's plant cannot be jogged. Use an arm's.")

    def push(self, force: ArrayLike) -> None:
        """Push on the tool with this force in the root frame, until the next call."""
        raise CompliantControlError("An application's plant cannot be pushed. Use an arm's.")

    def switch_tool(self, on: bool) -> None:  # noqa: B027 (optional)
        """Have a powered tool run up or down. It takes notice only with `plant.tool.switched`."""

    def _run_held_period(self) -> None:  # noqa: B027 (optional)
        """By default all stands still, as on brakes."""

    @abstractmethod
    def _run_period(self) -> None:
        """Pass the drive's command on, and move from `time` to one period later."""

    @abstractmethod
    def _read_out(self) -> None:
        """Bring the readings and the truth up to `time`."""
