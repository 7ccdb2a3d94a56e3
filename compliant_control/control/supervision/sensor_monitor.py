"""Looks for a force sensor that lies. The observer would take contact for a disturbance then."""

from compliant_control.control import faults
from compliant_control.control.arm_signals import ArmEstimate, ArmMode, Reference
from compliant_control.control.faults import NONE
from compliant_control.control.phases import APPROACH, PRESS, RETRACT, SLIDE
from compliant_control.control.supervision.latch import ALL_WELL, Finding
from compliant_control.kernels import Struct, dot, kernel, low_pass, norm

FROZEN_TIME = 0.1
"""Seconds for which no live sensor reads the same to the last bit, while the tool slides."""
DEAD_TIME = 0.5
"""Seconds after which that needs no other sign."""
DRIFT = 0.5
"""The share of the force by which the sensor must be off, for a fault."""
EXCESS = 0.75
"""The same for its error and the force's ripple together, once there has been a warning."""
SUSPECT = 0.3
"""The same for its error alone, for a warning."""
LEAST_ERROR = 3.0
"""Newtons that the joints can tell at all."""
PERSISTENCE = 0.5
"""Seconds for which an error must last, for a warning."""
LASTING = 0.75
"""The share of the blur that lasts so long."""
SIDEWAYS = 2.5
"""The blur along the surface over that across it: there the friction of all joints adds up."""
STEEP = 0.2
"""rad by which a described surface is seldom tilted."""
CLIMB = 0.025
"""Metres over where it touched down, beyond which a tool may be in the air."""


class SensorMonitor(Struct):
    """What the checks remember."""

    disagreement: float  # 0: it follows `level`.
    described: bool  # The surface is.
    level: float = 0.0  # The recent peak of the force goal.
    stillest: float = 0.0  # Seconds for which the wrench stood still in the approach, at most.
    touchdown_gap: float = 0.0
    suspect: float = 0.0  # Seconds for which the sensor has seemed off.
    denied: float = 0.0  # The most of `_denied_tilt` since the approach.


@kernel
def check_sensor(
    m: SensorMonitor, lost: float, estimate: ArmEstimate, reference: Reference, mode: ArmMode
) -> Finding:
    """Near the surface. `lost` is the seconds for which a sliding tool has sensed no contact."""
    contact = estimate.contact
    m.level = max(reference.force_goal, m.level * (1 - low_pass(1.0, estimate.clock.dt)))
    if not estimate.wrench.present:
        return ALL_WELL
    lifted = mode.phase == RETRACT and mode.lifted_at >= 0  # A sensor that has drifted pulls then.
    if contact.force < -max(0.3 * m.level, 2.0) and not lifted:
        return faults.WRENCH_SIGN, -contact.force
    if mode.phase == APPROACH:
        m.stillest = max(m.stillest, estimate.wrench.unchanged)
        m.touchdown_gap = contact.gap
        m.denied = 0.0
    found = _check_silence(m, lost, estimate, reference, mode.phase)
    if found[0] == NONE and mode.phase in (PRESS, SLIDE) and estimate.weight_is_proven:
        return _check_error(m, reference.force, estimate, mode)
    return found


@kernel
def _check_silence(
    m: SensorMonitor, lost: float, estimate: ArmEstimate, reference: Reference, phase: int
) -> Finding:
    """A sensor that misses a force, or whose reading stands still."""
    contact = estimate.contact
    unchanged = estimate.wrench.unchanged
    allowed = m.disagreement or max(1.25 * m.level, 6.0)
    if contact.force > reference.touch_force or phase == RETRACT:
        allowed = max(1.3 * allowed, 15.0)
    residual = dot(contact.residual_force, contact.normal)
    # The joints may be slow to show a drift, and the servo lets go of a surface that it cannot
    # sense. But a sensor that was noisy in the approach stays so while it lives.
    died = m.stillest < FROZEN_TIME and unchanged > DEAD_TIME
    if died and lost > 0:
        return faults.SENSOR_MISMATCH, m.level
    if unchanged > FROZEN_TIME and phase == SLIDE and (died or abs(residual) > allowed / 3):
        return faults.SENSOR_MISMATCH, abs(residual)
    if residual > allowed or (lost > DEAD_TIME and residual > allowed / 2):
        return faults.SENSOR_MISMATCH, residual
    return ALL_WELL


@kernel
def _check_error(m: SensorMonitor, goal: float, estimate: ArmEstimate, mode: ArmMode) -> Finding:
    """A sensor that has drifted, or is scaled, turned or late. A small error is only a warning."""
    wrench = estimate.wrench
    allowed = m.disagreement or max(DRIFT * m.level, LEAST_ERROR + wrench.blur)
    # A tool in the air presses with nothing, so the error cannot grow beyond the goal.
    climbs = estimate.contact.gap - m.touchdown_gap > CLIMB and wrench.error < -m.level / 2
    doubted = mode.doubt == faults.SENSOR_DRIFT and wrench.error > LEAST_ERROR
    excess = estimate.contact.force + wrench.error - m.level
    presses = doubted and not m.disagreement and excess > max(EXCESS * m.level, allowed)
    if abs(wrench.error) > allowed or climbs or presses:
        return faults.SENSOR_DRIFT, abs(wrench.error)
    if mode.doubt == faults.SENSOR_LATE and abs(estimate.contact.force - goal) > allowed:
        return faults.SENSOR_LATE, mode.doubt_value  # The force loop will only swing further.
    sideways = max(SUSPECT * m.level, LEAST_ERROR) + SIDEWAYS * wrench.blur
    off = seems_off(m, estimate) or norm(wrench.side_error) > sideways
    m.suspect = m.suspect + estimate.clock.dt if off and mode.phase == SLIDE else 0.0
    m.denied = max(m.denied, _denied_tilt(m, estimate))
    if wrench.lag > 0 and mode.doubt != faults.SENSOR_LATE:
        _warn(faults.SENSOR_LATE, wrench.lag, mode)
    elif (m.suspect > PERSISTENCE or m.denied > STEEP) and mode.doubt == NONE:
        _warn(faults.SENSOR_DRIFT, max(abs(wrench.error), norm(wrench.side_error)), mode)
    return ALL_WELL


@kernel
def seems_off(m: SensorMonitor, estimate: ArmEstimate) -> bool:
    """Whether the joints feel another force across the surface, by enough for a warning."""
    wrench = estimate.wrench
    return abs(wrench.error) > max(SUSPECT * m.level, LEAST_ERROR + LASTING * wrench.blur)


@kernel
def seems_turned(m: SensorMonitor) -> bool:
    """On too little evidence for a warning, but enough to explain why the tool has strayed."""
    return m.denied > STEEP / 2


@kernel
def _denied_tilt(m: SensorMonitor, estimate: ArmEstimate) -> float:
    """If the sensor tilts a described surface steeply, the rad of it that the joints deny."""
    tilt = estimate.contact.normal - estimate.contact.described_normal
    if not (m.described and norm(tilt) > STEEP):
        return 0.0
    return -dot(estimate.wrench.side_error, tilt) / (max(m.level, LEAST_ERROR) * norm(tilt))


@kernel
def _warn(doubt: int, value: float, mode: ArmMode) -> None:
    mode.doubt = doubt
    mode.doubt_value = value
    mode.news = True
