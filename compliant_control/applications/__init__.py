"""Other systems on the same core, and the choice of controller and plant for a scenario.

An application is a package here, named after its `type`, that exports `Controller` and `Plant`.
They stand in for the usual two wherever a loop, a recording or a replay runs them.
"""

from dataclasses import replace
from importlib import import_module

from compliant_control.control.controller import Controller
from compliant_control.model.arm import Arm
from compliant_control.plant.plant import Plant
from compliant_control.scenario import Scenario
from compliant_control.scenario.plant import PlantSettings


def make_controller(scenario: Scenario, autostart: bool = True, shadow: bool = False) -> Controller:
    if scenario.application is None:
        return Controller(scenario, autostart, shadow)
    package = import_module(f"{__name__}.{scenario.application.type}")
    return package.Controller(without_truth(scenario), autostart, shadow)


def make_plant(scenario: Scenario) -> Plant:
    if scenario.application is None:
        return Plant(scenario)
    return import_module(f"{__name__}.{scenario.application.type}").Plant(scenario)


def joint_names(scenario: Scenario) -> tuple[str, ...]:
    return tuple((make_controller if scenario.application else Arm)(scenario).joint_names)


def without_truth(scenario: Scenario) -> Scenario:
    """The scenario with all that only a plant may know at its defaults."""
    application = scenario.application
    if application is not None and (truth := getattr(application, "plant", None)) is not None:
        application = replace(application, **{"plant": type(truth)()})
    return replace(scenario, plant=PlantSettings(), application=application)
