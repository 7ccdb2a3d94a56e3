"""The page of a check: its findings on the part, in configuration space and along the job."""

from pathlib import Path

import numpy as np

from compliant_control.cspace.check import Check, Verdict
from compliant_control.cspace.course import Course, traced_length
from compliant_control.cspace.rules import ILL_CONDITIONED, USABLE
from compliant_control.cspace.slices import WITHIN, cut
from compliant_control.kernels import Array
from compliant_control.report import charts, frame
from compliant_control.report.charts import BLUE, GREEN, GREY, INK, ORANGE, RED, SKY, Spec
from compliant_control.report.check_view import part_section
from compliant_control.report.files import write_new
from compliant_control.report.frame import Html

JOINT_COLOURS = (BLUE, ORANGE, GREEN, INK, SKY, "#8e44ad", GREY)
SHADES = [[0, "#e57373"], [0.499, "#e57373"], [0.5, "#fde9d9"], [1, "#ffffff"]]
POINTS = 2000
"""The most samples in a line."""


def write_check_page(check: Check, verdict: Verdict, headline: str, folder: Path) -> Path:
    """Write check.html, numbered if that is taken, and return its path."""
    blocks = [
        frame.banner(headline, good=verdict.feasible),
        *(frame.banner(f"{p.kind}: {p.message}", good=False) for p in verdict.problems),
        *(frame.note(warning.message) for warning in verdict.warnings),
        part_section(check, verdict),
    ]
    if course := verdict.course:
        gaps = check.collision.along(course.q, WITHIN).min(axis=1, initial=WITHIN)
        blocks.append(_slices(check, course, int(gaps.argmin())))
        if verdict.demands:
            blocks.append(_limits(check, verdict, course, gaps))
    title = f"Check of {Path(check.scenario.source).name}"
    lead = f"{check.arm.size} joints, with a margin of {1e3 * check.collision.margin:.3g} mm."
    return write_new(folder, {"check.html": frame.document(title, lead, *blocks)})[0]


def _slices(check: Check, course: Course, tightest: int) -> Html:
    poses = course.q[:: 1 + len(course) // POINTS]
    third = 3 if check.arm.size > 6 else 2  # With seven joints, the fourth is the elbow.
    plots = [_slice(check, poses, course.q[tightest], joints) for joints in ((0, 1), (1, third))]
    lead = (
        f"Two joints move, and the others stand as they do where the arm has least room (✕): "
        f"{course.place(tightest)}. Red is within the margin of an obstacle, the workpiece or the "
        "arm itself. The blue path is a projection: away from the ✕, it leaves the slice."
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


def _limits(check: Check, verdict: Verdict, course: Course, gaps: Array) -> Html:
    demands = verdict.demands
    assert demands is not None
    starts = np.append(0, np.cumsum([traced_length(stroke.path) for stroke in check.job.strokes]))
    s, along = (
        starts[[which.stroke for which in some.which]] + some.s
        for some in (demands.stations, course)
    )

    def by_joint(shares: Array) -> list[Spec]:
        lines = [
            charts.line(name, s, 100 * shares[:, i], JOINT_COLOURS[i % len(JOINT_COLOURS)], POINTS)
            for i, name in enumerate(check.arm.chain)
        ]
        return [*lines, charts.level("usable", s, [100 * USABLE])]

    kappa = charts.line("κ(J)", s, demands.stations.conditions, BLUE, POINTS)
    room = charts.line(f"clearance, up to {1e3 * WITHIN:.0f} mm", along, 1e3 * gaps, BLUE, POINTS)
    figures = {
        "Torque (% of limit)": by_joint(demands.torques / check.arm.torque_limit),
        "Speed (% of limit)": by_joint(np.abs(demands.velocities) / check.arm.speed_limit),
        "Condition number": [kappa, charts.level("warning", s, [ILL_CONDITIONED], ORANGE)],
        "Beyond the margin (mm)": [room, charts.level("margin", s, [0], RED)],
    }
    x = charts.axis("along the strokes (m)")
    steps = np.array([stroke.step for stroke in check.job.strokes])
    spans = (np.flatnonzero(steps == step) for step in range(1, steps.max() + 1, 2))
    bands = [charts.band(starts[span[0]], starts[span[-1] + 1], "#f1f4f8") for span in spans]
    below: Spec = {"legend": {"orientation": "h", "x": 0, "y": -0.35, "yanchor": "top"}, "xaxis": x}
    below["shapes"] = bands
    plots = (
        frame.plot(f"limit-{n}", charts.chart(lines, 340, yaxis=charts.axis(title), **below))
        for n, (title, lines) in enumerate(figures.items())
    )
    lead = "All strokes in their order, with the contact force and its friction included."
    lead += " Every second step is shaded." * bool(bands)
    return frame.section("Along the path", lead, frame.columns(*plots))
