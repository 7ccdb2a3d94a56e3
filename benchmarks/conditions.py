"""The cases of the accuracy benchmark, and what each must meet. All run on default gains."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario, changed

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))
from support import campaign
from support.arms import ARMS, MissingArm, build_scenario
from support.geared import CLASSES, SANDER, SIDES, geared, score, told
from support.jobs import by_stroke, degrees, line, on_table, shipped, sliding_truth
from support.loop import Loop, rough
from support.mishaps import Cell, Mishap
from support.position import ROWS, WAVES, derivatives, lap_errors, positioned
from support.position_mishaps import FALSE_INPUTS, pause
from support.takeover import take_over

__all__ = [
    "ARMS",
    "CASES",
    "CLASSES",
    "FALSE_INPUTS",
    "FULL_FORCE_WITHIN",
    "ROWS",
    "SANDER",
    "SIDES",
    "WAVES",
    "Case",
    "Cell",
    "Loop",
    "Mishap",
    "MissingArm",
    "build_scenario",
    "by_stroke",
    "campaign",
    "degrees",
    "derivatives",
    "geared",
    "lap_errors",
    "line",
    "on_table",
    "pause",
    "positioned",
    "rough",
    "score",
    "shipped",
    "sliding_truth",
    "take_over",
    "told",
]

FULL_FORCE_WITHIN = 5.0
"""Seconds from the start, in every case."""

ROUGH = {"plant.delay": 0.002, "plant.force_noise": 0.1, "plant.velocity_noise": 0.0005}
SURFACE_OFFSETS = {
    "up": [0, 0, 0.002],
    "down": [0, 0, -0.002],
    "along x": [0.002, 0, 0],
    "along y": [0, 0.002, 0],
}
THREE_JOINT_FRICTION = 1.0
"""N·m. Other arms have `FRICTION_SHARE` of each joint's effort limit."""
FRICTION_SHARE = 0.005


@dataclass(frozen=True)
class Case:
    table: str
    arm: str
    engine: str
    condition: str
    surface: str
    required: tuple[float, float, float]
    """RMS force error in N, RMS path error in m, and overshoot as a fraction."""
    force: float = 20.0
    stiffness: float = 1e5
    mass_scales: tuple[float, ...] = (1.2, 0.8)
    """Used by the rough condition."""

    @property
    def words(self) -> tuple[str, ...]:
        """What the case is called, and selected by."""
        stiffness = {1e3: "1kN/m", 1e5: "100kN/m", 1e6: "1MN/m"}[self.stiffness]
        return self.arm, self.engine, self.condition, self.surface, stiffness

    def scenarios(self) -> Iterator[tuple[str, Scenario]]:
        """Every variant, with its name. A case is as good as its worst."""
        settings = {
            "force.target": self.force,
            "path.speed": 0.3 if self.condition == "fast" else 0.1,
            "plant.engine": self.engine,
            "plant.stiffness": self.stiffness,
        }
        nominal = build_scenario(self.arm, self.surface, settings)
        if self.condition != "rough":
            yield self.condition, nominal
            return
        rough = changed(
            nominal, ROUGH | {"plant.joint_friction": joint_friction(self.arm, nominal)}
        )
        for scale, (where, offset) in product(self.mass_scales, SURFACE_OFFSETS.items()):
            variant = {"plant.mass_scale": scale, "plant.surface_offset": offset}
            yield f"masses × {scale}, surface {where}", changed(rough, variant)


def joint_friction(arm: str, scenario: Scenario) -> Any:
    if arm == "three_joint":
        return THREE_JOINT_FRICTION
    return (FRICTION_SHARE * Arm(scenario).torque_limit).tolist()


THREE_JOINT_ROWS = [
    ("nominal", "plane", 1e5, (0.05, 0.1e-3, 0.10)),
    ("fast", "sphere", 1e5, (0.1, 0.3e-3, 0.10)),
    ("rough", "sphere", 1e5, (0.3, 0.1e-3, 0.10)),
    ("rough", "sphere", 1e3, (0.8, 0.4e-3, 0.10)),
    ("rough", "sphere", 1e6, (0.6, 0.1e-3, 0.25)),
]
EVERY_ARM_ROWS = [
    ("nominal", "plane", (0.1, 0.1e-3, 0.15)),
    ("nominal", "sphere", (0.1, 0.1e-3, 0.15)),
    ("rough", "sphere", (0.5, 0.15e-3, 0.25)),
]

CASES = [
    Case("main", "three_joint", engine, condition, surface, required, stiffness=stiffness)
    for engine in ("pinocchio", "mujoco")
    for condition, surface, stiffness, required in THREE_JOINT_ROWS
] + [
    Case("arms", arm, "mujoco", condition, surface, required, force=15.0, mass_scales=(1.15,))
    for arm in ARMS
    for condition, surface, required in EVERY_ARM_ROWS
]
