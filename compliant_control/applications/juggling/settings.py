"""Settings of an arm that bounces a ball on a paddle."""

from dataclasses import dataclass

from compliant_control.scenario.application import ApplicationSettings
from compliant_control.scenario.declare import REQUIRED, section, setting
from compliant_control.scenario.kinds import POINT, Choice, Flag, ListOf, Real
from compliant_control.scenario.task import Point

HEIGHT = Real(0.1, 2)
RESTITUTION = Real(0.3, 0.99)


@dataclass(frozen=True, kw_only=True)
class TrueBall:
    """The simulated ball and its camera. The controller never reads these."""

    restitution: float | None = setting(
        RESTITUTION, None, "", "The true one. Default: application.restitution."
    )
    mass: float = setting(Real(1e-4, 1), 0.03, "kg", "The ball's mass.")
    drop: Point = setting(
        POINT, (0.02, -0.02, 0.25), "m", "Where its underside starts, from application.center."
    )
    throw: Point = setting(POINT, (0.0, 0.0, 0.0), "m/s", "Its first velocity.")
    rate: float = setting(Real(20, 1000), 100.0, "Hz", "Positions a second.")
    noise: float | None = setting(
        Real(0, 0.05), None, "m", "Their true noise. Default: application.ball_noise."
    )
    hidden_after: float | None = setting(Real(0), None, "s", "When the camera stops seeing it.")

    def __post_init__(self) -> None:
        if self.drop[2] <= 0:
            raise ValueError(
                "application.plant.drop must be above the paddle. Make its z positive."
            )


@dataclass(frozen=True, kw_only=True)
class Juggling(ApplicationSettings):
    """An arm bounces a ball on a paddle, whose face is the tool frame's xy plane."""

    type = "juggling"
    watches = "ball"

    center: Point = setting(POINT, REQUIRED, "m", "Where the paddle meets the ball.")
    height: float = setting(HEIGHT, 0.25, "m", "How far the ball rises from there.", live=True)
    changes: tuple[tuple[float, ...], ...] | None = setting(
        ListOf(ListOf(Real(), "[bounce, height]", 2, 2), "a list of [bounce, height]", 0),
        None,
        "m",
        "New heights, each from a bounce on.",
    )
    bounces: int = setting(Real(1, whole=True), 30, "", "After so many, it catches the ball.")
    law: str = setting(
        Choice("energy", "impact", "mirror", "catch"), "energy", "", "See juggling.md."
    )
    gain: float = setting(
        Real(), 0.8, "", "The share of an error in height that a bounce removes. Stable below 2."
    )
    restitution: float = setting(RESTITUTION, 0.8, "", "e, between ball and paddle.")
    learns_restitution: bool = setting(Flag(), True, "", "Correct e by how the ball rebounds.")
    ball_radius: float = setting(Real(0.005, 0.2), 0.02, "m", "The ball's radius.")
    paddle_radius: float = setting(Real(0.02, 1), 0.1, "m", "The paddle's radius.")
    ball_noise: float = setting(
        Real(0, 0.05), 0.001, "m", "Standard deviation on each axis of the ball's position."
    )
    plant: TrueBall = section(TrueBall)

    def __post_init__(self) -> None:
        for bounce, height in self.changes or ():
            if bounce < 1 or bounce % 1 or not HEIGHT.low <= height <= HEIGHT.high:
                raise ValueError(
                    f"application.changes has [{bounce:g}, {height:g}]. Give a whole bounce from "
                    f"1 on, and a height from {HEIGHT.low:g} to {HEIGHT.high:g} m."
                )
