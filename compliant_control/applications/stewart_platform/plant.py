"""The simulated platform on its swell, with its drives and sensors."""

import numpy as np
import pinocchio as pin

from compliant_control.applications.stewart_platform.closure import LEGS
from compliant_control.applications.stewart_platform.dynamics import BaseMotion
from compliant_control.applications.stewart_platform.mechanism import JOINT_NAMES
from compliant_control.applications.stewart_platform.physics import Physics, in_base_axes
from compliant_control.applications.stewart_platform.poses import write_poses
from compliant_control.kernels import bind
from compliant_control.plant.abstract import AbstractPlant
from compliant_control.plant.drive import make_drive, pass_on
from compliant_control.plant.swell import Swell
from compliant_control.plant.truth import TRUTH_DTYPE
from compliant_control.scenario import Scenario


def joint_names(scenario: Scenario) -> tuple[str, ...]:
    """The six strokes."""
    return JOINT_NAMES


class Plant(AbstractPlant):
    """Positions are strokes, and torques axial forces."""

    def __init__(self, scenario: Scenario) -> None:
        self._physics = Physics(scenario)
        self._swell = Swell(scenario)
        drive = make_drive(scenario, np.arange(LEGS), self._physics.weight)
        super().__init__(scenario, JOINT_NAMES, drive)
        self._row = self.truth.view(TRUTH_DTYPE)[0]
        self._forces = np.zeros(LEGS)
        self._pass_on = bind(pass_on, drive, self._forces)
        self._read_out()

    def _run_period(self) -> None:
        self._pass_on()
        self._physics.advance(self._forces, self._base_at, self.time, self.period)

    def _base_at(self, time: float) -> BaseMotion:
        return in_base_axes(self._swell.at(time))

    def _read_out(self) -> None:
        mechanism = self._physics.mechanism
        state = self._swell.at(self.time)
        self._swell.measure(self.cycle, self.motion, state)
        self.positions[:] = mechanism.strokes
        self.velocities[:] = self._random.normal(mechanism.rates, self._velocity_noise)
        self._row["time"] = self.time
        write_poses(self._row, pin.SE3(state.rotation, state.position), mechanism.pose)
