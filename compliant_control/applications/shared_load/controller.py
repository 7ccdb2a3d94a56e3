"""Carries the load along its path. On a stop or a fault it brakes, and goes on squeezing.

    τ = τ_motion + τ_force − r

Once the sensor is in doubt, the squeeze is applied without it. Once the load is gone, the joints
stand still, so that the fingers do not run into each other.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from compliant_control.applications.controller import ApplicationController
from compliant_control.applications.shared_load.estimate import Estimate
from compliant_control.applications.shared_load.grasp import JAW_FORCE, make_grasp
from compliant_control.applications.shared_load.law import Goal, acceleration
from compliant_control.applications.shared_load.reference import SETTLING, Reference
from compliant_control.applications.shared_load.task import objection, refuse_impossible
from compliant_control.applications.shared_load.watch import Watch
from compliant_control.control.gains import make_gains
from compliant_control.control.output import DEFAULT_RATE
from compliant_control.errors import Refused
from compliant_control.kernels import Array, Matrix, low_pass
from compliant_control.scenario import Scenario
from compliant_control.scenario.live import with_live

MASS, FRICTION_USED = range(2)
"""In the telemetry's `extra`, as estimated."""
LIVE = ("path.speed", "force.target")
SLACK = 0.005
"""Metres by which the gap may differ from the load's. Beyond that, there is no load."""
TARGET_BANDWIDTH = 10.0
"""1/s, at which the squeeze follows a change of its target."""


