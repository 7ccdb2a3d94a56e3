"""Force control of a torque-controlled arm that slides a tool on a surface.

controller = Controller(load_scenario("task.yaml"))
command = controller.step(time, positions, velocities, wrench)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from compliant_control.control.controller import Command
    from compliant_control.controller import Controller
    from compliant_control.errors import CompliantControlError
    from compliant_control.scenario import load_scenario

__all__ = ["Command", "CompliantControlError", "Controller", "load_scenario"]

_HOMES = {
    "Command": "control.controller",
    "CompliantControlError": "errors",
    "Controller": "controller",
    "load_scenario": "scenario",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that a program can set up threads before NumPy loads."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
