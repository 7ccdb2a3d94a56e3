"""Tracks the ball, strikes it by the chosen law, and catches it at the end."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from compliant_control.applications.controller import ApplicationController
from compliant_control.applications.juggling import columns
from compliant_control.applications.juggling.impact import Paddle
from compliant_control.applications.juggling.pose import ready_pose, settings_of
from compliant_control.applications.juggling.servo import Servo, drive
from compliant_control.applications.juggling.stroke import Stroke
from compliant_control.applications.juggling.tracker import Tracker
from compliant_control.control.gains import driver_delay, make_gains
from compliant_control.control.observer import make_observer
from compliant_control.control.output import make_output
from compliant_control.control.phases import FAULT, WORK
from compliant_control.control.task_space import make_task_space
from compliant_control.kernels import Array, Vec, as_vec, bind, norm
from compliant_control.model.arm import Arm
from compliant_control.model.dynamics import make_dynamics
from compliant_control.scenario import Scenario

FIRST_SIGHT, LONGEST_UNSEEN = 5.0, 0.25
"""Seconds to wait for a ball, and to go on without seeing it."""
REACH = 0.25
"""Metres from the centre beyond which the paddle does not go after the ball."""
STILL_HEIGHT, STILL_SPEED, STILL_TIME = 0.005, 0.05, 0.3
JOINT_ROOM = 0.02
BRAKING = 0.1
"""Seconds of their present speed that the joints get to stop in."""


class Controller(ApplicationController):
    def __init__(self, scenario: Scenario, autostart: bool = True, shadow: bool = False) -> None:
        arm, settings, rate = Arm(scenario), settings_of(scenario), scenario.control.rate
        super().__init__(
            scenario,
            autostart,
            shadow,
            arm=arm,
            joint_names=arm.joint_names,
            torque_limit=arm.torque_limit[arm.order],
            torque_rate=rate * make_output(scenario, arm).most_change[arm.order],
        )
        self._ready, self._g = ready_pose(scenario, arm), -scenario.robot.gravity[2]
        self.longest_run = 60 + settings.bounces * 3 * math.sqrt(4 / self._g)
        self._tracker, self._stroke = Tracker(settings, self._g), Stroke(settings, self._g)
        self._dynamics, self._evaluate = make_dynamics(arm)
        self._posture, self._last, self._wish = np.zeros((3, arm.size))
        self._servo = Servo(
            dynamics=self._dynamics,
            space=make_task_space(arm),
            observer=make_observer(arm.torque_limit, round(driver_delay(scenario) * rate)),
            gains=make_gains(scenario),
            reference=self._stroke.state,
            posture=self._posture,
            applied=self._last,
            no_contact=np.zeros(arm.size),
            torque=self._wish,
        )
        self._drive = bind(drive, self._servo)
        self._changes = {int(bounce): height for bounce, height in settings.changes or ()}
        self._height = settings.height
        self._catching = self._holds = self._answered = False
        self._lying, self._extra = 0.0, self.row["extra"]

    def begin(self) -> None:
        settings = settings_of(self.scenario)
        self._tracker = Tracker(settings, self._g)
        self._height = settings.height
        self._catching, self._holds, self._lying = settings.law == "catch", False, 0.0
        self._posture[:] = self._ready
        pose = self.arm.tool_pose(self.arm.to_chain(self.q.tolist()))
        self._stroke.start(as_vec(pose.translation), as_vec(pose.rotation[:, 2]))
        self._servo.follows = True

    def work(self) -> Array:
        settings, tracker = settings_of(self.scenario), self._tracker
        before, torque = tracker.bounces, self._control()
        if tracker.bounces > before:
            self._height = self._changes.get(tracker.bounces, self._height)
        if tracker.bounces >= settings.bounces and tracker.ball.velocity.z < 0:
            self._catching = True
        self.row["progress"] = min(tracker.bounces / settings.bounces, 1.0)
        if cause := self._why_lost():
            self._lose(cause)
        elif self._lying > STILL_TIME and self._catching:
            self.finish()
        elif self._lying > STILL_TIME:
            self._lose("stopped bouncing. Drop it anew, and check application.restitution and law")
        self._guard()
        self._answered = self.phase != WORK
        return torque

    def rest(self) -> Array:
        """Catch the ball and balance it, if all is well. Else stop the joints."""
        if self._answered:  # `work` has just ended, and has run this cycle.
            self._answered = False
            return self._wish[self.arm.order]
        self._catching = True
        if self._servo.follows:
            self._guard()
        if not self._holds and (self.phase == FAULT or not self._servo.follows or self._why_lost()):
            self._holds, self._servo.follows, self.output.switching = True, False, True
            self._posture[self.arm.order] = self.q + BRAKING * self.v
        return self._control()

    def change(self, settings: Mapping[str, Any]) -> None:
        super().change(settings)
        if "application.height" in settings:
            self._height = settings_of(self.scenario).height

    def is_still(self) -> bool:
        return super().is_still() and (self._holds or self._lying > 0 or not self._tracker.ready)

    def _control(self) -> Array:
        """The torque for the present reference, which then moves on to the next cycle."""
        d, order = self._dynamics, self.arm.order
        d.q[order], d.v[order], self._last[order] = self.q, self.v, self.applied
        self._servo.dt = self.dt
        self._evaluate()
        self._drive()
        self.gravity[:] = d.gravity[order]
        # The velocity that was meant, so that the learnt restitution takes in lag and recoil too.
        velocity = d.velocity if self._holds else Vec(*self._stroke.state[1, :3].tolist())
        paddle = Paddle(d.position, Vec(*d.rotation[:, 2].tolist()), velocity, d.angular_velocity)
        self._tracker.predict(paddle, self.dt)
        seen = Vec(*self.motion[:3].tolist())
        if abs(seen.x) + abs(seen.y) + abs(seen.z) < 1e3:
            self._tracker.correct(seen)
        self._record(paddle)
        if not self._holds:
            self._plan()
        return self._wish[order]

    def _plan(self) -> None:
        settings, tracker, dt = settings_of(self.scenario), self._tracker, min(self.dt, 0.02)
        ball, law = tracker.ball, "catch" if self._catching else settings.law
        if tracker.ready and self._in_reach():
            self._stroke.meet(ball, law, self._height, tracker.restitution, settings.gain, dt)
        else:
            self._stroke.wait(dt)
        low = tracker.ready and self._stroke.rise(ball) < STILL_HEIGHT
        self._lying = (
            self._lying + dt if low and math.hypot(*ball.velocity[:2]) < STILL_SPEED else 0
        )

    def _in_reach(self) -> bool:
        landing = self._stroke.landing(self._tracker.ball)[1]
        return math.dist(landing.position, settings_of(self.scenario).center) < REACH

    def _why_lost(self) -> str | None:
        tracker, settings = self._tracker, settings_of(self.scenario)
        if tracker.unseen > (LONGEST_UNSEEN if tracker.sightings else FIRST_SIGHT):
            return f"was not seen for {tracker.unseen:.2f} s. Check the camera, and the topic ball"
        floor = min(settings.center[2], self._dynamics.position.z) - settings.paddle_radius
        if tracker.ready and tracker.ball.position.z < floor:
            return "fell past the paddle. Drop it nearer the centre, or lower the height"
        return None

    def _lose(self, cause: str) -> None:
        self.trip("ball_lost")
        if self.phase == FAULT:
            self.fault_message = f"The ball {cause}."

    def _guard(self) -> None:
        d, arm, limits = self._dynamics, self.arm, self.scenario.limits
        pace = max(norm(d.velocity) / limits.speed, (np.abs(d.v) / arm.speed_limit).max())
        soon = d.q + BRAKING / 2 * d.v
        room = np.minimum(soon - arm.lower, arm.upper - soon)
        astray = math.dist(d.position, self._stroke.state[0, :3])
        if pace > 1:
            self.trip("speed_limit", pace)
        elif room.min() < JOINT_ROOM:
            self.trip("joint_limit", int(room.argmin()) + 1)
        elif astray > limits.path_error:
            self.trip("path_error", astray)

    def _record(self, paddle: Paddle) -> None:
        row, tracker, extra = self.row, self._tracker, self._extra
        row["position"], row["normal"] = paddle.position, paddle.normal
        row["position_target"] = self._stroke.state[0, :3]
        row["motion_torque"] = self._wish[self.arm.order]
        row["disturbance"] = self._servo.observer.disturbance[self.arm.order]
        extra[columns.BALL], extra[columns.BALL_VELOCITY] = tracker.ball
        extra[columns.APEX] = self._stroke.rise(tracker.ball)
        if not tracker.ready:
            extra[: columns.APEX + 1] = math.nan
        extra[columns.BOUNCES], extra[columns.RESTITUTION] = tracker.bounces, tracker.restitution
        extra[columns.HEIGHT] = self._height
        extra[columns.JUGGLING] = self.phase == WORK and not self._catching
