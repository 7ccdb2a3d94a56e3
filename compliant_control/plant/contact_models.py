"""The normal force f, from how deep the tool is (δ = −Φ) and how fast it sinks.

    spring      f = k δ + min(c δ̇, k δ), so it rises from zero at first touch
    perturbed   f = z + that spring, with ε ż = −Φ (the dissertation's chapter 9)
    rigid       f is the multiplier that keeps Φ = 0

None of them pulls.
"""

from compliant_control.kernels import kernel
from compliant_control.plant.world import World

ON_SURFACE = 1e-7
"""Metres from a rigid surface within which the tool counts as on it."""
RETURN = 500.0
"""1/s, at which what rounding has left of Φ is taken away, so that it cannot add up."""


@kernel
def yielding_force(world: World, depth: float, rate: float, dt: float) -> float:
    """f of the spring or the perturbed model. It moves z on by `dt`."""
    spring = world.stiffness * depth
    world.built_up = max(0.0, world.built_up + depth * dt / world.epsilon)
    return max(0.0, world.built_up + spring + min(world.damping * rate, max(spring, 0.0)))


@kernel
def rigid_force(depth: float, free_rate: float, inverse_mass: float, dt: float) -> float:
    """`free_rate` is δ̇ after a step of `dt` without this force. An impact is plastic."""
    allowed = -depth / dt if depth < -ON_SURFACE else -RETURN * depth
    return max(0.0, (free_rate - allowed) / (max(inverse_mass, 1e-9) * dt))
