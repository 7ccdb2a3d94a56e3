"""The simulated arm, ball and camera, advanced one control period at a time."""

import math

import numpy as np

from compliant_control.applications.juggling import columns
from compliant_control.applications.juggling.pose import ready_pose, settings_of
from compliant_control.applications.juggling.world import World
from compliant_control.errors import ScenarioError
from compliant_control.kernels import norm
from compliant_control.model.arm import Arm
from compliant_control.plant.abstract import AbstractPlant
from compliant_control.plant.drive import adds_gravity, make_drive, pass_on
from compliant_control.plant.truth import TRUTH_DTYPE
from compliant_control.scenario import Scenario

LONGEST_STEP = 0.002
"""Seconds. A longer control period is integrated in several steps."""


def joint_names(scenario: Scenario) -> tuple[str, ...]:
    """Those of the arm."""
    return Arm(scenario).joint_names


class Plant(AbstractPlant):
    """The ball is let go at the first `advance`."""

    def __init__(self, scenario: Scenario) -> None:
        if scenario.plant.engine != "pinocchio" or scenario.plant.joint_offsets:
            raise ScenarioError(
                f"{scenario.source}: juggling takes neither another plant.engine nor "
                "plant.joint_offsets. Remove the key."
            )
        arm = self._arm = Arm(scenario)
        settings = self._settings = settings_of(scenario)
        start = ready_pose(scenario, arm)
        if scenario.plant.start is not None:
            start = arm.per_joint(scenario.plant.start, "plant.start")
        self.world = World(scenario, settings, arm, start)
        self._adds_gravity = adds_gravity(scenario)
        holding = (scenario.plant.mass_scale - self._adds_gravity) * arm.gravity_torque(start)
        self._drive = make_drive(scenario, arm.order, holding)
        self._torque = np.zeros(arm.size)
        super().__init__(scenario, arm.joint_names, self._drive)
        self._row = self.truth.view(TRUTH_DTYPE)[0]
        self._noise = settings.ball_noise if settings.plant.noise is None else settings.plant.noise
        self._frame = -1
        self._read_out()

    def _run_period(self) -> None:
        pass_on(self._drive, self._torque)
        if self._adds_gravity:
            self._torque += self._arm.gravity_torque(self.world.q)
        steps = math.ceil(self.period / LONGEST_STEP - 1e-9)
        for _ in range(steps):
            self.world.step(self._torque, self.period / steps)

    def _read_out(self) -> None:
        world = self.world
        row = self._row
        self.positions[:] = world.q[self._arm.order]
        self.velocities[:] = world.v[self._arm.order]
        if self._velocity_noise:
            self.velocities += self._random.normal(0.0, self._velocity_noise, self._arm.size)
        self._photograph()
        row["time"] = self.time
        row["speed"] = norm(world.paddle.velocity)
        row["position"] = world.paddle.position
        row["normal"] = world.paddle.normal
        row["extra"][columns.BALL], row["extra"][columns.BALL_VELOCITY] = world.ball
        plane = self._settings.center[2] + self._settings.ball_radius
        row["extra"][columns.APEX] = world.ball.apex(world.gravity) - plane
        row["extra"][columns.BOUNCES] = world.bounces

    def _photograph(self) -> None:
        camera = self._settings.plant
        frame = math.floor(self.time * camera.rate + 1e-6)
        hidden = camera.hidden_after is not None and self.time >= camera.hidden_after
        if frame == self._frame or hidden:
            self.motion[:3] = np.nan
        else:
            self.motion[:3] = self._random.normal(self.world.ball.position, self._noise)
        self._frame = frame
