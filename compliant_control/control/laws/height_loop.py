"""The force loop under position commands. Its output is the rate of the commanded height h.

    ḣ = c (ω_f r̄ + ȧ − ḟ*) + u + σ·ẋ*          u̇ + σ̇·ẋ* = ¼ ω_f² c r̄

c is the compliance of arm, tool and part together, so the loop is the same on foam and on steel.
a cancels what can be foreseen of the error f − f*, and r̄ is the error without that, low-passed:
see prediction.py. u is the speed at which the surface rises, and σ its slope: a tilt that was
learnt on one stroke is right on the way back. The sums run on the command, not on a measurement.

The two baselines have the same place, and get the same ē = f − f*, low-passed, and the same ḟ*:

admittance     M ḧ + D ḣ + K δ = ē, with δ the height over the touchdown. It is the law of
               ros2_control's admittance controller, where D = 2ζ √(M K).
velocity_pi    ḣ = kₚ ē + kᵢ ∫ē
"""

from compliant_control.control.arm_signals import Reference
from compliant_control.control.laws.force_loop import (
    FASTEST_INWARD,
    OVERSHOT,
    RETREAT,
    inward_speed,
)
from compliant_control.control.laws.prediction import Prediction, forget, predict, without_relief
from compliant_control.control.phases import PRESS, SLIDE
from compliant_control.control.position_signals import PositionEstimate, PositionMode
from compliant_control.control.signals import enters
from compliant_control.kernels import ZERO, Struct, Vec, clip, dot, kernel, low_pass, tangent
from compliant_control.scenario.baselines import POSITION_LAWS

OWN, ADMITTANCE, VELOCITY_PI = range(len(POSITION_LAWS))
BASELINE_GAINS = ("mass", "damping", "stiffness", "force_gain", "force_integral")
SMOOTHING = 9.0
"""The bandwidth of the error's low-pass, over ω_f. It keeps the loop off the arm's modes."""
NOISE_PEAK = 6.0
"""Over the noise's standard deviation."""
RISE_LAGS = 12.0
"""Lags of contact after which a force that is still off its target needs the integral."""
SLOPE_SHARE = 0.7
"""The share of the integral that goes into σ rather than u,"""
SLIDING = 0.02
"""from so many m/s on."""


class HeightLoop(Struct):
    """A baseline's gain that is negative has its default."""

    law: int
    prediction: Prediction
    most_jerk: float  # Of the tool, m/s³.
    mass: float = -1.0
    damping: float = -1.0
    stiffness: float = 0.0
    force_gain: float = -1.0
    force_integral: float = -1.0

    rough_error: float = 0.0
    error: float = 0.0  # r̄ or ē
    speed: float = 0.0  # u, or the admittance's ḣ.
    slope: Vec = ZERO  # σ
    height: float = 0.0  # δ
    correction: float = 0.0  # How far the feedback alone has moved the tool in.


@kernel
def default_gains(w: float, c: float) -> tuple[float, float, float, float, float]:
    """BASELINE_GAINS, for a bandwidth ω_f and a compliance c. The last two are ours as well."""
    return 1 / (20 * w * w * c), 1 / (w * c), 0.0, w * c, w * w * c / 4


@kernel
def rising_speed(
    loop: HeightLoop, mode: PositionMode, estimate: PositionEstimate, reference: Reference
) -> float:
    """ḣ in contact."""
    contact = estimate.contact
    dt = estimate.clock.dt
    c = contact.compliance
    risen = mode.phase != PRESS or contact.age > RISE_LAGS * mode.lag
    error = contact.force - (estimate.force_due if risen else reference.force)
    if enters(mode, PRESS):
        loop.error = loop.rough_error = error
        loop.speed = loop.height = 0.0
        loop.slope = ZERO
        forget(loop.prediction)
    w = mode.force_bandwidth
    bearable = _bearable_bandwidth(loop, w, estimate)
    relieving = 0.0
    if loop.law == OWN:
        error = without_relief(loop.prediction, error)
        seen = error if mode.phase == SLIDE and not mode.searching else 0.0
        share = (1 - mode.backoff) ** 2 * (bearable > 2 * SMOOTHING * w)
        relieving = c * predict(loop.prediction, seen, reference.force_goal, share, dt) / dt
    loop.rough_error += low_pass(SMOOTHING * w, dt) * (error - loop.rough_error)
    loop.error += low_pass(bearable, dt) * (loop.rough_error - loop.error)

    mass, damping, _, gain, integral = default_gains(w, c)
    drift = 0.0
    if loop.law == ADMITTANCE:
        mass = _or(loop.mass, mass)
        pull = loop.error - loop.stiffness * loop.height
        wanted = loop.speed = (mass * loop.speed + dt * pull) / (
            mass + dt * _or(loop.damping, damping)
        )
    else:
        drift = loop.speed + dot(loop.slope, reference.velocity)
        wanted = _or(loop.force_gain, gain) * loop.error + drift
    ahead = -c * reference.force_rate * risen
    # A surface that falls away from a sliding tool is followed at the loop's whole gain.
    following = min(w * c * reference.force_goal, FASTEST_INWARD) * (mode.phase == SLIDE)
    inward = min(drift, 0.0) - max(inward_speed(contact, reference), following)
    speed = clip(wanted + ahead, inward, RETREAT)

    free = speed == wanted + ahead and contact.force > reference.touch_force / 2
    due = risen or contact.force > OVERSHOT * reference.force_goal
    if loop.law != ADMITTANCE and mode.phase in (PRESS, SLIDE) and free and due:
        gained = _or(loop.force_integral, integral) * loop.error * dt
        _integrate(loop, gained, tangent(reference.velocity, reference.normal))
    speed += relieving + contact.dither
    loop.height += speed * dt
    loop.correction -= (speed - ahead) * dt
    return speed


@kernel
def _bearable_bandwidth(loop: HeightLoop, w: float, estimate: PositionEstimate) -> float:
    """Of a second low-pass, that keeps the sensor's noise within the jerk limit on a soft part."""
    shaking = NOISE_PEAK * estimate.wrench.noise * estimate.contact.compliance * SMOOTHING * w * w
    return max(loop.most_jerk / max(shaking, 1e-9), SMOOTHING * w / 2)


@kernel
def _or(given: float, derived: float) -> float:
    return derived if given < 0 else given


@kernel
def _integrate(loop: HeightLoop, gained: float, velocity: Vec) -> None:
    share = SLOPE_SHARE if loop.law == OWN else 0.0
    along = share / (dot(velocity, velocity) + SLIDING**2) * velocity
    loop.slope += gained * along
    loop.speed = clip(loop.speed + gained * (1 - dot(along, velocity)), -RETREAT, RETREAT)
