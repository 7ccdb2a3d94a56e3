"""What a planned path consists of. All is in the root frame, in metres."""

from dataclasses import dataclass

from compliant_control.kernels import Matrix


@dataclass(frozen=True, eq=False)
class Stroke:
    """A line that the tool follows without a lift."""

    points: Matrix  # N × 3, on the surface. If it is closed, the last repeats the first.
    normals: Matrix  # N × 3, out of the material.
    closed: bool = False

    def reversed(self) -> "Stroke":
        """The same line from its other end."""
        return Stroke(self.points[::-1].copy(), self.normals[::-1].copy(), self.closed)


@dataclass(frozen=True, eq=False)
class Layout:
    """Strokes in their order, and the place that they are to work. Shared: change no array."""

    strokes: list[Stroke]
    samples: Matrix  # N × 3, spread evenly over all of that place, worked or not.
    sample_normals: Matrix  # N × 3.
    sample_areas: Matrix  # N, in m². Along an edge, the length in m that each stands for.
    left_out: list[tuple[str, Matrix]]  # Why, and the points.
