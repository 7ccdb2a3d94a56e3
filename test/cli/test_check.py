"""`check` from end to end, and `sim`'s refusal."""

from pathlib import Path

import pytest


def test_a_feasible_task_gets_status_0_and_a_page_with_slices(verb):
    status, result = verb("check", "six_joint")
    assert (status, result["feasible"], result["problems"], result["warnings"]) == (0, True, [], [])
    assert Path(result["report"]).read_text("utf-8").count('id="slice-') == 2


def test_a_path_that_is_wholly_out_of_reach_gets_status_1(verb):
    far = ["--set", "surface.center=[3, 0, 0.2]", "--set", "path.center=[3, 0, 0.5]"]
    status, result = verb("check", *far)
    (problem,) = result["problems"]
    assert (status, result["feasible"], problem["kind"], problem["distance"]) == (
        1,
        False,
        "reach",
        0,
    )


@pytest.mark.parametrize("mode", [["--offline"], []])
def test_sim_refuses_before_anything_runs(verb, mode):
    status, result = verb("sim", *mode, "--set", "limits.joint_speed=0.1")
    assert (status, result["completed"], result["fault"]) == (1, False, "infeasible")
    assert result["cycles"] == 0 and "Lower path.speed" in result["fault_message"]


def test_what_is_run_anyway_faults(verb):
    status, result = verb(
        "sim", "--offline", "--set", "limits.joint_speed=0.1", "--set", "check=no"
    )
    assert (status, result["fault"]) == (1, "speed_limit")
