"""The force loop under position commands. Its output is the rate of the commanded height h.

    ḣ = c (ω_f e + κ ė − ḟ*) + u + σ·ẋ*          u̇ + σ̇·ẋ* = β ω_f² c e          e = f − f*

c is the compliance of arm, tool and part together, so the loop is the same on foam and on steel.
u is the speed at which the surface rises, and σ its slope: a tilt that was learnt on one stroke is
right on the way back, and all round a bend. The sums run on the command, not on a measurement.

The two baselines have the same place, and get the same filter:

admittance     M ḧ + D ḣ + K δ = e, with δ the height over the touchdown. It is the law of
               ros2_control's admittance controller, where D = 2ζ √(M K).
velocity_pi    ḣ = kₚ e + kᵢ ∫e
"""

from compliant_control.control.arm_signals import Reference
from compliant_control.control.laws.force_loop import OVERSHOT, RETREAT, inward_speed
from compliant_control.control.laws.prediction import Prediction, forget, predict, without_relief
from compliant_control.control.phases import PRESS, SLIDE
from compliant_control.control.position_signals import PositionEstimate, PositionMode
from compliant_control.control.signals import enters
from compliant_control.kernels import ZERO, Struct, Vec, clip, dot, kernel, low_pass, tangent
from compliant_control.scenario.baselines import POSITION_LAWS

OWN, ADMITTANCE, VELOCITY_PI = range(len(POSITION_LAWS))
BASELINE_GAINS = ("mass", "damping", "stiffness", "force_gain", "force_integral")
RISE_LAGS = 12.0
"""Lags in `press` after which a force that is still off its target needs the integral."""
SLIDING = 0.02
"""m/s from which the integral goes into σ rather than u."""


class HeightLoop(Struct):
    """A baseline's gain that is negative is derived from c and ω_f, as ours are."""

    law: int
    prediction: Prediction
    bold: float = 1.0
    integral: float = 0.25  # β
    proportional: float = 0.0  # κ
    smoothing: float = 20.0  # The bandwidth of e, over ω_f.
    slope_share: float = 0.7
    gain: float = 1.0
    tilt_share: float = 0.0
    mass: float = -1.0
    damping: float = -1.0
    stiffness: float = 0.0
    force_gain: float = -1.0
    force_integral: float = -1.0

    error: float = 0.0  # e, low-passed.
    speed: float = 0.0  # u, or the admittance's ḣ.
    slope: Vec = ZERO  # σ
    height: float = 0.0  # δ
    correction: float = 0.0  # How far the feedback alone has moved the tool in.


@kernel
def rising_speed(
    loop: HeightLoop, mode: PositionMode, estimate: PositionEstimate, reference: Reference
) -> float:
    """ḣ in contact."""
    contact = estimate.contact
    dt = estimate.clock.dt
    w = mode.force_bandwidth * loop.gain
    c = contact.compliance
    risen = mode.phase != PRESS or contact.age > RISE_LAGS * mode.lag
    error = contact.force - (estimate.force_due if risen else reference.force)
    if enters(mode, PRESS):
        loop.error = error
        loop.speed = loop.height = 0.0
        loop.slope = ZERO
        forget(loop.prediction)
    relief = 0.0
    if loop.law == OWN:
        error = without_relief(loop.prediction, error)
        share = loop.bold * (1 - mode.backoff) ** 2
        slides = mode.phase == SLIDE
        relief = predict(loop.prediction, error * slides, reference.force_goal, share, dt)
    change = low_pass(loop.smoothing * w, dt) * (error - loop.error)
    loop.error += change
    e = loop.error
    integrates = mode.phase in (PRESS, SLIDE) and (
        risen or contact.force > OVERSHOT * reference.force_goal
    )
    drift = loop.speed + dot(loop.slope, reference.velocity)
    gained = loop.integral * w * w * c * e * dt
    usual = default_gains(w, c)
    if loop.law == ADMITTANCE:
        mass = _or(loop.mass, usual[0])
        damping = _or(loop.damping, usual[1])
        pull = e - loop.stiffness * loop.height
        loop.speed = (mass * loop.speed + dt * pull) / (mass + dt * damping)
        drift = gained = 0.0
        wanted = loop.speed
    elif loop.law == VELOCITY_PI:
        gained = _or(loop.force_integral, usual[4]) * e * dt
        wanted = _or(loop.force_gain, usual[3]) * e + drift
    else:
        wanted = c * (w * e + loop.proportional * change / dt) + drift
    ahead = -c * reference.force_rate * risen
    wanted += ahead
    speed = clip(wanted, min(drift, 0.0) - inward_speed(contact, reference), RETREAT)
    if integrates and speed == wanted and contact.force > reference.touch_force / 2:
        _integrate(loop, gained, tangent(reference.velocity, reference.normal))
    speed += c * relief / dt
    loop.height += speed * dt
    loop.correction -= (speed - ahead) * dt
    return speed


@kernel
def default_gains(w: float, c: float) -> tuple[float, float, float, float, float]:
    """BASELINE_GAINS, for a bandwidth ω_f and a compliance c."""
    return 1 / (20 * w * w * c), 1 / (w * c), 0.0, w * c, w * w * c / 4


@kernel
def _or(given: float, derived: float) -> float:
    return derived if given < 0 else given


@kernel
def _integrate(loop: HeightLoop, gained: float, velocity: Vec) -> None:
    share = loop.slope_share if loop.law == OWN else 0.0
    along = share / (dot(velocity, velocity) + SLIDING**2) * velocity
    loop.slope += gained * along
    loop.speed = clip(loop.speed + gained * (1 - dot(along, velocity)), -RETREAT, RETREAT)
