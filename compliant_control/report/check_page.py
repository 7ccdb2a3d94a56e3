"""The page of a check: what it found, slices of configuration space, and the use of each limit."""

from pathlib import Path

import numpy as np

from compliant_control.cspace.check import Check, Verdict
from compliant_control.cspace.course import Station
from compliant_control.cspace.demands import Demands
from compliant_control.cspace.rules import ILL_CONDITIONED, USABLE, conditions
from compliant_control.cspace.slices import WITHIN, cut
from compliant_control.kernels import Array
from compliant_control.report import charts, frame
from compliant_control.report.charts import BLUE, GREEN, GREY, INK, ORANGE, RED, SKY, Spec
from compliant_control.report.files import write_new
from compliant_control.report.frame import Html

JOINT_COLOURS = (BLUE, ORANGE, GREEN, INK, SKY, "#8e44ad", GREY)
SHADES = [[0, "#e57373"], [0.499, "#e57373"], [0.5, "#fde9d9"], [1, "#ffffff"]]
CLEARANCE_SAMPLES = 60
"""Poses along the path at which the clearance, which is slow to find, is plotted."""


def write_check_page(check: Check, verdict: Verdict, headline: str, folder: Path) -> Path:
    """Write check.html, numbered if that is taken, and return its path."""
    blocks = [
        frame.banner(headline, good=verdict.feasible),
        *(frame.banner(f"{p.kind}: {p.message}", good=False) for p in verdict.problems),
        *(frame.note(warning.message) for warning in verdict.warnings),
    ]
    if stations := verdict.course.stations:
        some = stations[:: 1 + len(stations) // CLEARANCE_SAMPLES]
        some += [s for s in stations if any(s.place == p.place for p in verdict.problems)]
        some.sort(key=lambda station: station.place.s)
        gaps = np.array([check.collision.clearance(station.q, WITHIN) for station in some])
        blocks.append(_slices(check, stations, some[gaps.argmin()]))
        if verdict.demands:
            blocks.append(_limits(check, verdict.demands, _distances(some), gaps))
    title = f"Check of {Path(check.scenario.source).name}"
    lead = f"{check.arm.size} joints, with a margin of {1e3 * check.collision.margin:.3g} mm."
    return write_new(folder, {"check.html": frame.document(title, lead, *blocks)})[0]


def _slices(check: Check, stations: list[Station], tightest: Station) -> Html:
    poses = np.array([station.q for station in stations])
    third = 3 if check.arm.size > 6 else 2  # With seven joints, the fourth is the elbow.
    plots = [_slice(check, poses, tightest.q, joints) for joints in ((0, 1), (1, third))]
    lead = (
        f"Two joints move, and the others stand as they do {tightest.place}, where the arm has "
        "least room (✕). Red is within the margin of an obstacle, the workpiece or the arm itself. "
        "The blue path is a projection: away from the ✕, it leaves the slice."
    )
    return frame.section("Configuration space", lead, frame.columns(*plots))


def _slice(check: Check, poses: Array, at: Array, joints: tuple[int, int]) -> Html:
    arm = check.arm
    i, j = joints
    most = 1e3 * WITHIN
    plane = cut(check.collision, arm, poses, at, joints)
    shading = {
        "type": "contour",
        "x": charts.numbers(plane.x),
        "y": charts.numbers(plane.y),
        "z": [charts.numbers(1e3 * row, 2) for row in plane.clearance],
        "colorscale": SHADES,
        "zmin": -most,
        "zmax": most,
        "contours": {"start": -most * 0.75, "end": most * 0.75, "size": most / 4},
        "line": {"width": 0},
        "showscale": False,
        "hovertemplate": "clearance %{z:.0f} mm<extra></extra>",
    }
    path = charts.line("path", poses[:, i], poses[:, j], BLUE, width=2.5)
    mark = {"mode": "markers", "marker": {"symbol": "x", "size": 10, "color": INK}}
    tightest = charts.line("least room", at[[i]], at[[j]], INK) | mark
    x, y = (
        charts.axis(f"{arm.chain[k]} ({'rad' if arm.revolute[k] else 'm'})", range=[v[0], v[-1]])
        for k, v in ((i, plane.x), (j, plane.y))
    )
    spec = charts.chart([shading, path, tightest], 420, xaxis=x, yaxis=y, hovermode="closest")
    return frame.plot(f"slice-{i}-{j}", spec)


def _limits(check: Check, demands: Demands, along: Array, gaps: Array) -> Html:
    s = _distances(demands.stations)

    def by_joint(shares: Array) -> list[Spec]:
        lines = [
            charts.line(name, s, 100 * shares[:, i], JOINT_COLOURS[i % len(JOINT_COLOURS)])
            for i, name in enumerate(check.arm.chain)
        ]
        return [*lines, charts.level("usable", s, [100 * USABLE])]

    kappa = charts.line("κ(J)", s, conditions(demands.stations), BLUE)
    room = charts.line(f"clearance, up to {1e3 * WITHIN:.0f} mm", along, 1e3 * gaps, BLUE)
    figures = {
        "Torque (% of limit)": by_joint(demands.torques / check.arm.torque_limit),
        "Speed (% of limit)": by_joint(np.abs(demands.velocities) / check.arm.speed_limit),
        "Condition number": [kappa, charts.level("warning", s, [ILL_CONDITIONED], ORANGE)],
        "Beyond the margin (mm)": [room, charts.level("margin", s, [0], RED)],
    }
    x = charts.axis("along the path (m)")
    below = {"legend": {"orientation": "h", "x": 0, "y": -0.35, "yanchor": "top"}, "xaxis": x}
    plots = (
        frame.plot(f"limit-{n}", charts.chart(lines, 340, yaxis=charts.axis(title), **below))
        for n, (title, lines) in enumerate(figures.items())
    )
    lead = "One lap, with the contact force and its friction included."
    return frame.section("Along the path", lead, frame.columns(*plots))


def _distances(stations: list[Station]) -> Array:
    return np.array([station.place.s for station in stations])
