"""The surface as the controller is told it."""

from compliant_control.scenario import Scenario, task
from compliant_control.task.curves import direction
from compliant_control.task.field_cache import fitted
from compliant_control.task.footing import footing_of
from compliant_control.task.frame import PartFrame
from compliant_control.task.strokes import mesh_of, path_start
from compliant_control.task.surface import MESH, PLANE, Surface, shape


def make_surface(scenario: Scenario) -> Surface:
    """In the root frame. For an unknown surface, all above this one is free."""
    settings = PartFrame.of(scenario).surface(scenario.surface)
    if isinstance(settings, task.Unknown):
        up = -direction(settings.approach)
        return Surface(kind=PLANE, center=path_start(scenario) + settings.range * up, axis=up)
    if isinstance(settings, task.Mesh):
        mesh = mesh_of(scenario, settings)
        field = fitted(mesh.facets, mesh.fingerprint, footing_of(scenario, mesh))
        return Surface(kind=MESH, center=mesh.center, facets=mesh.facets, field=field)
    return shape(settings)
