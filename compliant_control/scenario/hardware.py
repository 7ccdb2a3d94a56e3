"""Settings of the simulated arm's hardware: gearboxes, encoders, force sensor and powered tool."""

from dataclasses import dataclass

from compliant_control.scenario.declare import setting
from compliant_control.scenario.kinds import Choice, Flag, PerJoint, Real

Numbers = float | tuple[float, ...]
LAG = Real(0, 0.1)


@dataclass(frozen=True, kw_only=True)
class GearboxSettings:
    """The joints between motor and link. What is not given comes from `plant.arm`."""

    stiffness: Numbers | None = setting(
        PerJoint(Real(10, 1e7)), None, "N·m/rad", "Of the joint's spring. Without one it is rigid."
    )
    damping_time: float | None = setting(
        Real(0, 0.01), None, "s", "The joint's damping over its stiffness."
    )
    friction: Numbers | None = setting(
        PerJoint(Real(0)), None, "N·m", "Coulomb friction on the rotor, with no load."
    )
    breakaway: float | None = setting(Real(1, 5), None, "", "Static over sliding friction.")
    viscous: Numbers | None = setting(
        PerJoint(Real(0, 1e3)), None, "N·m·s/rad", "Viscous friction."
    )
    load_friction: float | None = setting(
        Real(0, 0.5), None, "", "Further friction, as a share of the torque that the joint carries."
    )
    transmission_error: Numbers | None = setting(
        PerJoint(Real(0, 1e-3)), None, "rad", "The amplitude by which the link leads and lags."
    )
    ripples: Numbers | None = setting(
        PerJoint(Real(0, 1000)), None, "", "Periods of that error in one turn of the joint."
    )
    torque_lag: float | None = setting(LAG, None, "s", "Time constant of the motor's torque.")


@dataclass(frozen=True, kw_only=True)
class EncoderSettings:
    """How the joints are measured. What is not given comes from `plant.arm`."""

    side: str | None = setting(
        Choice("motor", "link"), None, "", "Before the gearbox, or after it."
    )
    step: float | None = setting(Real(0, 0.01), None, "rad", "Resolution: 0.00038 for 14 bits.")
    noise: float | None = setting(Real(0, 0.01), None, "rad", "Standard deviation on positions.")
    lag: float | None = setting(LAG, None, "s", "Time constant of the positions' filter.")
    velocities: str | None = setting(
        Choice("measured", "differenced", "none"),
        None,
        "",
        "Measured apart, differenced from the reported positions, or not reported.",
    )
    velocity_lag: float | None = setting(LAG, None, "s", "Time constant of the velocities' filter.")
    standstill: float | None = setting(
        Real(0, 0.1), None, "rad/s", "A slower joint reports a velocity of exactly zero."
    )


@dataclass(frozen=True, kw_only=True)
class ServoSettings:
    """The driver's position servo, with `driver.interface: position`."""

    lag: float | None = setting(
        Real(0, 0.3), None, "s", "From a command to the motion. Default: driver.delay, or 0.035."
    )
    dead_time: float = setting(
        Real(0, 1), 0.5, "", "The share of the lag that is a delay. The rest is a low-pass."
    )
    dead_band: float = setting(
        Real(0, 0.01), 0.0, "rad", "A command is dropped unless a joint is this far from the last."
    )
    repeats: float = setting(
        Real(0, 0.9), 0.0, "", "The share of the joint states that repeat the one before."
    )
    echoes: bool = setting(Flag(), False, "", "It reports the command as the position.")


@dataclass(frozen=True, kw_only=True)
class TrueSensorSettings:
    """The flaws of the force sensor. What is not given comes from `plant.arm`."""

    rate: float | None = setting(
        Real(1, 10000), None, "Hz", "New readings a second, in whole cycles. At most control.rate."
    )
    filter: float | None = setting(Real(1, 1e5), None, "Hz", "Cut-off of its first-order filter.")
    delay: float | None = setting(Real(0, 0.5), None, "s", "A reading's age, in whole cycles.")
    drift: float | None = setting(Real(-100, 100), None, "N/s", "Of the bias, on each force axis.")
    gain: float | None = setting(Real(0.1, 10), None, "", "What it reads over the true load.")


@dataclass(frozen=True, kw_only=True)
class PoweredToolSettings:
    """A sander or a polisher, which turns about the tool's z axis."""

    vibration: float = setting(Real(0, 500), 0.0, "N", "A force that turns in the pad's plane.")
    axial: float = setting(Real(0, 1), 0.25, "", "The share of it that also acts along the axis.")
    frequency: float = setting(Real(1, 1000), 120.0, "Hz", "Turns of that force a second.")
    rim_speed: float = setting(
        Real(0, 100), 0.0, "m/s", "Of a spinning pad, which turns sliding friction into torque."
    )
    pad_radius: float | None = setting(
        Real(0, 1), None, "m", "Of that rim. Default: tool.radius, or 0.0625 with a ball."
    )
    pull: float = setting(
        Real(-1, 1), 0.3, "", "The share of a spinning pad's friction that pulls along the x axis."
    )
    start_time: float = setting(Real(0), 0.0, "s", "When it is switched on.")
    switched: bool = setting(
        Flag(), False, "", "It runs only while the controller has it on, by driver.tool_topic."
    )

    def __post_init__(self) -> None:
        if self.switched and self.start_time > 0:
            raise ValueError(
                "plant.tool.start_time has no effect with plant.tool.switched. Remove one of them."
            )


@dataclass(frozen=True, kw_only=True)
class ReliefSettings:
    """How the true surface rises and falls along its normal. The controller is not told."""

    waves: float = setting(Real(0, 0.01), 0.0, "m", "The amplitude of fixed waves.")
    wavelength: float = setting(Real(0.005, 100), 0.08, "m", "Their length.")
    breathing: float = setting(Real(0, 0.1), 0.0, "m", "The amplitude by which all of it moves.")
    breathing_rate: float = setting(Real(0.01, 10), 0.25, "Hz", "Breaths a second.")
    step: float = setting(Real(-0.05, 0.05), 0.0, "m", "By which it is higher beyond the seam.")
    bead: float = setting(Real(0, 0.05), 0.0, "m", "The height of a weld bead along the seam.")
    seam: float = setting(Real(), 0.0, "m", "The seam is where the root's y has this value.")
    seam_width: float = setting(
        Real(0.001, 1), 0.006, "m", "Over which the tool's tip climbs the step, or half the bead."
    )
