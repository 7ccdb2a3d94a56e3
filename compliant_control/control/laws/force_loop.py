"""Turns the force error into the speed at which the tool should cross the surface.

    v_ref = clip(c (f − f*) + u − ḟ*/k, −v_in, v_out)          u̇ = kᵢ c (f − f*)

With c = Aₙ/kᵥ the measured force cancels out of the normal dynamics: the arm simply leans on the
surface with f*, which is stable however stiff that is. On a soft surface of stiffness k this would
be slow, so c rises to ω_f/k. u learns the speed at which the true surface rises under the tool.
The clip makes one law of approach, touchdown, sliding and re-contact.

Sliding friction can turn a light wrist so that the tool gives way less to f: its inverse mass is
then Aₛ, below Aₙ. The part of c beyond Aₛ/kᵥ is feedback of a force that is T seconds old, and
takes k T (c − Aₛ/kᵥ) of the damping away. So c is held to Aₛ/kᵥ + 1/(2kT), which leaves half.
"""

from compliant_control.control.arm_signals import ArmEstimate, ArmMode, Contact, Reference
from compliant_control.control.phases import PRESS, SLIDE
from compliant_control.kernels import Struct, clip, kernel

FORCE_BANDWIDTH = 0.2
"""ω_f over kᵥ."""
INTEGRAL = 0.12
"""kᵢ over kᵥ."""
LEAST_GAIN = 0.2
"""c over Aₙ/kᵥ, so that the tool still answers the force."""
MOST_GAIN = 30.0
"""c over Aₙ/kᵥ, in case the surface is stiffer than it seems."""
FASTEST_INWARD = 0.03
"""m/s: v_in on the softest surface."""
RETREAT = 0.1
"""m/s: v_out, and the bound on u."""
RISE_TIME = 0.6
"""Seconds in `press` after which a force that is still off its target needs the integral."""
OVERSHOT = 1.1
"""Times the goal. So does a force above this, as on a surface that rises to meet the tool."""


class ForceLoop(Struct):
    """The integral, which carries over from one form of the law to the other."""

    delay: float  # T: seconds by which the measured force is old when its torque acts.
    surface_speed: float = 0.0  # u
    correction: float = 0.0  # −u / c, as a sum that a change of c does not move.


@kernel
def inward_speed(contact: Contact, reference: Reference) -> float:
    """v_in: the fastest that the tool may sink into the surface, or seek it again."""
    sinking = 3 * reference.force_goal * contact.compliance
    return max(reference.touchdown_speed, min(sinking, FASTEST_INWARD))


@kernel
def may_integrate(mode: ArmMode, contact: Contact, reference: Reference) -> bool:
    """Whether the force's integral runs. While the force first rises, it would overshoot."""
    has_risen = mode.elapsed > RISE_TIME or contact.force > OVERSHOT * reference.force_goal
    return mode.phase == SLIDE or (mode.phase == PRESS and has_risen)


@kernel
def crossing_speed(
    loop: ForceLoop, f: float, mode: ArmMode, estimate: ArmEstimate, reference: Reference
) -> float:
    """v_ref in contact, positive away from the surface. `f` is the force that the law cancels.

    u integrates the unfiltered force: on a curved path a filtered wrench lags the normal, and reads
    a part of the friction as pressing force.
    """
    contact = estimate.contact
    k_v = mode.gains.normal
    lean = contact.inverse_mass / k_v
    brisk = FORCE_BANDWIDTH * k_v * contact.compliance
    damped = contact.sliding_inverse_mass / k_v + contact.compliance / (2 * loop.delay)
    c = clip(max(min(lean, damped), brisk), LEAST_GAIN * lean, MOST_GAIN * lean)
    error = f - reference.force - reference.learnt
    wanted = c * error + loop.surface_speed - reference.force_rate * contact.compliance
    speed = clip(wanted, min(loop.surface_speed, 0.0) - inward_speed(contact, reference), RETREAT)
    touching = contact.force > reference.touch_force
    if speed == wanted and touching and may_integrate(mode, contact, reference):
        change = INTEGRAL * k_v * c * (contact.raw_force - reference.force) * estimate.clock.dt
        loop.surface_speed = clip(loop.surface_speed + change, -RETREAT, RETREAT)
        loop.correction -= change / c
    return speed
