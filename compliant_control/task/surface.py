"""A surface as its signed distance φ(x): zero on it, and positive outside the material.

Each round surface lies at a fixed radius from a core: a point (sphere), a line (cylinder) or a
circle (torus). So φ = side · (distance from the core − radius), and ∇φ is the outward normal.
"""

from compliant_control.kernels import Struct, kernel
from compliant_control.kernels.vec import (
    ZERO,
    Vec,
    as_vec,
    cross,
    dot,
    norm,
    perpendicular,
    tangent,
    unit,
)
from compliant_control.scenario import task

PLANE, SPHERE, CYLINDER, TORUS = range(4)
UP = Vec(0.0, 0.0, 1.0)


class Surface(Struct):
    kind: int
    center: Vec  # A point of the plane, or the centre of the core.
    axis: Vec = UP  # The plane's normal, or the core's axis.
    radius: float = 0.0
    ring_radius: float = 0.0
    side: float = 1.0  # −1 where the surface is concave.


def make_surface(settings: task.SurfaceSettings) -> Surface:
    if isinstance(settings, task.Plane):
        return Surface(kind=PLANE, center=as_vec(settings.point), axis=direction(settings.normal))
    if not isinstance(settings, task.Round):
        raise TypeError(f"No geometry for a surface of type {settings.type}.")
    side = -1.0 if settings.concave else 1.0
    surface = Surface(
        kind=SPHERE, center=as_vec(settings.center), radius=settings.radius, side=side
    )
    if isinstance(settings, task.Cylinder):
        surface.kind, surface.axis = CYLINDER, direction(settings.axis)
    elif isinstance(settings, task.Torus):
        surface.kind, surface.axis = TORUS, direction(settings.axis)
        surface.radius, surface.ring_radius = settings.tube_radius, settings.radius
    return surface


def direction(vector: task.Point) -> Vec:
    """A direction setting as a unit vector."""
    return as_vec(vector) / sum(part * part for part in vector) ** 0.5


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
    ray = _from_core(surface, x)
    normal = unit(ray, perpendicular(surface.axis))
    return surface.side * (norm(ray) - surface.radius), surface.side * normal


@kernel
def normal_rate(surface: Surface, x: Vec, velocity: Vec) -> Vec:
    """∇²φ(x) ẋ: how fast the normal turns under a point that moves."""
    if surface.kind == PLANE:
        return ZERO
    ray, ray_rate = _from_core(surface, x), velocity
    if surface.kind == CYLINDER:
        ray_rate = tangent(velocity, surface.axis)
    elif surface.kind == TORUS:
        outward = tangent(x - surface.center, surface.axis)
        around = unit(cross(surface.axis, outward), ZERO)
        ray_rate -= surface.ring_radius / max(norm(outward), 1e-6) * dot(velocity, around) * around
    return surface.side / max(norm(ray), 1e-6) * tangent(ray_rate, unit(ray, ZERO))