class Controller(ApplicationController):
    def __init__(self, scenario: Scenario, autostart: bool = True, shadow: bool = False) -> None:
        refuse_impossible(scenario)
        grasp = self._grasp = make_grasp(scenario)
        arm, jaw, order = grasp.arm, JAW_FORCE * scenario.force.peak, grasp.order
        limit, usual = grasp.per_joint(arm.torque_limit, jaw), DEFAULT_RATE * arm.torque_limit
        rate = arm.per_joint(scenario.limits.torque_rate, "limits.torque_rate", usual)
        super().__init__(
            scenario,
            autostart,
            shadow,
            arm=arm,
            joint_names=grasp.joint_names,
            torque_limit=limit[order],
            torque_rate=grasp.per_joint(rate, DEFAULT_RATE * jaw)[order],
        )
        self._to_chain, self._omega = np.argsort(order), make_gains(scenario).motion
        self._reference, self._watch = Reference(scenario), Watch(scenario, grasp)
        self._estimate = Estimate(scenario, grasp, self.wrench, limit)
        self.longest_run = 2 * self._reference.duration + 30
        self._target, self._jaw_limit = scenario.force.rows[0][1], jaw
        self._goal: Goal | None = None
        self._usual_added: float | None = None
        self._trusts_sensor = self._has_load = self._was_fresh = True

    def begin(self) -> None:
        self._take_goal()
        self._reference.begin(self._grasp.center)
        self._trusts_sensor, self._has_load, self._usual_added = True, True, None

    def work(self) -> Array:
        reference, (q, v) = self._reference, self._update()
        reference.feed.cruise = self.scenario.path.speed
        reference.follow(self.elapsed, self.dt)
        shares, forces = zip(*self.scenario.force.rows, strict=True)
        wanted = float(np.interp(reference.progress, shares, forces))
        self._target += low_pass(TARGET_BANDWIDTH, self.dt) * (wanted - self._target)
        torque = self._law(q, v)
        if self._usual_added is None and self.elapsed >= SETTLING:
            self._usual_added = self._estimate.added_squeeze()
        if finding := self._watch.motion(q, v, reference.motion[0]):
            self.trip(*finding)
        elif reference.arrived:
            self.finish()
        return torque

    def rest(self) -> Array:
        q, v = self._update()
        was_fresh, self._was_fresh = self._was_fresh, self._fresh
        if self.elapsed == 0 or not (self._fresh and was_fresh):  # It may have drifted, unseen.
            self._take_goal()
            velocity = self._grasp.center_jacobian @ v * self._fresh
            self._reference.leave_path(self._grasp.center, velocity)
        self._reference.brake(self.dt)
        return self._law(q, v * self._fresh)

    def check_change(self, settings: Mapping[str, Any]) -> Scenario:
        if others := [key for key in settings if key not in LIVE]:
            raise Refused(f"{others[0]} cannot change with a load. Set {' or '.join(LIVE)}.")
        scenario = with_live(self.scenario, settings)
        if problem := objection(scenario):
            raise Refused(problem[0].upper() + problem[1:])
        if len(self._grasp.arms) == 1 and scenario.force.peak > (most := self._jaw_limit / 2):
            raise Refused(
                f"The jaw was set up for {most:g} N at most. Restart with the new target."
            )
        return scenario

    @property
    def _fresh(self) -> bool:
        return self._blind == 0 and self._clock.stuck == 0

    def _update(self) -> tuple[Array, Array]:
        """Evaluate the model, and return the state in chain order."""
        grasp, q, v = self._grasp, self.q[self._to_chain], self.v[self._to_chain]
        grasp.update(q, v)
        # After an internal error this alone is sent, so it keeps the grip where the driver lets it.
        bare = self.output.driver_adds_gravity or not self._has_load
        held = (
            grasp.arm_gravity if bare else grasp.holding_torque(self._estimate.mass, self._target)
        )
        self.gravity[:] = held[grasp.order]
        return q, v

    def _take_goal(self) -> None:
        position, velocity, accelerating = self._reference.motion
        q = self._update()[0]
        self._goal = Goal(position, velocity, accelerating, self._grasp.axis, q)

    def _law(self, q: Array, v: Array) -> Array:
        grasp, estimate, omega = self._grasp, self._estimate, self._omega
        if self._has_load and self._fresh and abs(grasp.gap - grasp.grip_gap) > SLACK:
            self.trip("grip_lost")
            self._has_load = self._shadow
            self._take_goal()
        goal = self._goal
        assert goal is not None
        mass, bias = grasp.with_load(estimate.mass * self._has_load)
        self._learn((mass, bias), v, goal)
        if self._has_load:
            wanted = acceleration(grasp, mass, q, v, goal, omega)
        else:
            wanted = omega * (omega * (goal.posture - q) - 2 * v)
        motion, force = mass @ wanted + bias, -self._target * self._has_load * grasp.gap_jacobian
        self._record(motion, force)
        return np.array(motion + force - estimate.disturbance)[grasp.order]

    def _learn(self, terms: tuple[Matrix, Array], v: Array, goal: Goal) -> None:
        estimate, target, usual = self._estimate, self._target, self._usual_added
        listens = self._trusts_sensor and self._has_load
        estimate.feel(goal.acceleration, target, self.dt, listens)
        squeeze = estimate.believed(target) if listens else target * self._has_load
        estimate.observe(terms, v, self.applied[self._to_chain], squeeze, self._fresh)
        if listens:
            drift = 0.0 if usual is None else estimate.added_squeeze() - usual
            doubt = self._watch.sensor(estimate, target, drift, self.dt)
            if finding := doubt or self._watch.grip(estimate, self.output.saturated_joint, self.dt):
                self.trip(*finding)
            if doubt and not self._shadow:
                self._trusts_sensor, estimate.mass = False, estimate.given_mass
        if self._has_load and not self._trusts_sensor:
            estimate.set_added_squeeze(usual or 0.0)

    def _record(self, motion: Array, force: Array) -> None:
        row, grasp, estimate, reference = self.row, self._grasp, self._estimate, self._reference
        row["force"], row["force_target"] = estimate.squeeze, self._target * self._has_load
        row["position"], row["position_target"] = grasp.center, reference.motion[0]
        row["speed"], row["progress"] = reference.feed.speed, reference.progress
        row["motion_torque"], row["force_torque"] = motion[grasp.order], force[grasp.order]
        row["normal"], row["disturbance"] = grasp.axis, estimate.disturbance[grasp.order]
        row["extra"][MASS], row["extra"][FRICTION_USED] = estimate.mass, estimate.friction_used
