"""The kinds of system that a scenario can describe: an arm on a surface, or an application."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from compliant_control.errors import ScenarioError

TASK_SECTIONS = ("surface", "path", "force")
"""The sections that a scenario holds only if its kind needs them."""

Settings = TypeVar("Settings", bound="ApplicationSettings")


@dataclass(frozen=True, kw_only=True)
class SystemKind:
    """What the rest of the package asks of a kind of system, in place of asking which it is."""

    type: ClassVar[str]
    """Its folder in applications/."""
    watches: ClassVar[str | None] = None
    """What it measures beyond its joints and the wrench: "base" or "ball"."""
    needs: ClassVar[tuple[str, ...]] = ()
    """Which of TASK_SECTIONS it requires. The others are None in its scenario."""
    checked: ClassVar[bool] = False
    """Whether the feasibility check applies. If not, the scenario's `check` is false."""
    guarded: ClassVar[bool] = True
    """Whether holding still is safe, so that guard_node may take over."""
    unmodelled: ClassVar[tuple[str, ...]] = ()
    """The settings of `plant` that its plant ignores."""


class SurfaceTask(SystemKind):
    """An arm presses its tool on a surface: the kind of a scenario with no `application`."""

    type = "surface"
    needs = TASK_SECTIONS
    checked = True


class SurfaceTaskOnMovingBase(SurfaceTask):
    """The same, with `robot.base_moves`."""

    watches = "base"


class ApplicationSettings(SystemKind):
    """Another system, in place of an arm on a surface. It has no surface, and no check."""

    unmodelled = ("arm", "rotor_inertia", "gearbox", "encoders", "sensor", "tool", "relief")

    @classmethod
    def of(cls: type[Settings], scenario: Any) -> Settings:
        """The scenario's `application`, which must be of this class."""
        if not isinstance(scenario.application, cls):
            raise ScenarioError(f"{scenario.source}: application.type must be {cls.type}.")
        return scenario.application


class Applications(Mapping[str, type]):
    """The settings of each folder in applications/ that has a settings.py, by the folder's name.

    Only the one that is looked up is imported.
    """

    def __iter__(self) -> Iterator[str]:
        files = Path(__file__).parents[1].glob("applications/*/settings.py")
        return iter(sorted(file.parent.name for file in files))

    def __len__(self) -> int:
        return len(set(iter(self)))

    def __getitem__(self, name: str) -> type:
        if name not in iter(self):
            raise KeyError(name)
        module = import_module(f"compliant_control.applications.{name}.settings")
        for cls in vars(module).values():
            if getattr(cls, "type", None) == name:
                return cls
        raise ScenarioError(f'{module.__file__}: give it an ApplicationSettings of type "{name}".')
