"""Coverage, force and removal on the part, against closed forms."""

import json
import re

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import brentq
from support.flawless import cycles, flawless, press

from compliant_control.report.metrics import summarize, totals
from compliant_control.report.page import notes, write_report
from compliant_control.report.settings_text import settings_text
from compliant_control.report.task_scene import TaskScene
from compliant_control.scenario import load_scenario

CENTER = np.array([0.55, 0, 0.2])
RADIUS = 0.04
DISC = {"type": "disc", "radius": RADIUS}
PLANE = {"type": "plane", "point": [0, 0, 0], "normal": [0, 0, 1]}
REGION = [[-0.05, -0.1, -0.1], [0.05, 0.1, 0.1]]
COVER = {"type": "cover", "spacing": 0.02, "region": REGION, "direction": [1, 0, 0], "speed": 0.2}
LINE = {"type": "line", "start": [0, -0.15, 0], "end": [0, 0.15, 0], "speed": 0.1}
POINT = {"type": "point", "point": [0, 0, 0], "duration": 0.1}


def job(*paths, **settings):
    steps = [{"path": path, "force": {"target": 20}} for path in paths]
    usual = {"part.position": CENTER.tolist(), "surface": PLANE, "job": steps, "control.rate": 250}
    return flawless(load_scenario("six_joint", usual | settings))


def test_coverage_is_what_was_pressed_in_the_step_that_covered_least():
    run = job(COVER, COVER)
    assert summarize(run)["coverage"] > 0.97
    second = cycles(run, 1)
    press(run, second[run.truth["position"][second, 0] > CENTER[0]], 5)
    first, second = totals(run).maps
    assert first.coverage > 0.97
    rounded_ends = np.pi * 0.01 / 4  # The footprint reaches this far past the middle, on average.
    assert summarize(run)["coverage"] == pytest.approx(0.5 + rounded_ends / 0.1, abs=0.03)
    assert np.nanmax(np.abs(second.force - 20)) < 1e-9


def test_a_part_that_lies_higher_is_covered_all_the_same():
    run = job(COVER)
    level = summarize(run)["coverage"]
    run.truth["position"][:, 2] += 0.015
    assert summarize(run)["coverage"] == pytest.approx(level)


@pytest.mark.parametrize("truth", [True, False])
def test_a_disc_touches_a_strip_of_a_curved_part(truth):
    bend = 0.1
    stiffness = 4e4
    pipe = {"type": "cylinder", "center": [0, 0, -bend], "axis": [0, 1, 0], "radius": bend}
    run = job(POINT, tool=DISC, surface=pipe, **{"plant.stiffness": stiffness})
    if not truth:
        run.truth = None
        run.telemetry["positions"] = np.nan

    def over_strip(function, half):
        return quad(lambda x: function(x) * 2 * np.sqrt(RADIUS**2 - x**2), -half, half)[0]

    def load(half):
        sunk = over_strip(lambda x: (half**2 - x**2) / (2 * bend), half)
        return stiffness * sunk / (np.pi * RADIUS**2)

    half = brentq(lambda half: load(half) - 20, 1e-4, RADIUS)
    (part,) = totals(run).maps
    assert np.abs(part.points[np.isfinite(part.force), 0] - CENTER[0]).max() == pytest.approx(
        half, rel=0.05
    )
    share = over_strip(lambda x: 1, half) / (np.pi * RADIUS**2)
    assert part.coverage == pytest.approx(share, rel=0.05)


def test_removal_under_a_disc_follows_its_chord_and_the_force():
    run = job(LINE, tool=DISC)
    press(run, cycles(run, 0)[375:], 30)
    (part,) = totals(run).maps
    x, y, _ = (part.points - CENTER).T
    clear = (np.abs(np.abs(y) - 0.055) < 0.012) & (np.abs(x) < 0.03)
    expected = np.sqrt(RADIUS**2 - x**2) * np.where(y > 0, 30, 20)
    ratios = (part.removal / expected)[clear]
    assert clear.sum() > 500 and ratios == pytest.approx(ratios.mean(), rel=0.06)
    assert part.force[clear] == pytest.approx(np.where(y > 0, 30, 20)[clear])
    assert np.nanmean(part.removal) == pytest.approx(1)


def test_a_spinning_disc_that_stands_removes_in_proportion_to_the_radius():
    (part,) = totals(job(POINT, tool=DISC, **{"plant.tool.rim_speed": 5})).maps
    radii = np.linalg.norm(part.points - CENTER, axis=1)
    assert part.removal == pytest.approx(radii / (2 / 3 * RADIUS), abs=0.02)


def test_a_cylinder_is_mapped_along_the_wall_and_drawn_at_its_size():
    wall = PLANE | {"normal": [1, 0, 0]}
    run = job(LINE, tool={"type": "cylinder", "radius": 0.006, "length": 0.03}, surface=wall)
    press(run, cycles(run, 0)[500:], 0)
    (part,) = totals(run).maps
    assert part.points[:, 0] == pytest.approx(CENTER[0])
    assert part.coverage == pytest.approx(2 / 3, abs=0.01)
    assert extents(run) == pytest.approx([0.012, 0.012, 0.03], rel=0.01)


def extents(run):
    tool = [shape for shape in TaskScene(run.scenario).scene.shapes if shape.body][-1]
    return sorted(np.ptp(tool.vertices, axis=0))


def test_the_scene_has_the_disc_and_every_stroke_and_breaks_the_trail():
    run = job(LINE, POINT, tool=DISC)
    task = TaskScene(run.scenario)
    assert extents(run) == pytest.approx([0.015, 0.08, 0.08], rel=0.01)
    assert [len(np.unique(line.round(6), axis=0)) > 1 for line in task.scene.paths] == [True, False]
    trail = task.film(run).frame(len(run.telemetry) - 1).trail
    assert np.isnan(trail[:, 0]).sum() == 1


def test_the_page_draws_the_maps_in_the_parts_frame(tmp_path):
    run = job(COVER | {"margin": 0.03})
    page = write_report(run, tmp_path).read_text("utf-8")
    assert all(text in page for text in ('"banner good"', 'id="force-map-0"', 'id="removal-0"'))
    traces = json.loads(re.search(r'id="coverage-0".*?<script[^>]*>(.*?)</script>', page)[1])[
        "data"
    ]
    named = {trace.get("name", "").partition(":")[0]: trace for trace in traces}
    assert max(named["worked"]["x"]) == pytest.approx(0.03, abs=0.003)
    assert max(named["left out"]["x"]) == pytest.approx(0.05, abs=0.003)


def test_long_lists_are_counted_and_what_was_unused_is_noted():
    points = [[0, y, 0] for y in np.linspace(-0.01, 0.01, 300).tolist()]
    run = job(POINT, {"type": "polyline", "waypoints": points, "unused": ["M8 was not used."]})
    assert "waypoints: 300 items" in settings_text(run.scenario)
    assert notes(run) == ["Step 2: M8 was not used."]
