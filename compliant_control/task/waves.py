"""Waves on a plane, of height h(u, v) = a (sin k u + sin k v)."""

import math

from compliant_control.kernels import Vec, cross, dot, kernel, perpendicular, unit

MOST_STEPS = 20
"""Of Newton's method, which needs few near the surface. This bounds a cycle's time."""


@kernel
def probe_waves(offset: Vec, up: Vec, a: float, k: float) -> tuple[float, Vec]:
    """The signed distance and the normal, by Newton's method for the nearest point."""
    first = perpendicular(up)
    second = cross(up, first)
    u = x = dot(offset, first)
    v = y = dot(offset, second)
    z = dot(offset, up)
    gap = h_u = h_v = 0.0
    for _ in range(MOST_STEPS):
        along_u = a * math.sin(k * u)
        along_v = a * math.sin(k * v)
        h_u = a * k * math.cos(k * u)
        h_v = a * k * math.cos(k * v)
        gap = z - along_u - along_v
        pull_u = x - u + gap * h_u
        pull_v = y - v + gap * h_v
        if abs(pull_u) + abs(pull_v) < 1e-12:
            break
        # The floor keeps the step downhill beyond a hollow's centre of curvature.
        uu = h_u * h_u + max(1 + gap * k * k * along_u, 0.3)
        vv = h_v * h_v + max(1 + gap * k * k * along_v, 0.3)
        uv = h_u * h_v
        u += (vv * pull_u - uv * pull_v) / (uu * vv - uv * uv)
        v += (uu * pull_v - uv * pull_u) / (uu * vv - uv * uv)
    return gap * math.sqrt(1 + h_u * h_u + h_v * h_v), unit(up - h_u * first - h_v * second, up)
