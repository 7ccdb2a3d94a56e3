"""Plots in space, in the part's frame, that open with all of their content in view."""

from collections.abc import Sequence

import numpy as np

from compliant_control.kernels import Array, Matrix
from compliant_control.recording.plan import Plan
from compliant_control.report.charts import Spec, chart_3d, numbers, xyz
from compliant_control.task.frame import PartFrame


class PartView:
    """Makes traces of what is given in the root frame."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._frame = PartFrame.of(plan.scenario)

    def xyz(self, points: Matrix) -> Spec:
        """The coordinates of a trace."""
        return xyz(self._frame.points_in_part(points))

    def workpiece(self, opacity: float) -> list[Spec]:
        """The described surface, if there is one."""
        if self._plan.scenario.surface.type == "unknown":
            return []
        vertices, triangles = self._plan.mesh
        mesh = {
            "type": "mesh3d",
            **self.xyz(vertices),
            **dict(zip("ijk", triangles.T.tolist(), strict=True)),
            "color": "#c3cfdc",
            "lighting": {"ambient": 0.75, "diffuse": 0.45, "specular": 0.05},
            "flatshading": True,
            "opacity": opacity,
            "hoverinfo": "skip",
        }
        return [mesh]

    def lines(self, name: str, lines: Sequence[Matrix], colour: str) -> Spec:
        """Several lines under one name."""
        gap = np.full((1, 3), np.nan)
        points = np.vstack([gap, *(part for line in lines for part in (line, gap))])[1:-1]
        style = {"mode": "lines", "line": {"color": colour, "width": 2}, "hoverinfo": "skip"}
        return {"type": "scatter3d", "name": name, **self.xyz(points), **style}

    def dots(self, name: str, points: Matrix, colour: str, size: float, **marker: str) -> Spec:
        """Points in one colour. `marker` is plotly's, such as a symbol."""
        hover = "%{fullData.name}<br>%{x:.4f}, %{y:.4f}, %{z:.4f} m<extra></extra>"
        style = {"marker": {"size": size, "color": colour, **marker}, "hovertemplate": hover}
        return {"type": "scatter3d", "name": name, "mode": "markers", **self.xyz(points), **style}

    def coloured(
        self, points: Matrix, values: Array, title: str, span: Sequence[float], size: float
    ) -> Spec:
        """Points with a colour bar, which runs over `span`."""
        marker = {
            "size": size,
            "color": numbers(values, 3),
            "colorscale": "Viridis",
            "cmin": span[0],
            "cmax": span[1],
            "colorbar": {"title": {"text": title}, "thickness": 14, "len": 0.7},
        }
        hover = (
            f"{title}: %{{marker.color:.2f}}<br>%{{x:.4f}}, %{{y:.4f}}, %{{z:.4f}} m<extra></extra>"
        )
        style = {"mode": "markers", "marker": marker, "hovertemplate": hover, "showlegend": False}
        return {"type": "scatter3d", **self.xyz(points), **style}

    def chart(self, traces: Sequence[Spec], normals: Matrix, height: int) -> Spec:
        """Seen from the side that the normals face."""
        outward = np.nan_to_num(normals).mean(axis=0) @ self._frame.rotation
        spec = chart_3d(traces, height, outward, hovermode="closest")
        spec["layout"]["legend"]["itemsizing"] = "constant"
        return spec


def colour_span(values: Array, least: float) -> tuple[float, float]:
    """Their range, and at least that share of their size, so that noise does not fill it."""
    middle = (values.min() + values.max()) / 2
    half = max(np.ptp(values), least * abs(middle), 1e-3) / 2
    return float(middle - half), float(middle + half)
