"""What the signals of an arm on a surface have besides, when the arm takes positions.

The estimate's `steady_q` and `calm_v` are then those of the last command, so every trajectory sets
out from the command. Its `contact.height` is the commanded height, as late as the arm is.
"""

from compliant_control.control.arm_signals import ArmDemand, ArmEstimate, ArmMode
from compliant_control.control.signals import JointCommand
from compliant_control.kernels import Array, Matrix, kernel

SETTLING = 0.03
"""Seconds that a servo may need, beyond twice its lag."""


class PositionEstimate(ArmEstimate):
    """How the arm stands to its commands."""

    place: Array  # The command that would keep the arm where it is.
    ripple: Matrix  # For the first joints, a and b of the transmission error a sin Nθ + b cos Nθ.
    ripple_periods: float = 0.0  # N
    resolution: float = 0.0  # The coarsest step of any encoder, or 0.
    stood: float = 0.0  # Seconds for which the command has not moved.
    halted: bool = False  # All joints have stopped together, and the command has moved on.
    force_due: float = 0.0  # f*, as late as the arm is.
    sensor_stands: bool = False  # A reading that used to be noisy has stopped changing.


class PositionMode(ArmMode):
    """The force loop's gain, and what the command does while the arm rests."""

    force_bandwidth: float  # ω_f
    yields: bool = False  # The command goes to `resting_place`, and not along the reference.
    resting_place: Array
    obeyed: bool = False  # The arm has just answered a probe, so it is where its command puts it.
    blind: bool = False  # The joint states are false, and the command is not to follow them.


class PositionDemand(ArmDemand):
    """Its torques are zero."""

    positions: Array
    height: float = 0.0  # Of the commanded tool over the path, near the surface.
    cancelling: float = 0.0  # By which that is lowered against the gearboxes' ripple.


class PositionCommand(JointCommand):
    """`sent` in chain order, with its rate."""

    q: Array
    v: Array
    behind: float = 0.0  # The most by which its limits hold a joint back from the demand.


@kernel
def settling_time(mode: ArmMode) -> float:
    """Seconds after which the arm has done what it was told."""
    return 2 * mode.lag + SETTLING
