"""The dissertation's law, in the form that suits the arm and the phase."""

from compliant_control.control.arm_signals import ArmDemand, ArmEstimate, ArmMode, Reference
from compliant_control.control.laws.force_loop import ForceLoop
from compliant_control.control.laws.geared import GearedLaw, geared_on_surface, let_go
from compliant_control.control.laws.joint_space import track_joints
from compliant_control.control.laws.rigid import RigidLaw, rigid_on_surface
from compliant_control.control.phases import APPROACH, RETRACT, near_surface
from compliant_control.control.signals import JointCommand, enters
from compliant_control.kernels import Struct, assign, kernel


class Hamiltonian(Struct):
    """A `Law`: rigid.py or geared.py near the surface, and joint_space.py away from it."""

    loop: ForceLoop
    rigid: RigidLaw
    geared: GearedLaw

    @kernel
    def act(
        self,
        mode: ArmMode,
        estimate: ArmEstimate,
        reference: Reference,
        command: JointCommand,
        demand: ArmDemand,
    ) -> None:
        heed_mode(self, mode, estimate, demand)
        if not near_surface(mode.phase):
            track_joints(
                self.geared.servo, self.geared.limits, mode, estimate, reference, command, demand
            )
        elif mode.rigid:
            rigid_on_surface(self.rigid, self.loop, mode, estimate, reference, demand)
        else:
            geared_on_surface(self.geared, self.loop, mode, estimate, reference, command, demand)


@kernel
def heed_mode(law: Hamiltonian, mode: ArmMode, estimate: ArmEstimate, demand: ArmDemand) -> None:
    """Begin a cycle: drop whatever the mode has made stale."""
    demand.sticks = not mode.rigid
    assign(demand.rejected, estimate.slow_disturbance)
    if mode.rigid or mode.forgets or mode.recovers:
        law.geared.servo.slow_error.fill(0.0)
    if enters(mode, APPROACH) or mode.law_changed or mode.recovers:
        let_go(law.geared)
    if enters(mode, APPROACH) or enters(mode, RETRACT) or mode.searching:
        law.loop.surface_speed = 0.0
