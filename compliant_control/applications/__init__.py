"""Each kind of system as one folder here, named after its `type`. `part` imports its modules:

    settings   an `ApplicationSettings`, which makes the folder a choice of `application.type`
    system     `System(scenario, shadow)`, which composes the stages of its controller
    plant      `Plant(scenario)` and `joint_names(scenario)`
    report     `figures(run)`, `headline(run, summary)`, `verdict(run)`, `sections(timeline)` and
               `description(scenario)`
    scene      `Scene(scenario)`, with `scene`, `frame(row)` and `film(run)`

`surface` is the default kind, and has no settings of its own. Loading a scenario imports this file,
the folder's `__init__` and its settings, so these three import nothing heavy.
"""

import logging
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from compliant_control.scenario import Scenario
from compliant_control.scenario.application import SurfaceTask
from compliant_control.scenario.plant import PlantSettings

if TYPE_CHECKING:
    from compliant_control.plant.abstract import AbstractPlant

log = logging.getLogger(__name__)


def part(scenario: Scenario | None, name: str) -> ModuleType:
    """That module of the scenario's kind. A bag that has no scenario gets the default kind's."""
    kind = SurfaceTask() if scenario is None else scenario.kind
    return import_module(f"{__name__}.{kind.type}.{name}")


def make_plant(scenario: Scenario) -> "AbstractPlant":
    """The plant of the scenario's kind. It warns of the settings that it does not model."""
    ideal = {name: getattr(PlantSettings(), name) for name in scenario.kind.unmodelled}
    if ignored := [name for name in ideal if getattr(scenario.plant, name) != ideal[name]]:
        log.warning("An application's plant is rigid, and ignores plant.%s.", ", ".join(ignored))
    return part(scenario, "plant").Plant(replace(scenario, plant=replace(scenario.plant, **ideal)))


def joint_names(scenario: Scenario) -> tuple[str, ...]:
    """The joints of the scenario's system, in the order of its states and commands."""
    return tuple(part(scenario, "plant").joint_names(scenario))


def without_truth(scenario: Scenario) -> Scenario:
    """The scenario with all that only a plant may know at its defaults."""
    application: Any = scenario.application
    if hasattr(application, "plant"):
        application = replace(application, plant=type(application.plant)())
    return replace(scenario, plant=PlantSettings(), application=application)


def lazy_exports(package: str, **homes: str) -> Callable[[str], Any]:
    """A package's `__getattr__`, which imports each name from its module on first use."""

    def export(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(homes[name], package), name)

    return export
