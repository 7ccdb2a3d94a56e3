"""Arcs and helices, as chords. Lengths are in metres."""

import math

import numpy as np

from compliant_control.scenario.toolpath.source import MAX_POINTS, Array

CHORD_ERROR = 1e-5
LARGEST_STEP = math.radians(3)
SAME = 1e-9
"""Points that are nearer than this are one."""
ROUNDING = 1e-4
"""How far an arc's end may lie off its circle, beside a thousandth of the radius."""


def sample_arc(start: Array, end: Array, center: Array, axis: Array, turns: int = 1) -> Array:
    """The points after `start`, anticlockwise about the unit `axis`. The last one is `end`.

    An arc that ends where it began is a full circle. Raises ValueError if there is no such arc.
    """
    first = _across(start - center, axis)
    last = _across(end - center, axis)
    radius = float(np.linalg.norm(first))
    growth = float(np.linalg.norm(last)) - radius
    if radius < SAME or abs(growth) > ROUNDING + 1e-3 * radius:
        raise ValueError(
            f"the arc begins {1e3 * radius:.3f} mm from its centre, and ends "
            f"{1e3 * (radius + growth):.3f} mm from it."
        )
    out = first / radius
    ahead = np.cross(axis, out)
    sweep = math.atan2(last @ ahead, last @ out) % math.tau
    if np.linalg.norm(last - first) < SAME:
        sweep = math.tau
    sweep += math.tau * (turns - 1)
    step = min(LARGEST_STEP, math.sqrt(8 * CHORD_ERROR / radius))
    count = max(math.ceil(sweep / step - 1e-9), 1)
    if count > MAX_POINTS:
        raise ValueError(f"the arc takes over {MAX_POINTS} points.")
    done = np.arange(1, count + 1)[:, None] / count
    radial = np.cos(sweep * done) * out + np.sin(sweep * done) * ahead
    points = (
        start - first + (radius + growth * done) * radial + done * ((end - start) @ axis) * axis
    )
    points[-1] = end
    return points


def center_by_radius(start: Array, end: Array, radius: float, axis: Array) -> Array:
    """The centre of an arc of up to half a turn, or of more if the radius is negative."""
    chord = _across(end - start, axis)
    half = float(np.linalg.norm(chord)) / 2
    if half < SAME or half > abs(radius) + ROUNDING:
        raise ValueError(
            f"a radius of {1e3 * abs(radius):.3f} mm defines no arc between points that are "
            f"{2e3 * half:.3f} mm apart."
        )
    rise = math.copysign(math.sqrt(max(radius**2 - half**2, 0)), radius)
    return start + chord / 2 + rise * np.cross(axis, chord) / (2 * half)


def _across(vector: Array, axis: Array) -> Array:
    return vector - (vector @ axis) * axis
