"""Settings of a job: a list of steps, each with a path and a force."""

from dataclasses import dataclass, replace

from compliant_control.scenario import paths, through
from compliant_control.scenario.declare import one_of, section, setting
from compliant_control.scenario.kinds import Real, Text
from compliant_control.scenario.task import ForceSettings

PATHS = (
    *(paths.Line, paths.Circle, paths.Raster, through.Spline, through.Polyline),
    *(paths.Spot, paths.Cover, paths.Edge, paths.TouchOff, paths.Steer),
)


@dataclass(frozen=True, kw_only=True)
class Step:
    """One step of a job. It has the sections `path` and `force`, and these settings."""

    name: str | None = setting(Text(), None, "", "What reports call it.")
    path: paths.PathSettings = one_of(*PATHS)
    force: ForceSettings = section(ForceSettings, required=True)
    speed: float | None = setting(Real(1e-4, 5), None, "m/s", "Short for the step's path.speed.")
    dwell: float = setting(
        Real(0, 1e4), 0.0, "s", "At full force, before the tool sets off on each stroke."
    )

    def __post_init__(self) -> None:
        if self.speed is not None:
            object.__setattr__(self, "path", replace(self.path, speed=self.speed))
            object.__setattr__(self, "speed", None)

    @property
    def peak_force(self) -> float:
        """The highest force that is asked for, in N."""
        return max(getattr(self.path, "forces", ()) or (self.force.peak,))

    @property
    def holds_heading(self) -> bool:
        """Whether it says where the tool's +x points."""
        return self.path.heading != "free" or len(getattr(self.path, "headings", ())) > 0

    @property
    def probes(self) -> bool:
        """Whether it is a touch-off, which does no work on the part."""
        return isinstance(self.path, paths.TouchOff)

    @property
    def top_speed(self) -> float:
        """The highest speed that is asked for, in m/s."""
        return max(getattr(self.path, "speeds", ()) or (self.path.speed,))
