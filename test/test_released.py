"""Nothing that a release promised has gone. The promises are listed in released.yaml."""

import inspect
import pkgutil
from operator import attrgetter
from pathlib import Path

import numpy as np
import pytest
import yaml
from support.loop import Loop

from compliant_control import Controller, load_scenario
from compliant_control.cli.main import main
from compliant_control.control.faults import FAULTS
from compliant_control.control.phases import PHASES
from compliant_control.scenario import Scenario
from compliant_control.scenario.declare import Section, declarations
from compliant_control.scenario.obstacles import SHAPES

RELEASED = yaml.safe_load(Path(__file__).with_name("released.yaml").read_text("utf-8"))
NAMES = {
    f"{module}:{name}": arguments
    for module, names in RELEASED["names"].items()
    for name, arguments in names.items()
}


def declared(cls=Scenario, choice="always", prefix=""):
    """Each setting, as the choice of type that has it, its dotted key and its declaration."""
    for name, what in declarations(cls).items():
        key = prefix + name
        if isinstance(what, Section):
            for variant, inner in what.variants.items():
                yield from declared(
                    inner, f"{key}.type={variant}" if variant else choice, f"{key}."
                )
        else:
            yield choice, key, what
    if cls is Scenario:
        for variant, shape in SHAPES.items():
            yield from declared(shape, f"obstacles.*.type={variant}", "obstacles.*.")


@pytest.mark.parametrize("name", NAMES)
def test_a_name_imports_and_takes_its_arguments(name):
    found, arguments = pkgutil.resolve_name(name), NAMES[name]
    assert found is not None
    if arguments:
        now = [p for p in inspect.signature(found).parameters.values() if p.name != "self"]
        assert [p.name for p in now[: len(arguments)]] == arguments
        assert [p.name for p in now[len(arguments) :] if p.default is p.empty] == []


def test_a_controller_has_its_attributes():
    controller = Controller(load_scenario("default"))
    values = attrgetter(*RELEASED["controller_attributes"])(controller)
    assert len(values) == len(RELEASED["controller_attributes"])
    command = controller.step(0.0, controller.arm.middle, np.zeros(3), np.zeros(6))
    assert (command.torque.shape, command.phase in PHASES, command.fault) == ((3,), True, None)


def test_another_process_plans_as_the_manual_showed():
    from compliant_control.control.planning import to_request
    from compliant_control.control.requests import prepare
    from compliant_control.cspace.worker import Worker

    scenario = load_scenario("obstacles")
    loop, worker = Loop(scenario), Worker(scenario)
    loop.controller.await_routes()
    question = loop.run(0.01).controller.cell.question
    try:
        answer = worker.plan(question)
    finally:
        worker.close()
    prepare(loop.controller, "route", to_request(question.number, answer))()
    assert loop.until_phase("move_to_start").command.fault is None


def test_the_theory_runs_as_the_manual_showed():
    from compliant_control.theory.closed_loop import ClosedLoop, Feedback
    from compliant_control.theory.examples import three_joint_arm
    from compliant_control.theory.method import Method
    from compliant_control.theory.simulation import simulate

    arm, start = three_joint_arm(), (np.zeros(3), np.zeros(3))
    tool = arm.position("tool")
    method = Method(arm, arm.surface(lambda q: tool(q)[2] - 1.3), at=start)
    loop = ClosedLoop(method, lambda t: [0.5 * t, 0, 0], multipliers=[-20, 0], feedback=Feedback())
    assert [name for name in RELEASED["closed_loop_attributes"] if not hasattr(loop, name)] == []
    run = simulate(loop, start, duration=0.1, rate=100)
    assert (run.q[-1].shape, run.of(loop.multipliers)[-1].shape) == ((3,), (2,))


@pytest.mark.parametrize("choice", RELEASED["settings"])
def test_settings_keep_their_keys(choice):
    now = {key for under, key, _ in declared() if under == choice}
    assert set(RELEASED["settings"][choice]) - now == set()


@pytest.mark.parametrize("key", RELEASED["choices"])
def test_a_setting_takes_its_words(key):
    now = {f"{under} {name}".removeprefix("always "): what for under, name, what in declared()}
    words = RELEASED["choices"][key]
    assert [now[key].kind.parse(word, Path()) for word in words] == words


def test_faults_and_phases_keep_their_codes():
    assert {name: FAULTS.index(name) for name in RELEASED["faults"]} == RELEASED["faults"]
    assert {name: PHASES.index(name) for name in RELEASED["phases"]} == RELEASED["phases"]


@pytest.mark.parametrize("verb", RELEASED["verbs"])
def test_a_verb_keeps_its_flags(verb, capsys):
    with pytest.raises(SystemExit):
        main([verb, "--help"])
    assert set(RELEASED["verbs"][verb]) - set(capsys.readouterr().out.split()) == set()
