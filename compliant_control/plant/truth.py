"""What really happens at the tool. Metrics read it; the controller never does."""

import numpy as np

TRUTH_DTYPE = np.dtype(
    [
        ("time", float),  # s
        ("force", float),  # N, along the true normal.
        ("peak_force", float),  # N, the largest within the last period.
        ("position", float, 3),  # m, the tool's origin in the root frame.
        ("normal", float, 3),  # Of the true surface, out of the material.
        ("speed", float),  # m/s, of the tool's origin.
        ("extra", float, 24),  # An application's own.
        ("axis", float, 3),  # The direction of the tool's +z,
        ("heading", float, 3),  # and of its +x.
        ("contact", float, 3),  # m, the centre of pressure, or where the tool would touch.
    ]
)
TRUTH_WIDTH = TRUTH_DTYPE.itemsize // 8
TIME, FORCE, PEAK_FORCE, POSITION, NORMAL, SPEED, _, AXIS, HEADING, CONTACT = (
    field[1] // 8 for field in (TRUTH_DTYPE.fields or {}).values()
)
"""Where each field starts in a flat row."""
