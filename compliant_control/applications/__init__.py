"""Other systems on the same core, and the choice of controller and plant for a scenario.

An application is a package here, named after its `type`, that exports `Controller`, `Plant` and
`joint_names`. They stand in for the usual ones wherever a loop, a recording or a replay runs them.
"""

import logging
from dataclasses import replace
from importlib import import_module
from types import ModuleType

from compliant_control.control.controller import Controller
from compliant_control.model.arm import Arm
from compliant_control.plant.abstract import AbstractPlant
from compliant_control.plant.plant import Plant
from compliant_control.scenario import Scenario
from compliant_control.scenario.applications import ApplicationSettings
from compliant_control.scenario.plant import PlantSettings

IDEAL_ONLY = ("arm", "rotor_inertia", "gearbox", "encoders", "sensor", "tool", "relief")
"""The settings of `plant` that an application's plant does not model."""

log = logging.getLogger(__name__)


def make_controller(scenario: Scenario, autostart: bool = True, shadow: bool = False) -> Controller:
    if scenario.application is None:
        return Controller(scenario, autostart, shadow)
    return _package(scenario.application).Controller(without_truth(scenario), autostart, shadow)


def make_plant(scenario: Scenario) -> AbstractPlant:
    if scenario.application is None:
        return Plant(scenario)
    ideal = {name: getattr(PlantSettings(), name) for name in IDEAL_ONLY}
    if ignored := [name for name in ideal if getattr(scenario.plant, name) != ideal[name]]:
        log.warning("An application's plant is rigid, and ignores plant.%s.", ", ".join(ignored))
    rigid = replace(scenario, plant=replace(scenario.plant, **ideal))
    return _package(scenario.application).Plant(rigid)


def joint_names(scenario: Scenario) -> tuple[str, ...]:
    if scenario.application is None:
        return Arm(scenario).joint_names
    return tuple(_package(scenario.application).joint_names(scenario))


def without_truth(scenario: Scenario) -> Scenario:
    """The scenario with all that only a plant may know at its defaults."""
    application = scenario.application
    if application is not None and (truth := getattr(application, "plant", None)) is not None:
        application = replace(application, **{"plant": type(truth)()})
    return replace(scenario, plant=PlantSettings(), application=application)


def _package(application: ApplicationSettings) -> ModuleType:
    return import_module(f"{__name__}.{application.type}")
