"""Turns a pad until it lies flat, by the moment that it feels.

    c = n × M / f          ṫ = g (c − c*) / r          z* ← z* + t

c is the centre of pressure, from the middle of a pad of radius r, and c* where the description of
the part puts it: off the middle beside an edge or a hole. A pad that is sunk in by δ and tilted by
θ bears at c = θ r² / 4δ. So g = 4 ω δ / r gives the bandwidth ω, on foam and on rubber alike.
"""

from compliant_control.control.arm_signals import ArmEstimate, ArmMode, Reference
from compliant_control.control.phases import APPROACH, PRESS, SLIDE
from compliant_control.control.signals import enters
from compliant_control.kernels import (
    ZERO,
    Struct,
    Vec,
    clip,
    cross,
    kernel,
    low_pass,
    norm,
    tangent,
    unit,
)
from compliant_control.scenario import Scenario

BANDWIDTH = 2.5
"""ω, in 1/s,"""
LAG_SHARE = 0.2
"""and its most, times the lag of position commands."""
SLOWEST = 0.03
FASTEST = 0.4
"""rad/s: the bounds of g."""
SMOOTHING = 20.0
"""1/s, of ṫ."""
LOADED = 0.3
"""The share of the force's goal from which c means something."""
RETURN = 3.0
"""1/s, at which an approach takes up the tilt that the last stroke ended with."""
MOST_TILT = 0.2
"""rad, from a described surface,"""
MOST_EXPLORING = 0.7
"""and on an unknown one."""


class Pad(Struct):
    """What the pad has found the part's tilt to be."""

    radius: float
    most: float
    tilt: Vec = ZERO  # t
    rate: Vec = ZERO
    kept: Vec = ZERO  # t, as it was in the last contact.


def make_pad(scenario: Scenario) -> Pad:
    """It has no effect on a tool that is no disc."""
    most = MOST_EXPLORING if scenario.surface.type == "unknown" else MOST_TILT
    return Pad(radius=scenario.tool_shape.radius, most=most)


@kernel
def lie_flat(pad: Pad, mode: ArmMode, estimate: ArmEstimate, reference: Reference) -> None:
    """Change the reference's axis in place."""
    contact = estimate.contact
    moment = estimate.wrench.moment
    dt = estimate.clock.dt
    wanted = ZERO
    if enters(mode, APPROACH):
        pad.tilt = pad.rate = ZERO
        pad.kept = pad.kept if reference.stroke > 0 else ZERO
    elif mode.phase == APPROACH:
        wanted = RETURN * (pad.kept - pad.tilt)
    elif mode.phase in (PRESS, SLIDE) and contact.force > LOADED * reference.force_goal:
        off = cross(-reference.axis, moment) / contact.force - reference.balance
        bandwidth = min(BANDWIDTH, LAG_SHARE / max(mode.lag, 1e-3))
        sunk = contact.force * contact.compliance
        gain = clip(4 * bandwidth * sunk / pad.radius, SLOWEST, FASTEST)
        if moment != ZERO:  # Or the sensor reports none.
            wanted = gain / max(pad.radius, norm(off)) * off
        pad.kept = pad.tilt
    pad.rate += low_pass(SMOOTHING, dt) * (wanted - pad.rate)
    tilt = tangent(pad.tilt + dt * pad.rate, reference.axis)
    if norm(tilt) > pad.most:
        tilt = pad.most * unit(tilt, ZERO)
        pad.rate = tangent(pad.rate, unit(tilt, ZERO))
    pad.tilt = tilt
    reference.angular_velocity += cross(reference.axis, pad.rate)
    reference.axis = unit(reference.axis + tilt, reference.axis)
