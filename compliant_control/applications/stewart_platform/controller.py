"""Keeps the top level, at its home height over where the base was at the start."""

from typing import Any

import numpy as np
import pinocchio as pin

from compliant_control.applications.controller import ApplicationController
from compliant_control.applications.stewart_platform.base_filter import BaseFilter
from compliant_control.applications.stewart_platform.dynamics import PlatformDynamics
from compliant_control.applications.stewart_platform.laws import Law, Reference, still_top
from compliant_control.applications.stewart_platform.mechanism import (
    JOINT_NAMES,
    STROKE,
    Mechanism,
    Unreachable,
    settings_of,
)
from compliant_control.applications.stewart_platform.poses import write_poses
from compliant_control.applications.stewart_platform.stopping import StrokeGuard, stopping
from compliant_control.control.controller import Command
from compliant_control.control.gains import latency
from compliant_control.control.output import make_output
from compliant_control.kernels import Array, minimum_jerk
from compliant_control.scenario import Scenario

ENGAGE = 1.0
"""Seconds in which the top goes from riding the base to standing still."""
FIRST_WAIT = 0.5
"""Seconds for which a task waits for the base's measurements."""
BLIND_DAMPING = 10.0
"""1/s: a leg's force per speed, over the mass whose weight it bears, while the pose is unknown."""


class Controller(ApplicationController):
    def __init__(self, scenario: Scenario, autostart: bool = True, shadow: bool = False) -> None:
        dynamics, self._aim = PlatformDynamics(scenario), Mechanism(scenario)
        self.mechanism = dynamics.mechanism
        # The baseline would overshoot into the end stops, so inverse dynamics does all stopping.
        self.law = self._stopper = Law(scenario, dynamics, uses_dynamics=True)
        if settings_of(scenario).law == "inverse_kinematics":
            self.law = Law(scenario, dynamics, uses_dynamics=False)
        one_leg = make_output(scenario, self.mechanism.leg)
        super().__init__(
            scenario,
            autostart,
            shadow,
            arm=self.mechanism.leg,
            joint_names=JOINT_NAMES,
            torque_limit=np.full(6, one_leg.limit[STROKE]),
            torque_rate=np.full(6, one_leg.most_change[STROKE] * scenario.control.rate),
        )
        self._duration = settings_of(scenario).duration
        self.longest_run = self._duration + 10.0
        self.gravity[:] = self.law.weight
        self._guard = StrokeGuard(self.law, latency(scenario))
        self._base = BaseFilter(np.array(scenario.robot.gravity))
        self._top: Any = None
        self._from, self._engaged = np.zeros((2, 6)), 0.0
        self._observed = self._located = False

    def step(self, time: float, positions: Any, velocities: Any, wrench: Any) -> Command:
        self._observed = False
        return super().step(time, positions, velocities, wrench)

    def begin(self) -> None:
        self._top, self._engaged = None, 0.0
        self._from[:] = self.q, np.zeros(6)

    def work(self) -> Array:
        self._observe()
        self.row["progress"] = min(self.elapsed / self._duration, 1.0)
        if self.elapsed >= self._duration:
            self.finish()
        if leg := self._guard.running_out(self.q, self.v):
            self.trip("stroke_limit", leg)
        if not self._located:
            self.trip("stroke_limit", int(abs(self.q - self._from[0]).argmax()) + 1)
        if (speed := abs(self.v).max() / self.arm.speed_limit[STROKE]) > 1:
            self.trip("speed_limit", speed)
        if self._base.silence > self.scenario.limits.timeout:
            if self._top is not None or self.elapsed > FIRST_WAIT:
                self.trip("stale_input", min(self._base.silence, self.elapsed))
            return self._stop()
        return self._follow(self.law, self._reference())

    def rest(self) -> Array:
        self._observe()
        if self.elapsed == 0:
            self._from[:] = self.q, self.v
        return self._stop()

    def is_still(self) -> bool:
        return bool(abs(self.v).max() < 0.02)

    def _observe(self) -> None:
        if self._observed:
            return
        self._observed, mechanism = True, self.mechanism
        self._base.advance(self.dt)
        self._base.correct(self.motion)
        if self._base.silence > self.scenario.limits.timeout:
            self._base.halt()
        try:
            mechanism.solve(self.q, self.v, mechanism.pose * pin.exp6(self.dt * mechanism.twist))
            self._located = True
        except Unreachable:
            self._located = False
        write_poses(self.row, self._base.motion.pose, mechanism.pose)

    def _reference(self) -> Reference:
        base = self._base.motion
        if self._top is None:
            heading = pin.rpy.rotate("z", pin.rpy.matrixToRpy(base.pose.rotation)[2])
            self._top = pin.SE3(heading, base.pose.translation) * self._aim.home
            self.row["position_target"] = self._top.translation
        still = still_top(self._aim, self._top, base)
        self._engaged += self.dt
        if self._engaged >= ENGAGE:
            return still
        s, ds, dds = minimum_jerk(self._engaged, ENGAGE)
        way = still.strokes - self._from[0]
        return Reference(
            self._from[0] + s * way,
            s * still.rates + ds * way,
            s * still.accelerations + 2 * ds * still.rates + dds * way,
        )

    def _stop(self) -> Array:
        return self._follow(self._stopper, stopping(self._from[0], self._from[1], self.elapsed))

    def _follow(self, law: Law, reference: Reference) -> Array:
        if not self._located:
            return self.gravity * (1 - BLIND_DAMPING / 9.81 * self.v)
        return law.forces(reference, self._base.motion, self.dt)
