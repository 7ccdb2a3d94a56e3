"""How fast the paddle rises to meet a ball that lands at the speed v, and how it tilts.

From one impact to the next, v⁺ = e v + (1 + e) u. To reach the height h takes v* = √(2 g h).

    impact    u = κ₀ v* + K (v* − v)           κ₀ = (1 − e) / (1 + e)
    mirror    z = −κ₀ b                        b: the ball's height above the plane of impact
    energy    z = −(κ₀ + kₑ (η* − η)) b        η = ½ ḃ² + g b,  η* = g h
    catch     z = +κ_c b                       the paddle gives way

A mirror z = −κ b meets the ball in the plane, at u = κ v. K and kₑ follow from one `gain`, the
share of an error that each bounce removes. The plain mirror removes none: it keeps the height that
it is given, and only if e is exact.
"""

import math

import numpy as np

from compliant_control.applications.juggling.impact import Ball
from compliant_control.kernels import Matrix, Vec

GIVE = 0.15
"""κ_c. A paddle that gave way faster would run out of room, and strike again as it stops."""
MOST_CORRECTION = 0.12
"""The most by which feedback changes u / v, so that a new height takes no violent stroke."""
SHORTEST_FLIGHT = 0.3
"""Seconds. The tilt treats lower bounces as this long, and so balances a ball that lies still."""
STEEPEST = 0.2
"""The largest slope of the paddle, so that a stray ball asks for no violent tilt."""


def mirror_ratio(restitution: float) -> float:
    """κ₀, at which the paddle gives back what an impact takes."""
    return (1 - restitution) / (1 + restitution)


def impact_gain(restitution: float, gain: float) -> float:
    """K."""
    return (restitution - 1 + gain) / (1 + restitution)


def impact_law(speed: float, wanted: float, restitution: float, feedback: float) -> float:
    """u. Its first term is the reference, without which the ball would settle too low."""
    return mirror_ratio(restitution) * wanted + feedback * (wanted - speed)


def energy_ratio(speed: float, wanted: float, restitution: float, gain: float) -> float:
    """κ₀ + kₑ (η* − η), with kₑ = gain / (2 (1 + e) η*)."""
    return mirror_ratio(restitution) + gain * (1 - (speed / wanted) ** 2) / (2 + 2 * restitution)


def stroke_ratio(law: str, speed: float, wanted: float, restitution: float, gain: float) -> float:
    """u / v under a law."""
    usual = mirror_ratio(restitution)
    if law == "catch":
        return -GIVE
    if law == "mirror":
        return usual
    if law == "energy":
        ratio = energy_ratio(speed, wanted, restitution, gain)
    else:
        feedback = impact_gain(restitution, gain)
        ratio = impact_law(speed, wanted, restitution, feedback) / max(speed, 1e-3)
    return min(max(ratio, usual - MOST_CORRECTION), usual + MOST_CORRECTION)


def slopes(landing: Ball, center: Vec, rising: float, gravity: float, gain: float) -> Vec:
    """The paddle's normal, scaled to z = 1, that sends the ball `gain` of the way to the centre.

    A frictionless impact pushes along the normal alone, so that is the direction of ḃ⁺ − ḃ.
    """
    least = gravity * SHORTEST_FLIGHT
    flight = max(2 * rising, least) / gravity
    change = (gain / flight) * (center - landing.position) - landing.velocity
    kick = max(rising - landing.velocity.z, least, math.hypot(change.x, change.y) / STEEPEST)
    return Vec(change.x / kick, change.y / kick, 1.0)


def closed_loop(restitution: float, feedback: float) -> Matrix:
    """A − B K of the impact law: what one bounce makes of an error in v."""
    return np.array([[restitution - (1 + restitution) * feedback]])


def is_stable(bounce_map: Matrix) -> bool:
    """Whether errors die out: a map needs its eigenvalues inside the unit circle."""
    return bool(np.abs(np.linalg.eigvals(bounce_map)).max() < 1)
