import json

import pytest
from support.bags import EPOCH, Messages, ramp
from support.browser import opened

from compliant_control import load_scenario
from compliant_control.cli.main import main
from compliant_control.model.arm import Arm
from compliant_control.offline import identify_offline

SETTINGS = {"control.rate": 200}
WORDS = ("geared", "--set=control.rate=200")
NAMES = Arm(load_scenario("geared")).joint_names


@pytest.fixture
def identify(tmp_path, capfd):
    def run(*words):
        status = main(["identify", *words, "--out", str(tmp_path / "out"), "--json"])
        return status, json.loads(capfd.readouterr().out)

    return run


def test_offline_writes_a_fragment_and_a_page_beside_earlier_ones(identify, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "identified.yaml").write_text("mine")
    status, data = identify(*WORDS, "--offline")
    assert status == 0 and (tmp_path / "out" / "identified.yaml").read_text() == "mine"
    assert "sensor sign" in data["not_measured"] and data["measured"]["gain_margin"] > 1

    (tmp_path / "task.yaml").write_text(f"extends: [geared, {data['file']}]")
    robot = load_scenario(tmp_path / "task.yaml").robot
    assert list(robot.rotor_inertia) == data["settings"]["robot"]["rotor_inertia"]
    assert robot.rotor_inertia == pytest.approx([1.7] * 3, rel=0.1)
    assert "\nformat: 1\n" in (tmp_path / "out" / "identified-2.yaml").read_text()
    with opened(tmp_path / "out" / "identified-2.html") as page:
        assert page.locator("#response-gain .point").count() > 50
        assert page.locator("#margins .js-line").count() >= 3
        assert "Phase margin" in page.inner_text("main")


def test_anothers_bag_gives_the_same_settings(identify, tmp_path):
    identification = identify_offline(load_scenario("geared", SETTINGS))
    messages = Messages()
    for row in identification.rows:
        at = EPOCH + round(row["time"] * 1e9)
        messages.state(at, NAMES, row["positions"], row["velocities"])
        messages.command(at + 200_000, row["torque"])
    status, data = identify(*WORDS, "--bag", str(messages.save(tmp_path / "bag")))
    assert status == 0 and "sensor" in data["not_measured"]
    for key in ("robot.rotor_inertia", "robot.joint_friction", "driver.delay"):
        section, name = key.split(".")
        assert data["settings"][section][name] == pytest.approx(
            identification.findings.flat[key], rel=0.02
        )


def test_anothers_bag_of_position_commands_gives_the_same_lag(identify, tmp_path):
    scenario = load_scenario("position", {"control.rate": 125})
    names = Arm(scenario).joint_names
    identification = identify_offline(scenario)
    messages = Messages()
    for row in identification.rows:
        at = EPOCH + round(row["time"] * 1e9)
        messages.wrench(at, row["wrench"])
        messages.state(at, names, row["positions"], row["velocities"])
        messages.command(at + 200_000, row["torque"], "/position_commands")
    bag = str(messages.save(tmp_path / "bag"))
    status, data = identify("position", "--set=control.rate=125", "--bag", bag)
    lag = identification.findings.flat["driver.delay"]
    assert status == 0 and data["settings"]["driver"]["delay"] == pytest.approx(lag, rel=0.02)


def test_a_fault_is_status_1_and_leaves_no_file(identify, tmp_path):
    status, data = identify(*WORDS, "--offline", "--set=plant.adds_gravity=true")
    assert (status, data["settings"], data["file"]) == (1, None, None)
    assert "driver.adds_gravity" in data["problem"] and not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["--offline"], "Give the SCENARIO"),
        (["juggling", "--offline"], "no application"),
        (["geared", "--offline", "--state-topic=x"], "Add --bag"),
        (["geared", "--offline", "--bag=x"], "not allowed with"),
    ],
)
def test_bad_input_names_its_fix(identify, words, advice):
    status, data = identify(*words)
    assert status == 2 and advice in data["error"]


def test_a_bag_of_something_else_is_refused(identify, tmp_path):
    messages = ramp(300, names=NAMES)
    status, data = identify("geared", "--bag", str(messages.save(tmp_path / "states")))
    assert status == 2 and "--command-topic" in data["error"]
    for _, at, _ in list(messages.items)[::2]:
        messages.command(at, [0, 0, 0])
    status, data = identify("geared", "--bag", str(messages.save(tmp_path / "commands")))
    assert status == 2 and "Record the whole" in data["error"]
