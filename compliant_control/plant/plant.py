"""A simulated arm, surface and force sensor, advanced one control period at a time."""

from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

import numpy as np
from numpy.typing import ArrayLike

from compliant_control.errors import CompliantControlError, ScenarioError
from compliant_control.kernels import Array, as_vec, bind
from compliant_control.model.arm import Arm
from compliant_control.plant.abstract import AbstractPlant
from compliant_control.plant.holding import Holding
from compliant_control.plant.powered_tool import switch
from compliant_control.plant.rig import NOISE_ROWS, Rig, make_rig, read_out
from compliant_control.plant.start import start_positions
from compliant_control.plant.swell import Swell
from compliant_control.scenario import Scenario

ENCODER_STREAM = 7
"""Sets the positions' noise apart from all else that `plant.seed` decides."""
REPEAT_STREAM = 8
"""Likewise, for the states that are repeated."""
FASTEST_JOG = 3.0
"""rad/s or m/s"""
HARDEST_PUSH = 1000.0
"""Newtons"""


class Plant(AbstractPlant):
    """The arm stands still, as on its brakes, until the first `advance`."""

    def __init__(self, scenario: Scenario) -> None:
        engine, arm, rig = assemble(scenario)
        self._scenario = scenario
        self._arm = arm
        self._rig = rig
        super().__init__(scenario, arm.joint_names, rig.drive)
        # The kernels write the rig's arrays, so those are the readings.
        self.positions = rig.encoders.positions
        self.velocities = rig.encoders.velocities
        self.wrench = rig.force_sensor.wrench
        self.truth = rig.truth
        self._run_cycle = engine.make_engine(scenario, arm, rig)
        self._encoder_random = np.random.default_rng([scenario.plant.seed, ENCODER_STREAM])
        self._draw_noise()
        self._repeats = scenario.plant.servo.repeats * scenario.driver.takes_positions
        self._repeat_random = np.random.default_rng([scenario.plant.seed, REPEAT_STREAM])
        self._blind_below = scenario.plant.sensor_blind_below
        self._swell = Swell(scenario) if scenario.robot.base_moves else None
        bind(read_out, rig)()
        self._read_out()

    def hold(self) -> None:
        if not self.driver_holds:
            self._holding = Holding(self._scenario, self._arm, self._rig)
        super().hold()

    def jog(self, velocities: ArrayLike) -> None:
        if not self.driver_holds:
            raise CompliantControlError(
                "The arm obeys our commands, and cannot be jogged. Have the driver hold it first."
            )
        speeds = _numbers("A jog", velocities, self._arm.size, FASTEST_JOG)
        self._holding.jog[self._arm.order] = speeds

    def push(self, force: ArrayLike) -> None:
        tool = self._rig.world.tool
        tool.push = as_vec(_numbers("A push", force, 3, HARDEST_PUSH))
        tool.present = True

    def switch_tool(self, on: bool) -> None:
        tool = self._rig.world.tool
        if self._scenario.plant.tool.switched and on != bool(tool.goal):
            switch(tool, self.time, on)

    def _run_held_period(self) -> None:
        self._holding.command()
        self._run_period()

    def _run_period(self) -> None:
        if (self.cycle + 1) % NOISE_ROWS == 0:
            self._draw_noise()
        if self._repeats and self._repeat_random.random() < self._repeats:
            last = (self.positions.copy(), self.velocities.copy())
            self._run_cycle()
            self.positions[:], self.velocities[:] = last
        else:
            self._run_cycle()

    def _draw_noise(self) -> None:
        self._random.standard_normal(out=self._rig.noise)
        self._encoder_random.standard_normal(out=self._rig.position_noise)

    def _read_out(self) -> None:
        """The engine has written the rest."""
        if self._swell:
            self._swell.measure(self.cycle, self.motion)
        if self._blind_below:
            self._blank_near_singularity()

    def _blank_near_singularity(self) -> None:
        """As an arm does that estimates the wrench from its joint torques."""
        jacobian = self._arm.tool_pose_and_jacobian(self._rig.world.q)[1]
        if np.linalg.svd(jacobian, compute_uv=False)[-1] < self._blind_below:
            self.wrench[:] = 0.0


def assemble(scenario: Scenario) -> tuple[ModuleType, Arm, Rig]:
    """The engine's module, the true arm and its rig, uncompiled. Raises ScenarioError."""
    engine = _engine(scenario)
    arm = _true_arm(scenario)
    return engine, arm, make_rig(scenario, arm, start_positions(scenario, arm))


def _numbers(what: str, values: ArrayLike, count: int, most: float) -> Array:
    numbers = np.asarray(values, float)
    if numbers.shape != (count,) or not np.all(np.abs(numbers) <= most):
        raise CompliantControlError(
            f"{what} of {numbers.tolist()} was asked for. Give {count} numbers within ±{most:g}."
        )
    return numbers


def _true_arm(scenario: Scenario) -> Arm:
    arm = Arm(scenario)
    offsets = scenario.plant.joint_offsets
    if offsets is None:
        return arm
    arm.per_joint(offsets, "plant.joint_offsets")  # So that a wrong count names this key.
    return Arm(replace(scenario, robot=replace(scenario.robot, joint_offsets=offsets)))


def _engine(scenario: Scenario) -> ModuleType:
    engine = scenario.plant.engine
    if engine == "mujoco" and find_spec("mujoco") is None:
        raise ScenarioError(
            f"{scenario.source}: plant.engine is mujoco, which is not installed. Install the "
            "extra with pip install 'compliant-control[mujoco]', or choose pinocchio."
        )
    return import_module(f"compliant_control.plant.{engine}_engine")
