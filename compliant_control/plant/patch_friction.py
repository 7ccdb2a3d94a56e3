"""The friction of a disc or a cylinder.

At rest about its axis, it has Coulomb friction at the centre of pressure and a torsion about the
normal, which share an elliptic limit surface. When it spins, spring i slips at v + uᵢ, with v the
travel and uᵢ the spin's, and rubs with −μ fᵢ (v + uᵢ) / |v + uᵢ|. The part along uᵢ is a load on
the tool. The part along v is left to the engine's friction, as the tool's `grip`.
"""

import math

from compliant_control.kernels import ZERO, Matrix, Vec, cross, kernel, load, norm, tangent
from compliant_control.plant.patch import FORCE, LEVER, NORMAL, Patch
from compliant_control.plant.powered_tool import PoweredTool
from compliant_control.task.tool import DISC

CREEP = 1e-4
"""m/s of slip, below which the force and the torsion may each reach their own bound."""
HUB = 0.15
"""The slip of the middle node's area, over the speed of the rim."""


@kernel
def friction_bounds(patch: Patch, bound: float, slip: float, twist: float) -> tuple[float, float]:
    """Those of the force and the torsion, at these speeds along and about the normal."""
    turning = patch.spread * abs(twist)
    scale = bound / (math.hypot(slip, turning) + CREEP)
    return scale * (slip + CREEP), scale * (turning + CREEP) * patch.spread


@kernel
def drag(tool: PoweredTool, patch: Patch, friction: float, rotation: Matrix, travel: Vec) -> None:
    """Add the friction of the spin to the tool's load, and set its grip. It spins about +z."""
    rate = tool.level * tool.rim_speed / tool.pad_radius
    spin = rate * load(rotation.T[2], 0)
    speed = norm(tangent(travel, patch.normal))
    least = max(speed, HUB * rate * patch.shape.radius)
    force = moment = ZERO
    total = gripping = rubbing = 0.0
    for i in range(patch.count):
        spring = patch.springs[i]
        if spring[FORCE] > 0:
            lever = load(spring, LEVER)
            normal = load(spring, NORMAL)
            surface_speed = tangent(cross(spin, lever), normal)
            weight = spring[FORCE] / max(norm(surface_speed + tangent(travel, normal)), least)
            rub = -friction * weight * surface_speed
            force += rub
            moment += cross(lever, rub)
            rubbing += norm(rub)
            gripping += weight * speed
            total += spring[FORCE]
    if patch.shape.kind == DISC:  # Only what rubs in circles pulls to the side.
        force += tool.pull * (rubbing - norm(force)) * tangent(load(rotation.T[0], 0), patch.normal)
    tool.force += force
    tool.moment = moment
    tool.grip = gripping / total if total > 0 else 0.0
