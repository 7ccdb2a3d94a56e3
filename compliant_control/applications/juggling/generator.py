"""Tracks the ball, strikes it by the chosen law, and catches it at the end."""

import math

from compliant_control.applications.juggling.impact import Paddle
from compliant_control.applications.juggling.settings import Juggling
from compliant_control.applications.juggling.signals import (
    JugglingMode,
    JugglingReference,
    PaddleEstimate,
)
from compliant_control.applications.juggling.stroke import Stroke
from compliant_control.applications.juggling.tracker import Tracker
from compliant_control.control.phases import WORK
from compliant_control.control.signals import enters
from compliant_control.kernels import Array, Vec, as_vec
from compliant_control.model.arm import Arm

FIRST_SIGHT = 5.0
"""Seconds to wait for a ball."""
LONGEST_UNSEEN = 0.25
"""Seconds to go on without seeing it."""
REACH = 0.25
"""Metres from the centre beyond which the paddle does not go after the ball."""
STILL_HEIGHT = 0.005
"""Metres. A ball that bounces lower lies on the paddle."""
STILL_SPEED = 0.05
"""m/s. If it also rolls more slowly, it lies still."""
BRAKING = 0.1
"""Seconds of their present speed that the joints get to stop in."""


class JugglingGenerator:
    """The ball is the source of the reference. Each cycle plans that of the next."""

    def __init__(self, settings: Juggling, arm: Arm, ready: Array, gravity: float) -> None:
        self.height = settings.height
        self.stroke = Stroke(settings, gravity)
        self._settings = settings
        self._arm = arm
        self._ready = ready
        self._gravity = gravity
        self._tracker = Tracker(settings, gravity)
        self._changes = {int(bounce): height for bounce, height in settings.changes or ()}
        self.first_height = settings.height

    def advance(
        self, mode: JugglingMode, estimate: PaddleEstimate, reference: JugglingReference
    ) -> None:
        if enters(mode, WORK):
            self._begin(estimate, reference)
        if mode.brakes:
            reference.posture[:] = estimate.q + BRAKING * estimate.v
        reference.catching = reference.catching or mode.phase != WORK
        reference.state[:] = self.stroke.state
        before = self._tracker.bounces
        self._track(mode, estimate, reference)
        if mode.follows:
            self._plan(min(estimate.clock.dt, 0.02), reference)
        reference.lost = self._why_lost(estimate)
        if mode.phase == WORK:
            bounces = self._tracker.bounces
            if bounces > before:
                self.height = self._changes.get(bounces, self.height)
            if bounces >= self._settings.bounces and self._tracker.ball.velocity.z < 0:
                reference.catching = True
            reference.progress = min(bounces / self._settings.bounces, 1.0)

    def _begin(self, estimate: PaddleEstimate, reference: JugglingReference) -> None:
        self._tracker = Tracker(self._settings, self._gravity)
        self.height = self.first_height
        reference.catching = self._settings.law == "catch"
        reference.lying = 0.0
        reference.posture[:] = self._ready
        pose = self._arm.tool_pose(estimate.q)
        self.stroke.start(as_vec(pose.translation), as_vec(pose.rotation[:, 2]))

    def _track(
        self, mode: JugglingMode, estimate: PaddleEstimate, reference: JugglingReference
    ) -> None:
        d = estimate.dynamics
        tracker = self._tracker
        # The velocity that was meant, so that the learnt restitution takes in lag and recoil too.
        velocity = Vec(*reference.state[1, :3].tolist()) if mode.follows else d.velocity
        normal = Vec(*d.rotation[:, 2].tolist())
        reference.paddle = Paddle(d.position, normal, velocity, d.angular_velocity)
        tracker.predict(reference.paddle, estimate.clock.dt)
        seen = Vec(*estimate.motion[:3].tolist())
        if abs(seen.x) + abs(seen.y) + abs(seen.z) < 1e3:
            tracker.correct(seen)
        reference.ball = tracker.ball if tracker.ready else None
        reference.rise = self.stroke.rise(tracker.ball)
        reference.bounces = tracker.bounces
        reference.restitution = tracker.restitution
        reference.height = self.height
        reference.juggling = not reference.catching

    def _plan(self, dt: float, reference: JugglingReference) -> None:
        ball = reference.ball
        settings = self._settings
        if ball and math.dist(self.stroke.landing(ball)[1].position, settings.center) < REACH:
            law = "catch" if reference.catching else settings.law
            self.stroke.meet(ball, law, self.height, reference.restitution, settings.gain, dt)
        else:
            self.stroke.wait(dt)
        lies = (
            ball and reference.rise < STILL_HEIGHT and math.hypot(*ball.velocity[:2]) < STILL_SPEED
        )
        reference.lying = reference.lying + dt if lies else 0.0

    def _why_lost(self, estimate: PaddleEstimate) -> str:
        tracker = self._tracker
        if tracker.unseen > (LONGEST_UNSEEN if tracker.sightings else FIRST_SIGHT):
            return f"was not seen for {tracker.unseen:.2f} s. Check the camera, and the topic ball"
        lowest = min(self._settings.center[2], estimate.dynamics.position.z)
        if tracker.ready and tracker.ball.position.z < lowest - self._settings.paddle_radius:
            return "fell past the paddle. Drop it nearer the centre, or lower the height"
        return ""
