"""The faults of juggling, and when the paddle gives the ball up."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from compliant_control.applications.juggling.generator import BRAKING
from compliant_control.applications.juggling.signals import (
    JugglingMode,
    JugglingReference,
    PaddleEstimate,
)
from compliant_control.applications.supervisor import WorkSupervisor
from compliant_control.control.faults import BALL_LOST, JOINT_LIMIT, NONE, PATH_ERROR
from compliant_control.control.phases import FAULT, WORK
from compliant_control.control.signals import Demand, JointCommand, Mode, Requests
from compliant_control.control.supervision.latch import Finding, check_speed
from compliant_control.kernels import norm
from compliant_control.model.arm import Arm
from compliant_control.scenario.settings import LimitSettings

STILL_TIME = 0.3
"""Seconds for which the ball must lie still, to have stopped bouncing."""
JOINT_ROOM = 0.02
"""rad from a joint limit, within which the stroke is given up."""
STOPPED = "stopped bouncing. Drop it anew, and check application.restitution and law"


@dataclass
class JugglingSupervisor(WorkSupervisor):
    """The stroke is planned a cycle ahead, so a stop begins in the next one."""

    arm: Arm
    limits: LimitSettings
    cause: str = ""
    """Why the ball was lost."""
    holds: bool = False
    """The joints have a posture to hold."""
    answers_at_once = False

    def supervise(
        self,
        requests: Requests,
        estimate: PaddleEstimate,
        reference: JugglingReference,
        demand: Demand,
        command: JointCommand,
        mode: JugglingMode,
    ) -> None:
        super().supervise(requests, estimate, reference, demand, command, mode)
        self.holds = self.holds and mode.phase != WORK and not mode.standing_by
        gives_up = mode.phase == FAULT or mode.standing_by or reference.lost or not mode.follows
        mode.brakes = bool(estimate.known and mode.phase != WORK and gives_up and not self.holds)
        if mode.brakes:
            self.holds = not mode.standing_by
            mode.blends = True
        mode.follows = mode.phase == WORK or (mode.follows and not mode.brakes)

    def findings(
        self,
        estimate: PaddleEstimate,
        reference: JugglingReference,
        command: JointCommand,
        mode: JugglingMode,
    ) -> Iterator[Finding]:
        stopped = reference.lying > STILL_TIME and not reference.catching
        if mode.phase == WORK and (reference.lost or stopped):
            self.cause = reference.lost or STOPPED
            yield BALL_LOST, 0.0
        if not mode.follows:
            return
        d = estimate.dynamics
        speeding = check_speed(norm(d.velocity), self.limits.speed, d.v, self.arm.speed_limit)
        soon = d.q + BRAKING / 2 * d.v
        room = np.minimum(soon - self.arm.lower, self.arm.upper - soon)
        if speeding[0] != NONE:
            yield speeding
        elif room.min() < JOINT_ROOM:
            yield JOINT_LIMIT, int(room.argmin()) + 1
        elif (astray := math.dist(d.position, reference.ahead[0, :3])) > self.limits.path_error:
            yield PATH_ERROR, astray

    def is_done(self, reference: JugglingReference, mode: Mode) -> bool:
        return reference.lying > STILL_TIME and reference.catching and not reference.lost

    def is_still(
        self, estimate: PaddleEstimate, reference: JugglingReference, mode: JugglingMode
    ) -> bool:
        settled = not mode.follows or reference.lying > 0 or reference.ball is None
        return settled and super().is_still(estimate, reference, mode)
