"""What an operator can ask of a running controller, as a name and a value that fit in JSON.

`prepare` does all that is slow, and may run on any thread. The call that it returns is quick, and
belongs on the controller's thread, between two steps. Both raise CompliantControlError to refuse.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from compliant_control.control.planning import from_request
from compliant_control.errors import Refused, suggest

PLAIN = (
    *("start", "stop", "pause", "resume", "tare", "clear_fault", "stand_by", "identify"),
    *("await_routes", "await_plans"),
)
REQUESTS = (
    *PLAIN,
    "trip",
    "take_over",
    "note_applied",
    "scale_speed",
    "set",
    "force",
    "path",
    "obstacles",
    "route",
    "job",
    "located",
    "steer",
)


def prepare(controller: Any, name: str, value: Any = None) -> Callable[[], None]:
    """The call that makes a request of a `Controller`.

    `trip` and `take_over` take a fault's name, `set` live settings by their dotted keys,
    `force` newtons, `path` a list of [x, y, z] in the root frame, `note_applied` a command,
    `scale_speed` a share from 0 to 1, `job` the text of an order, `steer` that method's arguments,
    `located` a touch-off's fit,
    `obstacles` shapes by name (None removes one), and `route` what `planning.to_request` makes.
    """
    if name == "identify":
        controller.prepare_identification()
    if name in PLAIN:
        return getattr(controller, name)
    if name in ("trip", "take_over", "note_applied", "scale_speed"):
        return partial(getattr(controller, name), value)
    if name in ("set", "force"):
        settings = value if name == "set" else {"force.target": value}
        controller.check_change(settings)
        return partial(controller.change, settings)
    if name == "path":
        return partial(controller.follow, controller.path_through(value))
    if name == "job":
        return controller.prepare_job(value)
    if name == "located":
        return controller.prepare_located(value)
    if name == "steer":
        return partial(controller.steer, *value)
    if name == "obstacles":
        return controller.cell.prepare(value)
    if name == "route":
        return partial(controller.cell.answer, *from_request(value, controller.arm.size))
    raise Refused(f"There is no request {name}. {suggest(name, REQUESTS)}")
