"""What the arm should do in this cycle, whichever law does it."""

import math

from compliant_control.control.arm_signals import (
    STIFFEST,
    ArmEstimate,
    ArmMode,
    Reference,
    lift_time,
)
from compliant_control.control.gains import STIFFEST_ARM
from compliant_control.control.phases import APPROACH, MOVE, RETRACT, near_surface
from compliant_control.control.reference.experiment import Experiment, follow_experiment
from compliant_control.control.reference.force_target import ForceTarget, move_force
from compliant_control.control.reference.joint_trajectory import JointReference, move_joints
from compliant_control.control.reference.learnt import Learnt, play_back
from compliant_control.control.reference.pad import Pad, lie_flat
from compliant_control.control.reference.posture import move_posture
from compliant_control.control.reference.projection import Projection, project
from compliant_control.control.reference.rehearsal import rising_speed
from compliant_control.control.reference.source import Source
from compliant_control.kernels import ZERO, Array, Struct, clip, kernel, minimum_jerk

SLOWEST_TOUCHDOWN = 0.002
"""m/s. A slower search would take too long."""
SLOWEST_LAGGING = 0.0005
"""The same under position commands,"""
MISPLACED = 0.001
"""which slow down so many metres sooner,"""
SEEKING = 2.5
"""and go so much faster where the surface has not been found within three times that."""
FASTEST_TOUCHDOWN = 0.01
"""m/s, however high the force is."""
FASTEST_APPROACH = 0.03
"""m/s, in free flight."""
SLOWING = 1.5
"""1/s: speed over height while the tool closes in."""
SETTING_OFF = 0.15
"""Seconds in which the approach gets up to speed."""


class ArmGenerator(Struct):
    """The `Generator` of an arm on a surface."""

    source: Source
    projection: Projection
    pad: Pad
    force: ForceTarget
    joints: JointReference
    experiment: Experiment
    learnt: Learnt
    posture: Array  # The preferred one; NaN where there is none.
    first_pose: Array  # That in which the stroke began.
    clearance: float
    approach_speed: float  # As set, or 0 to derive it.
    headroom: float = 0.0  # Metres over the described surface from which the true one may be met.

    @kernel
    def advance(self, mode: ArmMode, estimate: ArmEstimate, reference: Reference) -> None:
        self.source.move(mode, estimate, reference)
        if mode.entered:
            reference.excitation.fill(0.0)
            reference.shakes = False
        if mode.previous == APPROACH or mode.standing_by:
            self.projection.lean = self.projection.lean_rate = ZERO
        if near_surface(mode.phase):
            project(self.projection, estimate, reference)
            if reference.lies_flat:
                lie_flat(self.pad, mode, estimate, reference)
            move_posture(self.posture, self.first_pose, mode, estimate, reference)
            play_back(self.learnt, mode, estimate, reference)
            move_force(self.force, mode, estimate, reference)
            _fly(self, mode, estimate, reference)
        else:
            if mode.identifying and mode.phase == MOVE:
                follow_experiment(self.experiment, reference)
            else:
                move_joints(self.joints, mode, estimate, reference)
            reference.position = estimate.dynamics.position
            reference.force = 0.0


@kernel
def _fly(g: ArmGenerator, mode: ArmMode, estimate: ArmEstimate, reference: Reference) -> None:
    """The speeds along the normal. An impact at v peaks at v √(k m), which stays under the goal.

    Under position commands the arm goes on for its lag T, and the force peaks at v k T.
    """
    gentle = 0.7 * reference.force_goal * math.sqrt(estimate.contact.inverse_mass / STIFFEST)
    slowest = SLOWEST_TOUCHDOWN
    gap = estimate.contact.gap - g.headroom
    if mode.lag > 0:
        gentle = reference.force_goal / (STIFFEST_ARM * mode.lag)
        haste = clip(-gap / MISPLACED - 2, 1.0, SEEKING) if mode.phase == APPROACH else 1.0
        gentle *= haste
        slowest = haste * SLOWEST_LAGGING
        gap -= MISPLACED
    reference.touchdown_speed = g.approach_speed or clip(gentle, slowest, FASTEST_TOUCHDOWN)
    if mode.phase == RETRACT:
        rate = minimum_jerk(mode.elapsed - mode.lifted_at, lift_time(mode.lift))[1]
        reference.flying_speed = mode.lift * rate
    elif mode.phase == APPROACH and mode.elapsed < mode.rehearsal:
        reference.flying_speed = rising_speed(mode, g.clearance)
    elif mode.phase == APPROACH:
        closing = max(reference.touchdown_speed, min(SLOWING * gap, FASTEST_APPROACH))
        reference.flying_speed = (
            -minimum_jerk(mode.elapsed - mode.rehearsal, SETTING_OFF)[0] * closing
        )
