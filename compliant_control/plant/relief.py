"""Waves and breathing, which raise any true surface along its normal.

    height = a sin(k·x) + b sin(ω t)

k runs along the root's (1, 1, 1), so that a level part and an upright one both have waves.
"""

import math

from compliant_control.kernels import Struct, Vec, dot, kernel, tangent, unit
from compliant_control.scenario.hardware import ReliefSettings


class Relief(Struct):
    """The constants of the formula above, in SI units."""

    waves: float  # a
    wavevector: Vec  # k
    breathing: float  # b
    frequency: float  # ω


def make_relief(settings: ReliefSettings) -> Relief:
    """The waves have their stated length on a surface that faces along one of the root's axes."""
    wavenumber = 2 * math.pi / settings.wavelength / math.sqrt(2)
    return Relief(
        waves=settings.waves,
        wavevector=wavenumber * Vec(1.0, 1.0, 1.0),
        breathing=settings.breathing,
        frequency=2 * math.pi * settings.breathing_rate,
    )


@kernel
def raised(relief: Relief, time: float, x: Vec, distance: float, normal: Vec) -> tuple[float, Vec]:
    """The distance of x from the raised surface, and its normal, from those of the bare one."""
    if relief.breathing > 0:
        distance -= relief.breathing * math.sin(relief.frequency * time)
    if relief.waves > 0:
        phase = dot(relief.wavevector, x - distance * normal)
        slope = relief.waves * math.cos(phase) * tangent(relief.wavevector, normal)
        return distance - relief.waves * math.sin(phase), unit(normal - slope, normal)
    return distance, normal


@kernel
def rising_speed(relief: Relief, time: float) -> float:
    """m/s at which breathing lifts the surface."""
    return relief.breathing * relief.frequency * math.cos(relief.frequency * time)
