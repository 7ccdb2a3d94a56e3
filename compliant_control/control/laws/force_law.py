"""The interface of a law that decides only the force along the surface's normal n."""

from typing import Protocol

from compliant_control.kernels import Struct, clip, kernel


class Pressing(Struct):
    """What such a law is told in each cycle of `press` and `slide`. Units are SI."""

    began: bool = False  # This is the first cycle of a contact, or with a new `rigid`.
    rigid: bool = False  # The arm is known to be. If not, a servo damps the tool along n as well.
    dt: float = 0.0
    force: float = 0.0  # f, the force with which the tool presses, filtered.
    target: float = 0.0  # f*
    error: float = 0.0  # e = f − f*
    error_rate: float = 0.0
    height: float = 0.0  # δ, of the tool over where it touched.
    speed: float = 0.0  # v, along n.
    mass: float = 0.0  # m, the arm's along n.
    touching: bool = False
    saturated: bool = False  # A joint is at its torque limit.
    integral: float = 0.0  # Newtons: see `integrate`.
    most_integral: float


class ForceLaw(Protocol):
    """Give one to `Controller` as `law`. To be compiled, it is a Struct and `push` a kernel."""

    def push(self, pressing: Pressing) -> float:
        """F, the force that the arm is to put on the tool along n. −f* holds the target."""


@kernel
def integrate(pressing: Pressing, rate: float) -> float:
    """The integral of a rate in N/s, since the contact began. It does not wind up."""
    if not pressing.saturated:
        most = pressing.most_integral
        pressing.integral = clip(pressing.integral + rate * pressing.dt, -most, most)
    return pressing.integral
