"""The law for an arm that takes positions.

Away from the surface the command is the joint trajectory. Near it, the command is the reference arm
(reference_arm.py), at the height over the path that the force loop (height_loop.py) asks for.
What has been learnt, and the ripple's cancellation (ripple.py), are added for any such loop.
"""

from compliant_control.control.arm_signals import Reference, is_flying
from compliant_control.control.laws.height_loop import HeightLoop, rising_speed
from compliant_control.control.laws.reference_arm import ReferenceArm, reach, set_out
from compliant_control.control.laws.ripple import RippleCanceller, ripple_height
from compliant_control.control.phases import APPROACH, near_surface
from compliant_control.control.position_signals import (
    PositionCommand,
    PositionDemand,
    PositionEstimate,
    PositionMode,
)
from compliant_control.control.signals import enters
from compliant_control.kernels import Struct, assign, dot, kernel, tangent


class PositionLaw(Struct):
    """A `Law`."""

    arm: ReferenceArm
    loop: HeightLoop
    canceller: RippleCanceller
    follows_slope: bool  # That which is felt. It is too noisy to correct a described surface by.
    height: float = 0.0  # Over the path, as the force loop has it.

    @kernel
    def act(
        self,
        mode: PositionMode,
        estimate: PositionEstimate,
        reference: Reference,
        command: PositionCommand,
        demand: PositionDemand,
    ) -> None:
        if not near_surface(mode.phase):
            assign(demand.positions, mode.resting_place if mode.yields else reference.q)
            return
        dt = estimate.clock.dt
        normal = reference.normal
        if enters(mode, APPROACH):
            set_out(self.arm, command.q)
            self.height = dot(self.arm.pose.position - reference.foot, normal)
        if is_flying(mode):
            self.height += reference.flying_speed * dt
        else:
            felt = self.follows_slope * dot(reference.velocity, normal)
            self.height += (rising_speed(self.loop, mode, estimate, reference) + felt) * dt
        demand.correction = self.loop.correction
        demand.cancelling = ripple_height(self.canceller, self.arm, mode, estimate)
        demand.height = self.height - reference.learnt - demand.cancelling
        aside = tangent(reference.position - reference.foot, normal)
        reach(self.arm, reference.foot + aside + demand.height * normal, reference, dt)
        assign(demand.positions, self.arm.q)
