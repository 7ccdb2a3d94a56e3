"""A surface as its signed distance φ(x): zero on it, and positive outside the material.

Each round surface lies at a fixed radius from a core: a point (sphere), a line (cylinder) or a
circle (torus). So φ = side · (distance from the core − radius), and ∇φ is the outward normal.
A mesh's φ is a smooth field fitted to its facets.
"""

import math
from functools import partial

from compliant_control.kernels import (
    ZERO,
    Portable,
    Vec,
    as_vec,
    cross,
    dot,
    kernel,
    norm,
    perpendicular,
    tangent,
    unit,
)
from compliant_control.scenario import task
from compliant_control.task.curves import direction
from compliant_control.task.facets import NO_FACETS, Facets
from compliant_control.task.field import NO_FIELD, Field, probe_field
from compliant_control.task.waves import probe_waves

PLANE, SPHERE, CYLINDER, TORUS, WAVES, MESH = range(6)
UP = Vec(0.0, 0.0, 1.0)
NUDGE = 1e-5
"""Metres over which the normal is differenced, where its rate has no short formula."""


class Surface(Portable):
    """Any kind of surface, in the root frame. Each kind reads only its own fields."""

    kind: int
    center: Vec  # A point of the plane, or the centre of the core.
    axis: Vec = UP  # The plane's normal, or the core's axis.
    radius: float = 0.0
    ring_radius: float = 0.0
    side: float = 1.0  # −1 where the surface is concave.
    amplitude: float = 0.0  # Of waves.
    wavenumber: float = 0.0
    half_length: Vec = ZERO  # From the centre of a plane that has a size, to two of its sides.
    half_width: Vec = ZERO
    facets: Facets = NO_FACETS  # Of a mesh. `probe` reads only its smooth field.
    field: Field = NO_FIELD


def shape(settings: task.SurfaceSettings) -> Surface:
    """A surface that a formula describes."""
    if isinstance(settings, task.Waves):
        wavenumber = 2 * math.pi / settings.wavelength
        return Surface(
            kind=WAVES,
            center=as_vec(settings.point),
            axis=direction(settings.normal),
            amplitude=math.tan(settings.slope) / (math.sqrt(2) * wavenumber),
            wavenumber=wavenumber,
        )
    if isinstance(settings, task.Plane):
        normal = direction(settings.normal)
        along = unit(tangent(as_vec(settings.direction), normal), ZERO)
        length, width = settings.size or (0.0, 0.0)
        return Surface(
            kind=PLANE,
            center=as_vec(settings.point),
            axis=normal,
            half_length=length / 2 * along,
            half_width=width / 2 * cross(normal, along),
        )
    if not isinstance(settings, task.Round):
        raise TypeError(f"No geometry for a surface of type {settings.type}.")
    rounded = partial(
        Surface, center=as_vec(settings.center), side=-1.0 if settings.concave else 1.0
    )
    if isinstance(settings, task.Cylinder):
        return rounded(kind=CYLINDER, axis=direction(settings.axis), radius=settings.radius)
    if isinstance(settings, task.Torus):
        return rounded(
            kind=TORUS,
            axis=direction(settings.axis),
            radius=settings.tube_radius,
            ring_radius=settings.radius,
        )
    return rounded(kind=SPHERE, radius=settings.radius)


@kernel
def _from_core(surface: Surface, x: Vec) -> Vec:
    """From the nearest point of the core to x."""
    offset = x - surface.center
    if surface.kind == CYLINDER:
        return tangent(offset, surface.axis)
    if surface.kind == TORUS:
        outward = unit(tangent(offset, surface.axis), perpendicular(surface.axis))
        return offset - surface.ring_radius * outward
    return offset


@kernel
def probe(surface: Surface, x: Vec) -> tuple[float, Vec]:
    """φ(x) and the unit normal ∇φ(x). On the core itself, any normal."""
    if surface.kind == PLANE:
        return dot(x - surface.center, surface.axis), surface.axis
    if surface.kind == MESH:
        return probe_field(surface.field, x)
    if surface.kind == WAVES:
        return probe_waves(x - surface.center, surface.axis, surface.amplitude, surface.wavenumber)
    ray = _from_core(surface, x)
    normal = unit(ray, perpendicular(surface.axis))
    return surface.side * (norm(ray) - surface.radius), surface.side * normal


@kernel
def normal_rate(surface: Surface, x: Vec, velocity: Vec) -> Vec:
    """∇²φ(x) ẋ: how fast the normal turns under a point that moves."""
    if surface.kind == PLANE:
        return ZERO
    if surface.kind >= WAVES:
        nudge = NUDGE * unit(velocity, ZERO)
        turn = probe(surface, x + nudge)[1] - probe(surface, x - nudge)[1]
        return norm(velocity) / (2 * NUDGE) * turn
    ray = _from_core(surface, x)
    ray_rate = velocity
    if surface.kind == CYLINDER:
        ray_rate = tangent(velocity, surface.axis)
    elif surface.kind == TORUS:
        outward = tangent(x - surface.center, surface.axis)
        around = unit(cross(surface.axis, outward), ZERO)
        ray_rate -= surface.ring_radius / max(norm(outward), 1e-6) * dot(velocity, around) * around
    return surface.side / max(norm(ray), 1e-6) * tangent(ray_rate, unit(ray, ZERO))
