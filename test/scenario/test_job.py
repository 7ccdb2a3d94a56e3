import pytest

from compliant_control.errors import ScenarioError
from compliant_control.model.arm import Arm
from compliant_control.scenario import changed, load_scenario, scenario_from_dict, to_dict

JOB = """
robot: {urdf: arm.urdf, tool_frame: tool}
surface: {type: plane, point: [0, 0, 0]}
force: {target: 7}
job:
  - {path: {type: line, start: [0, 0, 0], end: [1, 0, 0]}, force: 20, speed: 0.2, dwell: 1}
  - name: spot
    path: {type: point, point: [0, 0, 0], duration: 2}
"""


def test_short_forms_are_spelt_out_and_the_job_survives_saving(write):
    scenario = load_scenario(write(JOB))
    assert [(s.force.target, s.path.speed, s.dwell) for s in scenario.job] == [
        (20, 0.2, 1),
        (7, 0.05, 0),
    ]
    assert (scenario.path, scenario.peak_force) == (scenario.job[0].path, 20)
    assert scenario_from_dict(to_dict(scenario)) == scenario


def test_a_later_key_changes_every_step_and_a_later_path_replaces_the_job(write):
    scenario = load_scenario(write(JOB))
    for slower in (
        changed(scenario, {"path.speed": 0.01}),
        load_scenario(write(JOB), {"path.speed": 0.01}),
    ):
        assert [step.path.speed for step in slower.job] == [0.01, 0.01]
    text = "extends: task.yaml\npath: {type: circle, center: [0, 0, 0], radius: 0.1}"
    circle = load_scenario(write(text, "other.yaml"))
    assert (circle.job, circle.path.type, circle.force.target) == (None, "circle", 20)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("duration: 2", "duration: 2, sped: 1", r"task.yaml:8: unknown key job.2.path.sped.*speed"),
        (", duration: 2", "", "job.2.path.duration is missing"),
        ("force: {target: 7}", "", "job.2.force is missing"),
        ("  - name: spot", "  - 5\n  - name: spot", "job.2 must hold key: value pairs"),
        ("job:", "job: []\nunused:", "job must be a list of 1 to 1000 steps"),
        (
            "force: {target: 7}",
            "force: {target: 40}\nlimits: {force: 30}",
            r"\(40 N\) must be below",
        ),
        ("duration: 2", "duration: 2, heading: north", "free, path or a direction"),
        ("duration: 2", "duration: 2, axis: [0, 0, -1], lead: 0.1", "path.axis fixes"),
        ("duration: 2", "duration: 2, heading: path", "a heading takes 6 joints"),
        ("job:", "tool: {type: disc, radius: 0}\njob:", "tool.radius of a disc"),
        ("job:", "tool: {type: disc, radius: 0.05}\njob:", "takes 5 joints"),
    ],
)
def test_a_mistake_names_its_step_and_its_fix(write, old, new, message):
    with pytest.raises(ScenarioError, match=message):
        Arm(load_scenario(write(JOB.replace(old, new))))
