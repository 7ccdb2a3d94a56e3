"""Settings of a load that one arm, or two, carry along `path` and squeeze with `force`."""

import math
from dataclasses import dataclass

from compliant_control.scenario.application import ApplicationSettings
from compliant_control.scenario.declare import REQUIRED, section, setting
from compliant_control.scenario.kinds import POINT, Real
from compliant_control.scenario.task import Point


@dataclass(frozen=True, kw_only=True)
class TrueLoad:
    """The simulated load, which may differ from what the controller is told."""

    mass_scale: float = setting(Real(0.1, 10), 1.0, "", "The load's true mass over its given one.")
    friction: float = setting(Real(0, 10), 1.0, "", "The true friction between finger and load.")
    jaw_efficiency: float = setting(
        Real(0.1, 1), 1.0, "", "One arm: the share of the jaw's command that reaches its fingers."
    )


@dataclass(frozen=True, kw_only=True)
class SharedLoad(ApplicationSettings):
    """A gripped load follows `path`, and its squeeze `force`. See shared_load.md."""

    type = "shared_load"
    needs = ("path", "force")

    arms: int = setting(Real(1, 2, whole=True), 2, "", "One with a jaw, or two of the same kind.")
    mass: float = setting(Real(1e-3, 1e3), REQUIRED, "kg", "The load's mass.")
    width: float = setting(Real(0.02, 2), 0.1, "m", "Its diameter, from finger to finger.")
    friction: float = setting(Real(0.01, 10), 0.8, "", "The friction that the grip may count on.")
    second_base: Point = setting(POINT, (1.4, 0.0, 0.0), "m", "Where the second arm's root stands.")
    second_yaw: float = setting(Real(-7, 7), math.pi, "rad", "How far it is turned about z.")
    plant: TrueLoad = section(TrueLoad)

    def __post_init__(self) -> None:
        if self.arms == 2 and math.hypot(*self.second_base[:2]) < self.width:
            raise ValueError("application.second_base is on top of the first arm. Move it away.")
