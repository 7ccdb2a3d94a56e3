"""Puts a fault down to its cause, where the limit that tripped is only a symptom."""

from compliant_control.control import faults
from compliant_control.control.arm_signals import ArmEstimate, ArmMode, Reference
from compliant_control.control.faults import NONE
from compliant_control.control.phases import APPROACH, HOLD, PRESS, SLIDE
from compliant_control.control.supervision.contact_loss import ContactLoss
from compliant_control.control.supervision.latch import Finding
from compliant_control.control.supervision.oscillation import ENDURANCE, Oscillation, is_oscillating
from compliant_control.control.supervision.sensor_monitor import (
    SensorMonitor,
    seems_off,
    seems_turned,
)
from compliant_control.kernels import kernel, norm

STANDING = 0.05
"""Seconds for which an arm that does not follow has stood, by the time that anything trips."""
SYMPTOMS = (
    faults.SPEED_LIMIT,
    faults.JOINT_LIMIT,
    faults.CONTACT_LOST,
    faults.UNEXPECTED_CONTACT,
    faults.PATH_ERROR,
    faults.SATURATION,
    faults.WRENCH_SIGN,
    faults.SENSOR_MISMATCH,
    faults.GRAVITY_MISMATCH,
    faults.RUNAWAY,
)
"""Faults that would name the wrong cause, if they came while the arm oscillates."""
STRAINS = (
    faults.UNEXPECTED_CONTACT,
    faults.PATH_ERROR,
    faults.GRAVITY_MISMATCH,
    faults.SENSOR_MISMATCH,
)
"""The same, if the arm does not follow."""
BOUNCES = (
    faults.FORCE_LIMIT,
    faults.CONTACT_LOST,
    faults.SURFACE_STEP,
    faults.OSCILLATION,
    faults.PATH_ERROR,
    faults.RUNAWAY,
    faults.WRENCH_SIGN,
    faults.SENSOR_DRIFT,
)
"""The same, if the sensor is in doubt."""


@kernel
def blame_oscillation(found: Finding, oscillation: Oscillation) -> Finding:
    """Also one that lower gains have not stopped, though nothing has tripped."""
    symptom = found[0] in SYMPTOMS and is_oscillating(oscillation)
    if symptom or (found[0] == NONE and oscillation.endured > ENDURANCE):
        return faults.OSCILLATION, oscillation.frequency
    return found


@kernel
def blame_contact(
    found: Finding, sensor: SensorMonitor, loss: ContactLoss, estimate: ArmEstimate, mode: ArmMode
) -> Finding:
    """A sensor that is in doubt, or a bump that has thrown the tool off."""
    fault = found[0]
    if fault in BOUNCES and mode.doubt not in (NONE, fault):
        return mode.doubt, mode.doubt_value
    if mode.phase != SLIDE:
        return found
    if fault in (faults.SPEED_LIMIT, faults.OSCILLATION) and loss.bump > 0:
        return faults.SURFACE_STEP, loss.bump
    if fault in (faults.OSCILLATION, faults.WRENCH_SIGN) and seems_off(sensor, estimate):
        return faults.SENSOR_DRIFT, abs(estimate.wrench.error)
    # A false normal also turns the tool, and a wrist that is nearly singular races to follow.
    strays = fault in (faults.PATH_ERROR, faults.OSCILLATION, faults.SPEED_LIMIT)
    if strays and seems_turned(sensor):
        return faults.SENSOR_DRIFT, norm(estimate.wrench.side_error)
    return found


@kernel
def is_ignored(
    fault: int,
    clearance: float,
    collision_force: float,
    estimate: ArmEstimate,
    reference: Reference,
    mode: ArmMode,
) -> bool:
    """Whether the arm does not follow, and that is the cause of any fault that has shown."""
    if mode.phase == HOLD or (mode.shadow and not estimate.informed):
        return False
    wrench = estimate.wrench
    touching = estimate.contact.force > reference.touch_force
    # The part stops the arm as well, and a sensor that has died does not say so.
    lands = mode.phase in (APPROACH, PRESS) and estimate.contact.gap < clearance / 2
    if lands and not (wrench.present and touching and wrench.unchanged < STANDING):
        return False
    if fault == NONE:
        return estimate.answer.stuck_joint >= 0
    collides = fault == faults.UNEXPECTED_CONTACT and norm(wrench.force) > collision_force
    answer = estimate.answer
    if fault == faults.SENSOR_DRIFT:  # That takes a while to show, and ripple makes an arm lag too.
        return mode.phase == SLIDE and max(answer.standing, answer.lagging) > STANDING
    stopped = answer.standing > STANDING or (answer.lagging > 0 and wrench.present)
    return fault in STRAINS and stopped and not collides
