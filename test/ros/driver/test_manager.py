"""What is asked of a controller_manager, and what is made of its answers. No DDS is involved."""

from types import SimpleNamespace

import pytest
from support.driven import HOLDING, MANAGED, OURS

from compliant_control import load_scenario
from compliant_control.errors import Refused
from compliant_control.ros.driver import manager as module

JOINTS = ["joint_1", "joint_2"]


class Server:
    """Stands in for both clients. `controllers` gives each one's state and joints."""

    def __init__(self, controllers):
        self.controllers = controllers
        self.switches = []
        self.answer = SimpleNamespace(ok=True)

    def client(self, _node, _type, name):
        call = self._list if name.endswith("/list_controllers") else self._switch
        return SimpleNamespace(name=name, call=call)

    def _list(self, *_):
        listed = [
            SimpleNamespace(name=n, state=state, claimed_interfaces=[f"{j}/position" for j in js])
            for n, (state, js) in self.controllers.items()
        ]
        return SimpleNamespace(controller=listed)

    def _switch(self, request, _):
        self.switches.append(request)
        return self.answer


@pytest.fixture
def connect(monkeypatch):
    def connect(controllers, topic=f"/{OURS}/commands"):
        server = Server(controllers)
        service = SimpleNamespace(Request=SimpleNamespace)
        types = SimpleNamespace(ListControllers=service, SwitchController=service)
        monkeypatch.setattr(module, "service_types", lambda: types)
        monkeypatch.setattr(module, "BlockingClient", server.client)
        manager = module.Manager(None, load_scenario("default", MANAGED).driver, JOINTS, topic)
        assert manager.look()
        return manager, server

    return connect


def held(**others):
    return {OURS: ("inactive", []), HOLDING: ("active", JOINTS)} | others


def test_each_switch_is_strict_and_names_only_what_must_change(connect):
    manager, server = connect(held(gripper=("active", ["finger"])))
    assert (manager.obeys, manager.holder, manager.problem) == (False, HOLDING, None)
    manager.take()
    assert manager.obeys
    manager.give_back()
    server.controllers[HOLDING] = ("inactive", [])
    manager.look()
    assert manager.holder == "no controller"
    manager.take()
    asked = [(s.activate_controllers, s.deactivate_controllers) for s in server.switches]
    assert asked == [([OURS], [HOLDING]), ([HOLDING], [OURS]), ([OURS], [])]
    assert {switch.strictness for switch in server.switches} == {2}


def test_the_arm_is_not_taken_from_a_third_controller(connect):
    manager, server = connect(held(**{HOLDING: ("inactive", []), "servo": ("active", JOINTS)}))
    with pytest.raises(Refused, match="servo has the arm"):
        manager.take()
    assert not server.switches


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (None, "did not answer"),
        (SimpleNamespace(ok=False), "Its log says why"),
        (SimpleNamespace(ok=False, message="No such interface."), ": No such interface."),
    ],
)
def test_a_switch_that_fails_changes_nothing(connect, answer, words):
    manager, server = connect(held())
    server.answer = answer
    with pytest.raises(Refused, match=words):
        manager.take()
    assert not manager.obeys


def test_a_controller_that_is_not_loaded_is_named_with_the_nearest(connect):
    manager, _ = connect({OURS: ("active", JOINTS), f"scaled_{HOLDING}": ("inactive", [])})
    assert "driver.holding_controller" in manager.problem
    assert f"scaled_{HOLDING}" in manager.problem


def test_it_does_not_switch_to_a_controller_that_gets_no_commands(connect):
    manager, _ = connect(held(torques=("active", JOINTS)), "/torques/commands")
    assert manager.obeys and "The commands go to torques" in manager.problem
