"""The simulated platform on its swell, with its drives and sensors."""

import numpy as np
import pinocchio as pin
from numpy.typing import ArrayLike

from compliant_control.applications.stewart_platform.dynamics import BaseMotion
from compliant_control.applications.stewart_platform.mechanism import JOINT_NAMES
from compliant_control.applications.stewart_platform.physics import Physics, in_base_axes
from compliant_control.applications.stewart_platform.poses import write_poses
from compliant_control.control.telemetry import MOTION
from compliant_control.errors import CompliantControlError
from compliant_control.kernels import bind
from compliant_control.plant.drive import Drive, pass_on
from compliant_control.plant.rig import LARGEST_TORQUE
from compliant_control.plant.swell import Swell
from compliant_control.plant.truth import TRUTH_DTYPE, TRUTH_WIDTH
from compliant_control.scenario import Scenario


class Plant:
    """Has the interface of the core's `Plant`. Positions are strokes, and torques axial forces."""

    def __init__(self, scenario: Scenario) -> None:
        self._physics, self._swell = Physics(scenario), Swell(scenario)
        self.joint_names = JOINT_NAMES
        self.period_ns = round(1e9 / scenario.control.rate)
        self.period, self.cycle = self.period_ns * 1e-9, 0
        self.positions, self.velocities, self.wrench, self._forces = np.zeros((4, 6))
        self.motion, self.truth = np.zeros(len(MOTION)), np.zeros(TRUTH_WIDTH)
        self._row = self.truth.view(TRUTH_DTYPE)[0]
        delay = scenario.plant.delay
        cycles = 1 if delay is None else round(delay * scenario.control.rate)
        line = np.tile(self._physics.weight, (cycles + 1, 1))
        self._drive = Drive(command=np.zeros(6), order=np.arange(6), line=line)
        self._pass_on = bind(pass_on, self._drive, self._forces)
        self._random = np.random.default_rng(scenario.plant.seed)
        self._velocity_noise = scenario.plant.velocity_noise
        self._read_out()

    @property
    def time_ns(self) -> int:
        return self.cycle * self.period_ns

    @property
    def time(self) -> float:
        return self.time_ns * 1e-9

    def advance(self, torque: ArrayLike) -> None:
        command = self._drive.command
        command[:] = torque
        if not abs(command).max() <= LARGEST_TORQUE:
            raise CompliantControlError(
                f"The plant was sent the forces {command.tolist()}. Send finite numbers."
            )
        self._pass_on()
        self._physics.advance(self._forces, self._base_at, self.time, self.period)
        self.cycle += 1
        self._read_out()

    def _base_at(self, time: float) -> BaseMotion:
        return in_base_axes(self._swell.at(time))

    def _read_out(self) -> None:
        mechanism, state = self._physics.mechanism, self._swell.at(self.time)
        self._swell.measure(self.cycle, self.motion, state)
        self.positions[:] = mechanism.strokes
        self.velocities[:] = self._random.normal(mechanism.rates, self._velocity_noise)
        self._row["time"] = self.time
        write_poses(self._row, pin.SE3(state.rotation, state.position), mechanism.pose)
