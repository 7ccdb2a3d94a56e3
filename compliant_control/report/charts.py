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


def chart_3d(traces: Sequence[Spec], height: int, camera: Spec, **layout: Any) -> Spec:
    """A plot in space, in metres and to scale."""
    axes = {f"{name}axis": axis(f"{name} (m)", nticks=5) for name in "xyz"}
    scene = {**axes, "aspectmode": "data", "camera": camera}
    return chart(traces, height, scene=scene, margin={"l": 0, "r": 0, "t": 24, "b": 0}, **layout)


def extent(*series: Array) -> list[float]:
    """An axis range that holds all the finite values, with a margin."""
    values = np.concatenate(series)
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    margin = 0.08 * (high - low) or 1.0
    return [low - margin, high + margin]
