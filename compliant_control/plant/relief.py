"""Waves, breathing and a seam, which raise any true surface along its normal.

    height = a sin(k·x) + b sin(ω t) + s S(u + ½) + w S(1 − |u|)          u = (y − y₀) / width

k runs along the root's (1, 1, 1), so that a level part and an upright one both have waves. S is
the minimum-jerk step from 0 to 1, s the height of a step and w that of a weld bead.
"""

import math

from compliant_control.kernels import Struct, Vec, dot, kernel, minimum_jerk, tangent, unit
from compliant_control.scenario.hardware import ReliefSettings


class Relief(Struct):
    """The constants of the formula above, in SI units."""

    waves: float  # a
    wavevector: Vec  # k
    breathing: float  # b
    frequency: float  # ω
    step: float  # s
    bead: float  # w
    seam: float  # y₀
    width: float


def make_relief(settings: ReliefSettings) -> Relief:
    """The waves have their stated length on a surface that faces along one of the root's axes."""
    wavenumber = 2 * math.pi / settings.wavelength / math.sqrt(2)
    return Relief(
        waves=settings.waves,
        wavevector=wavenumber * Vec(1.0, 1.0, 1.0),
        breathing=settings.breathing,
        frequency=2 * math.pi * settings.breathing_rate,
        step=settings.step,
        bead=settings.bead,
        seam=settings.seam,
        width=settings.seam_width,
    )


@kernel
def raised(relief: Relief, time: float, x: Vec, distance: float, normal: Vec) -> tuple[float, Vec]:
    """The distance of x from the raised surface, and its normal, from those of the bare one."""
    if relief.breathing > 0:
        distance -= relief.breathing * math.sin(relief.frequency * time)
    if relief.step != 0 or relief.bead > 0:
        distance, normal = _over_seam(relief, x.y - relief.seam, distance, normal)
    if relief.waves > 0:
        phase = dot(relief.wavevector, x - distance * normal)
        slope = relief.waves * math.cos(phase) * tangent(relief.wavevector, normal)
        return distance - relief.waves * math.sin(phase), unit(normal - slope, normal)
    return distance, normal


@kernel
def _over_seam(relief: Relief, y: float, distance: float, normal: Vec) -> tuple[float, Vec]:
    step, step_slope, _ = minimum_jerk(y + relief.width / 2, relief.width)
    bead, bead_slope, _ = minimum_jerk(relief.width - abs(y), relief.width)
    slope = relief.step * step_slope - math.copysign(relief.bead * bead_slope, y)
    tilted = unit(normal - slope * tangent(Vec(0.0, 1.0, 0.0), normal), normal)
    return distance - relief.step * step - relief.bead * bead, tilted


@kernel
def reach_of(relief: Relief) -> float:
    """The most by which it raises or lowers the surface, in metres."""
    return relief.waves + relief.breathing + abs(relief.step) + relief.bead


@kernel
def rising_speed(relief: Relief, time: float) -> float:
    """m/s at which breathing lifts the surface."""
    return relief.breathing * relief.frequency * math.cos(relief.frequency * time)
