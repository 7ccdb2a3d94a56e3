"""Waves on a plane, of height h(u, v) = a (sin k u + sin k v)."""

import math

from compliant_control.kernels import Vec, cross, dot, kernel, perpendicular, unit

MOST_STEPS = 20


@kernel
def probe_waves(offset: Vec, up: Vec, a: float, k: float) -> tuple[float, Vec]:
    """The signed distance and the normal, by Newton's method for the nearest point."""
    first = perpendicular(up)
    second = cross(up, first)
    x, y, z = dot(offset, first), dot(offset, second), dot(offset, up)
    u, v, gap, h_u, h_v = x, y, 0.0, 0.0, 0.0
    for _ in range(MOST_STEPS):
        along_u, along_v = a * math.sin(k * u), a * math.sin(k * v)
        h_u, h_v, gap = a * k * math.cos(k * u), a * k * math.cos(k * v), z - along_u - along_v
        pull_u, pull_v = x - u + gap * h_u, y - v + gap * h_v
        if abs(pull_u) + abs(pull_v) < 1e-12:
            break
        # The floor keeps the step downhill beyond a hollow's centre of curvature.
        uu = h_u * h_u + max(1 + gap * k * k * along_u, 0.3)
        vv = h_v * h_v + max(1 + gap * k * k * along_v, 0.3)
        uv = h_u * h_v
        u += (vv * pull_u - uv * pull_v) / (uu * vv - uv * uv)
        v += (uu * pull_v - uv * pull_u) / (uu * vv - uv * uv)
    return gap * math.sqrt(1 + h_u * h_u + h_v * h_v), unit(up - h_u * first - h_v * second, up)
