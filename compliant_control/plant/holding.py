"""The driver's own controller, which has the arm while it ignores our commands.

    τ = g + A (2ω (v* − v) + ω² (q* − q))

It runs inside the drive, on the true state and with no delay. Behind gearboxes q is the rotors'
angle and A their inertia; on a rigid arm A is the mass matrix. A driver that takes positions
gives q* to its servo.
"""

import numpy as np
import pinocchio as pin

from compliant_control.kernels import Array
from compliant_control.model.arm import Arm
from compliant_control.plant.drive import period_ns
from compliant_control.plant.rig import Rig
from compliant_control.plant.world import true_model
from compliant_control.scenario import Scenario

BANDWIDTH = 200.0
"""ω, 1/s."""
MOST_GAIN = 0.3
"""ω times the period, at a low rate."""
ACCELERATION = 5.0
"""rad/s² or m/s² with which it stops the arm, and starts a jog. The joints keep in step."""


class Holding:
    """Takes the arm as it moves, brings it to rest, and holds it. Joints are in chain order."""

    def __init__(self, scenario: Scenario, arm: Arm, rig: Rig) -> None:
        world = rig.world
        self.jog = np.zeros(arm.size)
        """The velocities to move at."""
        self._arm = arm
        self._rig = rig
        self._model = true_model(scenario, arm)
        self._data = self._model.createData()
        self._period = period_ns(scenario) * 1e-9
        self._q = world.actuator.angle if world.actuator.geared else world.q
        self._v = world.actuator.speed if world.actuator.geared else world.v
        self._goal = self._q.copy()
        self._speed = self._v.copy()
        if world.actuator.servo.present:  # It stops where the servo is, and drops what is to come.
            world.actuator.servo.target[:] = self._goal
            self._speed[:] = 0.0

    def command(self) -> None:
        """Put this period's command in place of all that is on its way to the motors."""
        world = self._rig.world
        drive = self._rig.drive
        torque = self._feedback()
        if world.actuator.servo.present:
            drive.line[:] = self._goal - world.actuator.servo.wound_up
        else:
            weight = pin.computeGeneralizedGravity(self._model, self._data, world.q)
            world.actuator.motor_torque[:] = torque + weight
            drive.line[:] = torque if world.adds_gravity else torque + weight
        drive.command[:] = drive.line[0, drive.order]

    def _feedback(self) -> Array:
        actuator = self._rig.world.actuator
        w = min(BANDWIDTH, MOST_GAIN / self._period)
        acceleration = 2 * w * (self._speed - self._v) + w**2 * (self._goal - self._q)
        change = self.jog - self._speed
        self._speed += change / max(np.abs(change).max() / (ACCELERATION * self._period), 1.0)
        self._goal += self._speed * self._period
        self._goal.clip(self._arm.lower, self._arm.upper, out=self._goal)
        if actuator.geared:
            return actuator.inertia * acceleration
        return self._arm.mass_matrix(self._q) @ acceleration
