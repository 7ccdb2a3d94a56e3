import json
import re
from dataclasses import replace

import numpy as np
import pytest
from support.browser import opened

from compliant_control.control.telemetry import row_dtype
from compliant_control.offline import run_offline
from compliant_control.plant.run import TIMING_DTYPE, Run
from compliant_control.report.metrics import summarize
from compliant_control.report.page import write_report
from compliant_control.scenario import load_scenario

MARKUP = "</script><img src=x onerror=document.title=1><!--"


@pytest.fixture(scope="module")
def run():
    return run_offline(load_scenario("default", {"path.laps": 0.2}))


def plots(path):
    found = re.findall(
        r'<div id="([\w-]+)" class="plot"[^>]*></div><script[^>]*>(.*?)</script>',
        path.read_text("utf-8"),
    )
    return {name: json.loads(spec) for name, spec in found}


def test_it_draws_and_zooms_in_a_browser(run, tmp_path):
    with opened(write_report(run, tmp_path)) as page:
        assert f"{summarize(run)['force_rms_error']:.3f} N" in page.inner_text(".cards")
        assert "this run was offline" in page.inner_text("main")
        for name in ("force", "force-error", "path-error", "load", "torque-2", "phases"):
            assert page.locator(f"#{name} .scatterlayer path.js-line").count() > 0, name
        assert page.locator("#path canvas").count() > 0
        assert not page.locator("#path .no-webgl").count()

        def shown(name):
            return page.evaluate("name => document.getElementById(name).layout.xaxis.range", name)

        whole = shown("force")
        area = page.locator("#force .nsewdrag")
        area.scroll_into_view_if_needed()
        box = area.bounding_box()
        page.mouse.move(box["x"] + box["width"] / 4, box["y"] + 50)
        page.mouse.down()
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 50, steps=3)
        page.mouse.up()
        page.wait_for_function("document.getElementById('phases').layout.xaxis.range[0] > 0")
        assert shown("torque-0") == pytest.approx([whole[1] / 4, whole[1] / 2], rel=0.02)
        area.dblclick()
        page.wait_for_function("document.getElementById('phases').layout.xaxis.range[0] <= 0")
        assert shown("torque-0") == pytest.approx(whole)


def test_names_stay_text(run, tmp_path):
    urdf = run.scenario.robot.urdf.read_text().replace("joint_1", MARKUP.replace("<", "&lt;"))
    scenario = replace(run.scenario, source="<img src=x>.yaml", description=urdf)
    odd = replace(run, scenario=scenario, fault="timeout", fault_message=MARKUP)
    with opened(write_report(odd, tmp_path)) as page:
        assert page.inner_text("h1") == "<img src=x>.yaml"
        assert page.inner_text(".banner.bad") == f"Fault: timeout. {MARKUP}"
        assert page.inner_text("figure:has(#torque-0) figcaption").startswith(MARKUP)
        assert page.locator("img").count() == 0


def test_a_run_with_no_scenario_shows_what_was_measured(tmp_path):
    rows, names = np.full(50, np.nan, row_dtype(3)), (MARKUP, "<b>a</b> &amp;", "%{y}")
    rows["time"], rows["positions"], rows["wrench"] = np.arange(50), 0.5, [3, 0, 4, 0, 0, 0]
    with opened(write_report(Run(None, rows, joint_names=names, title=MARKUP), tmp_path)) as page:
        assert "5.0 N" in page.inner_text(".cards") and "--scenario" in page.inner_text("main")
        assert page.locator("#wrench-force .scatterlayer path.js-line").count() == 4
        assert page.locator("#joint-positions .legendtext").all_text_contents() == list(names)
        page.locator("#joint-positions .nsewdrag").hover(force=True)
        hover = page.locator("#joint-positions .hoverlayer")
        hover.get_by_text("0.5").first.wait_for()
        assert [name for name in names if name not in hover.text_content()] == []
        assert page.locator("img").count() == 0


def test_ten_noisy_minutes_stay_under_10_mb_and_keep_their_peaks(run, tmp_path):
    cycles, random = 600_000, np.random.default_rng(0)
    rows = np.zeros(cycles, row_dtype(6))
    stretched = np.arange(cycles) * len(run.telemetry) // cycles
    for name in ("phase", "speed", "force_target", "position", "position_target", "normal"):
        rows[name] = run.telemetry[name][stretched]
    for name in ("force", "wrench", "torque", "force_torque", "motion_torque"):
        rows[name] = random.normal(size=rows[name].shape)
    rows["time"] = 1.7e9 + np.arange(cycles) / 1000
    timing = random.uniform(1e-4, 2e-3, (cycles, 2)).view(TIMING_DTYPE)[:, 0]
    rows["force"][123_457], rows["torque"][234_567, 4], timing["period"][345_678] = 77, -55, 0.033

    page = write_report(Run(load_scenario("six_joint"), rows, timing=timing), tmp_path)

    assert page.stat().st_size < 10_000_000
    drawn = {name: spec["data"][0] for name, spec in plots(page).items()}
    assert drawn["force"]["x"][drawn["force"]["y"].index(77)] == 123.457
    assert (min(drawn["torque-4"]["y"]), max(drawn["timing"]["y"])) == (-55, 33)


def test_limits_follow_the_users_joint_order(tmp_path):
    settings = {"robot.joints": ["joint_3", "joint_1", "joint_2"], "limits.torque": [30, 10, 20]}
    rows = np.zeros(2, row_dtype(3))
    drawn = plots(write_report(Run(load_scenario("default", settings), rows), tmp_path))
    limits = [max(filter(None, drawn[f"torque-{i}"]["data"][-1]["y"])) for i in range(3)]
    assert limits == [30, 10, 20]


@pytest.mark.parametrize("cycles", [0, 1, 50])
def test_a_run_cut_short_with_bad_measurements_has_a_page(run, tmp_path, cycles):
    rows = run.telemetry[:cycles].copy()
    rows["force"], rows["position"] = np.inf, np.nan
    timing = np.full(cycles, np.nan, TIMING_DTYPE)
    page = write_report(Run(run.scenario, rows, fault="stale_input", timing=timing), tmp_path)
    assert "Fault: stale_input." in page.read_text("utf-8")
    assert json.loads(page.with_name("summary.json").read_text())["cycles"] == cycles
