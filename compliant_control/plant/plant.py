"""A simulated arm, surface and force sensor, advanced one control period at a time."""

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec

import numpy as np
from numpy.typing import ArrayLike

from compliant_control.control.telemetry import MOTION
from compliant_control.errors import CompliantControlError, ScenarioError
from compliant_control.kernels import bind
from compliant_control.model.arm import Arm
from compliant_control.plant.rig import NOISE_ROWS, Rig, make_rig, read_out
from compliant_control.plant.start import start_positions
from compliant_control.plant.swell import Swell
from compliant_control.scenario import Scenario


class Plant:
    """The arm stands still, as on its brakes, until the first `advance`.

    The arrays are in the order of `joint_names`, and each `advance` overwrites them in place.
    """

    def __init__(self, scenario: Scenario) -> None:
        make_engine = _engine_maker(scenario)
        arm = self._arm = _true_arm(scenario)
        rig = self._rig = make_rig(scenario, arm, start_positions(scenario, arm))
        self.joint_names = arm.joint_names
        self.period_ns = rig.period_ns
        self.period = rig.period_ns * 1e-9
        self.cycle = 0
        self.positions = rig.positions
        self.velocities = rig.velocities
        self.wrench = rig.force_sensor.wrench
        """Force then moment, as the sensor reports them."""
        self.motion = np.full(len(MOTION), np.nan)
        """A moving base, as it is measured."""
        self.truth = rig.truth
        """The present instant, as one flat row of `TRUTH_DTYPE`."""

        self._command = rig.drive.command
        self._run_cycle = make_engine(scenario, arm, rig)
        self._random = np.random.default_rng(scenario.plant.seed)
        self._random.standard_normal(out=rig.noise)
        self._blind_below = scenario.plant.sensor_blind_below
        bind(read_out, rig)()
        self._blank_near_singularity()
        self._swell = Swell(scenario) if scenario.robot.base_moves else None
        if self._swell:
            self._swell.measure(0, self.motion)

    @property
    def time_ns(self) -> int:
        return self.cycle * self.period_ns

    @property
    def time(self) -> float:
        return self.cycle * self.period_ns * 1e-9

    def advance(self, torque: ArrayLike) -> None:
        """Run one period. `torque` answers the present reading, and acts after `plant.delay`."""
        self._command[:] = torque
        cycle = self.cycle + 1
        if cycle % NOISE_ROWS == 0:
            self._random.standard_normal(out=self._rig.noise)
        if not self._run_cycle():
            raise CompliantControlError(
                f"The plant was sent the torque {self._command.tolist()}. Send finite numbers."
            )
        self.cycle = cycle
        if self._swell:
            self._swell.measure(cycle, self.motion)
        if self._blind_below:
            self._blank_near_singularity()

    def _blank_near_singularity(self) -> None:
        """As an arm does that estimates the wrench from its joint torques."""
        jacobian = self._arm.tool_pose_and_jacobian(self._rig.world.q)[1]
        if np.linalg.svd(jacobian, compute_uv=False)[-1] < self._blind_below:
            self.wrench[:] = 0.0


def _true_arm(scenario: Scenario) -> Arm:
    arm, offsets = Arm(scenario), scenario.plant.joint_offsets
    if offsets is None:
        return arm
    arm.per_joint(offsets, "plant.joint_offsets")  # So that a wrong count names this key.
    return Arm(replace(scenario, robot=replace(scenario.robot, joint_offsets=offsets)))


def _engine_maker(scenario: Scenario) -> Callable[[Scenario, Arm, Rig], Callable[[], bool]]:
    engine = scenario.plant.engine
    if engine == "mujoco" and find_spec("mujoco") is None:
        raise ScenarioError(
            f"{scenario.source}: plant.engine is mujoco, which is not installed. Install the "
            "extra with pip install 'compliant-control[mujoco]', or choose pinocchio."
        )
    return import_module(f"compliant_control.plant.{engine}_engine").make_engine
