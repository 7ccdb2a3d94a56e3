"""The figures of each class of arm, and how a scenario's own settings go over them.

docs/plant.md says where each figure comes from, and which are assumed.
"""

import math
from functools import reduce
from typing import Any

import numpy as np

from compliant_control.kernels import Array
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario

IDEAL: dict[str, Any] = {
    "rotor_inertia": None,
    "delay": None,
    "force_noise": 0.0,
    "velocity_noise": 0.0,
    "gearbox.stiffness": None,
    "gearbox.damping_time": 0.001,
    "gearbox.friction": 0.0,
    "gearbox.breakaway": 1.0,
    "gearbox.viscous": 0.0,
    "gearbox.load_friction": 0.0,
    "gearbox.transmission_error": 0.0,
    "gearbox.ripples": 200.0,
    "gearbox.torque_lag": 0.0,
    "encoders.side": "motor",
    "encoders.step": 0.0,
    "encoders.noise": 0.0,
    "encoders.lag": 0.0,
    "encoders.velocities": "measured",
    "encoders.velocity_lag": 0.0,
    "encoders.standstill": 0.0,
    "sensor.rate": math.inf,
    "sensor.filter": math.inf,
    "sensor.delay": 0.0,
    "sensor.drift": 0.0,
    "sensor.gain": 1.0,
}
_GEARED = IDEAL | {
    "delay": 0.002,
    "force_noise": 0.2,
    "gearbox.breakaway": 1.3,
    "gearbox.load_friction": 0.01,
    "gearbox.transmission_error": 5e-5,
    "gearbox.torque_lag": 0.002,
    "sensor.rate": 500.0,
    "sensor.filter": 150.0,
    "sensor.delay": 0.001,
    "sensor.drift": 1 / 60,
    "sensor.gain": 1.01,
}
_FRANKA_FRICTION = (0.27, 0.22, 0.22, 0.48, 0.26, 0.21, 0.25)
_UR_FRICTION = (3.8, 0.9, 0.7, 0.2, 0.4, 0.8)
CLASSES: dict[str, dict[str, Any]] = {
    "rigid": IDEAL,
    "franka": _GEARED
    | {
        "rotor_inertia": (0.61, 0.61, 0.46, 0.46, 0.21, 0.21, 0.21),
        "velocity_noise": 0.0007,
        "gearbox.stiffness": (14200, 14200, 14200, 14200, 8900, 8900, 8900),
        "gearbox.friction": _FRANKA_FRICTION,
        "gearbox.viscous": _FRANKA_FRICTION,
        "gearbox.ripples": 240.0,
        "encoders.side": "link",
        "encoders.noise": 3e-6,
        "encoders.velocity_lag": 0.0025,
    },
    "ur": _GEARED
    | {
        "rotor_inertia": (1.7, 1.7, 1.7, 0.3, 0.3, 0.3),
        "delay": 0.004,
        "velocity_noise": 0.0015,
        "gearbox.stiffness": (39000, 39000, 18500, 5500, 5500, 5500),
        "gearbox.friction": _UR_FRICTION,
        "gearbox.viscous": _UR_FRICTION,
        "encoders.step": 1e-5,
        "encoders.noise": 1e-5,
        "encoders.velocity_lag": 0.002,
        "encoders.standstill": 1e-4,
    },
    "iiwa": _GEARED
    | {
        "rotor_inertia": (1.0, 1.0, 1.0, 1.0, 0.3, 0.3, 0.3),
        "gearbox.stiffness": (22000, 22000, 20000, 20000, 18500, 18500, 18500),
        "gearbox.friction": 1.0,
        "gearbox.viscous": 1.0,
        "gearbox.transmission_error": 1e-4,
        "gearbox.ripples": 320.0,
        "encoders.step": 6e-8,
        "encoders.velocities": "none",
    },
}
"""By their keys below `plant`. A list runs from joint 1 outward."""

STIFF_SERVO = IDEAL | {
    "rotor_inertia": 3.0,
    "gearbox.stiffness": 5e4,
    "gearbox.damping_time": 0.002,
}
"""The class `rigid` under position commands, where the joints still give as a servo does."""
SERVO_LOAD = 130.0
"""N·m of its own weight on a joint, beyond which an arm's rotors and springs grow with it."""

LEVER = 0.2
"""Metres of a prismatic joint's travel that stand for a radian of a class's joint."""
WRIST = 3
"""Joints. An arm with other joints than its class takes these from the class's end."""


class Hardware:
    """The plant's settings, with those that the scenario leaves out taken from `plant.arm`."""

    def __init__(self, scenario: Scenario) -> None:
        self._plant = scenario.plant
        self._class = CLASSES[scenario.plant.arm]
        if scenario.driver.takes_positions and self._class is IDEAL:
            self._class = STIFF_SERVO

    @property
    def is_geared(self) -> bool:
        """Whether a spring stands between each motor and its link."""
        return self.value("gearbox.stiffness") is not None

    def value(self, key: str) -> Any:
        """The setting `plant.<key>`."""
        given = self._given(key)
        return self._class[key] if given is None else given

    def per_joint(self, arm: Arm, key: str, lever_power: int) -> Array:
        """The same for each joint, in chain order. Its unit has the lever to that power."""
        if (given := self._given(key)) is not None:
            return arm.per_joint(given, f"plant.{key}")
        figures = np.atleast_1d(self._class[key]).astype(float)
        if self._class is STIFF_SERVO and key in ("rotor_inertia", "gearbox.stiffness"):
            figures *= max(arm.heaviest().max() / SERVO_LOAD, 1.0)
        joints = np.arange(arm.size)
        from_end = joints - arm.size + len(figures)
        in_wrist = joints >= max(arm.size - WRIST, WRIST)
        places = np.where(in_wrist, from_end, np.minimum(joints, len(figures) - WRIST - 1))
        return figures[np.maximum(places, 0)] * np.where(arm.revolute, 1.0, LEVER**lever_power)

    def rotor_inertia(self, arm: Arm) -> Array:
        """The true one, which on a rigid arm is by default what the controller is told."""
        if self.value("rotor_inertia") is None:
            return arm.rotor_inertia
        return self.per_joint(arm, "rotor_inertia", -2)

    def _given(self, key: str) -> Any:
        return reduce(getattr, key.split("."), self._plant)
