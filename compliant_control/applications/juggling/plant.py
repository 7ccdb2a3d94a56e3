"""The simulated arm, ball and camera, advanced one control period at a time."""

import math

import numpy as np
from numpy.typing import ArrayLike

from compliant_control.applications.juggling import columns
from compliant_control.applications.juggling.pose import ready_pose, settings_of
from compliant_control.applications.juggling.world import World
from compliant_control.errors import CompliantControlError, ScenarioError
from compliant_control.kernels.vec import norm
from compliant_control.model.arm import Arm
from compliant_control.plant.drive import make_drive, pass_on
from compliant_control.plant.truth import NORMAL, POSITION, SPEED, TIME, TRUTH_DTYPE, TRUTH_WIDTH
from compliant_control.scenario import Scenario

LONGEST_STEP = 0.002


class Plant:
    """The ball is let go at the first `advance`, which overwrites the arrays in place."""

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
        self.joint_names = arm.joint_names
        self.period_ns = round(1e9 / scenario.control.rate)
        self.period, self.cycle = self.period_ns * 1e-9, 0
        self.positions, self.velocities = np.zeros(arm.size), np.zeros(arm.size)
        self.wrench, self.motion = np.zeros(6), np.full(16, np.nan)
        self.truth = np.zeros(TRUTH_WIDTH)
        self._extra = self.truth.view(TRUTH_DTYPE)["extra"][0]

        told = scenario.driver.adds_gravity
        self._adds_gravity = told if plant.adds_gravity is None else plant.adds_gravity
        holding = (plant.mass_scale - self._adds_gravity) * arm.gravity_torque(start)
        self._drive, self._torque = make_drive(scenario, arm, holding), np.zeros(arm.size)
        self._random, self._velocity_noise = np.random.default_rng(plant.seed), plant.velocity_noise
        self._noise = settings.ball_noise if settings.plant.noise is None else settings.plant.noise
        self._frame = -1
        self._read_out()

    @property
    def time_ns(self) -> int:
        return self.cycle * self.period_ns

    @property
    def time(self) -> float:
        return self.cycle * self.period_ns * 1e-9

    def advance(self, torque: ArrayLike) -> None:
        """Run one period. `torque` answers the present reading, and acts after `plant.delay`."""
        if not np.isfinite(torque).all():
            raise CompliantControlError(
                f"The plant was sent the torque {torque!r}. Send finite numbers."
            )
        self._drive.command[:] = torque
        pass_on(self._drive, self._torque)
        if self._adds_gravity:
            self._torque += self._arm.gravity_torque(self.world.q)
        steps = math.ceil(self.period / LONGEST_STEP - 1e-9)
        for _ in range(steps):
            self.world.step(self._torque, self.period / steps)
        self.cycle += 1
        self._read_out()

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
