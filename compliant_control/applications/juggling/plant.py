"""The simulated arm, ball and camera, advanced one control period at a time."""

import math
from collections.abc import Sequence

import numpy as np

from compliant_control.applications.juggling import columns
from compliant_control.applications.juggling.pose import ready_pose, settings_of
from compliant_control.applications.juggling.world import World
from compliant_control.errors import ScenarioError
from compliant_control.kernels import norm
from compliant_control.model.arm import Arm
from compliant_control.plant.abstract import AbstractPlant
from compliant_control.plant.drive import adds_gravity, make_drive, pass_on
from compliant_control.plant.truth import NORMAL, POSITION, SPEED, TIME, TRUTH_DTYPE
from compliant_control.scenario import Scenario

LONGEST_STEP = 0.002


def joint_names(scenario: Scenario) -> Sequence[str]:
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
        plant, start = scenario.plant, ready_pose(scenario, arm)
        if plant.start is not None:
            start = arm.per_joint(plant.start, "plant.start")
        self.world = World(scenario, settings, arm, start)
        self._adds_gravity = adds_gravity(scenario)
        holding = (plant.mass_scale - self._adds_gravity) * arm.gravity_torque(start)
        self._drive, self._torque = make_drive(scenario, arm.order, holding), np.zeros(arm.size)
        super().__init__(scenario, arm.joint_names, self._drive)
        self._extra = self.truth.view(TRUTH_DTYPE)["extra"][0]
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
        world, order, truth, extra = self.world, self._arm.order, self.truth, self._extra
        self.positions[:], self.velocities[:] = world.q[order], world.v[order]
        if self._velocity_noise:
            self.velocities += self._random.normal(0.0, self._velocity_noise, len(order))
        self._photograph()
        truth[TIME], truth[SPEED] = self.time, norm(world.paddle.velocity)
        truth[POSITION : POSITION + 3] = world.paddle.position
        truth[NORMAL : NORMAL + 3] = world.paddle.normal
        extra[columns.BALL], extra[columns.BALL_VELOCITY] = world.ball
        plane = self._settings.center[2] + self._settings.ball_radius
        extra[columns.APEX] = world.ball.apex(world.gravity) - plane
        extra[columns.BOUNCES] = world.bounces

    def _photograph(self) -> None:
        camera = self._settings.plant
        frame = math.floor(self.time * camera.rate + 1e-6)
        hidden = camera.hidden_after is not None and self.time >= camera.hidden_after
        if frame == self._frame or hidden:
            self.motion[:3] = np.nan
        else:
            self.motion[:3] = self._random.normal(self.world.ball.position, self._noise)
        self._frame = frame
