"""Plots as the plain data that plotly.js reads, in the few forms that all its versions share."""

import html
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from compliant_control.kernels import Array, Matrix
from compliant_control.report.thinning import keep_peaks

Spec = dict[str, Any]

INK = "#1c2733"
GREY = "#8795a4"
GRID = "#e7ebf0"
BLUE = "#1565c0"
SKY = "#8fc1f0"
ORANGE = "#e8820c"
GREEN = "#159a73"
RED = "#c62828"
FONT = {"family": "system-ui, sans-serif", "size": 12, "color": INK}
POINTS = 6000
"""The most samples in a line."""
DISTANCE = 1.5
"""From the camera to the middle of a 3D plot's box, in its diagonals. The lens takes in 45°."""
THINNEST = 0.12
"""The least side of that box, as a share of its longest."""
CENTER = {"x": 0, "y": 0, "z": -0.15}
"""What the camera looks at: below the middle, as the near side looks larger and has the labels."""


def label(text: str) -> str:
    """Text that plotly shows as it is, and does not read as markup."""
    return html.escape(text, quote=False).replace("%{", "%&#123;")


def numbers(values: Any, decimals: int | None = None) -> list[float | None]:
    """Short numbers for JSON, by default to six digits of the largest. None makes a gap."""
    array = np.asarray(values, dtype=float)
    if decimals is None:
        largest = np.abs(array[np.isfinite(array)]).max(initial=1e-9)
        decimals = max(5 - math.floor(math.log10(largest)), 3)
    rounded = (round(value, decimals) for value in array.tolist())
    return [value if math.isfinite(value) else None for value in rounded]


def line(name: str, x: Array, y: Array, colour: str, most: int = POINTS, **style: Any) -> Spec:
    """A line of at most `most` samples, with its peaks kept. `style` is plotly's, such as dash."""
    kept = keep_peaks(y, most)
    return {
        "type": "scatter",
        "mode": "lines",
        "name": label(name),
        "x": numbers(x[kept], 5),
        "y": numbers(y[kept]),
        "line": {"color": colour, "width": 1.5, **style},
    }


def level(name: str, x: Array, heights: Sequence[float], colour: str = RED) -> Spec:
    """Dashed horizontal lines across the range of x, under one name."""
    xs = np.array([[x[0], x[-1], np.nan] for _ in heights]).ravel()
    ys = np.array([[height, height, np.nan] for height in heights]).ravel()
    return {**line(name, xs, ys, colour, dash="dash", width=1), "hoverinfo": "skip"}


def band(start: float, end: float, colour: str) -> Spec:
    """A shaded stretch of the x axis."""
    place = {"x0": start, "x1": end, "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    return {"type": "rect", **place, "fillcolor": colour, "line": {"width": 0}}


def axis(title: str, **more: Any) -> Spec:
    """An axis with a title and the usual grid."""
    return {"title": {"text": label(title)}, "gridcolor": GRID, "zerolinecolor": "#ccd4dd", **more}


def chart(traces: Sequence[Spec], height: int = 260, **layout: Any) -> Spec:
    """A plot of the traces, `height` pixels high. `layout` goes over the usual one."""
    usual = {
        "height": height,
        "font": FONT,
        "margin": {"l": 96, "r": 16, "t": 34, "b": 44},
        "showlegend": True,
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
        "hovermode": "x unified",
        "hoverlabel": {"namelength": -1},
    }
    return {"data": list(traces), "layout": usual | layout}


def xyz(points: Matrix) -> Spec:
    """Points as the coordinates of a 3D trace, to 10 µm."""
    return {name: numbers(points[:, i], 5) for i, name in enumerate("xyz")}


def chart_3d(traces: Sequence[Spec], height: int, outward: Array, **layout: Any) -> Spec:
    """In metres and to scale, seen from `outward`, and askew across the longer side.

    Plotly's own scaling keeps the box's volume, so a flat part would overflow the picture.
    """
    points = np.vstack([np.array([t[name] for name in "xyz"], float).T for t in traces])
    low = np.nanmin(points, axis=0)
    high = np.nanmax(points, axis=0)
    sides = 1.06 * np.maximum(high - low, THINNEST * max((high - low).max(), 0.01))
    askew = np.array([-0.3, -0.8, 0.6] if sides[0] >= sides[1] else [-0.8, -0.3, 0.6])
    eye = outward + askew - outward * (askew @ outward)
    eye *= DISTANCE * np.sqrt(3) / np.linalg.norm(eye)
    scene = {
        "aspectmode": "manual",
        "aspectratio": _by_axis(sides / np.linalg.norm(sides) * np.sqrt(3)),
        "camera": {"eye": _by_axis(eye), "center": CENTER},
    }
    for name, middle, side in zip("xyz", (low + high) / 2, sides, strict=True):
        ticks = 2 + int(4 * side / sides.max())
        span = [middle - side / 2, middle + side / 2]
        scene[f"{name}axis"] = axis(f"{name} (m)", range=span, nticks=ticks)
    return chart(traces, height, scene=scene, margin={"l": 0, "r": 0, "t": 24, "b": 0}, **layout)


def _by_axis(vector: Array) -> Spec:
    return dict(zip("xyz", vector.tolist(), strict=True))


def extent(*series: Array) -> list[float]:
    """An axis range that holds all the finite values, with a margin."""
    values = np.concatenate(series)
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    margin = 0.08 * (high - low) or 1.0
    return [low - margin, high + margin]
