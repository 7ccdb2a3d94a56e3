"""The text of an order that needs no file, for another computer or for a recording."""

import json
from dataclasses import replace

from compliant_control.errors import ScenarioError
from compliant_control.scenario.order import Order, to_data
from compliant_control.scenario.packed import plain
from compliant_control.task.mesh_file import with_mesh_inside


def order_text(order: Order) -> str:
    """JSON, with the mesh and the points of every path in it. Raises ScenarioError."""
    sections = dict(order.sections)
    if surface := sections.get("surface"):
        try:
            sections["surface"] = with_mesh_inside(surface)
        except ValueError as error:
            raise ScenarioError(f"{surface.file}: {error}") from None
    return json.dumps(to_data(replace(order, sections=sections)), default=plain)
