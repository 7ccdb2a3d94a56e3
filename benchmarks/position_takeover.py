"""The guard's lift under position commands, after the controller falls silent in mid-slide.

    python benchmarks/position_takeover.py

Each row has the worst of eight arms: four draws, with the encoders on either side of the gearbox.
"""

import sys
from itertools import product
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))
from support.geared import SIDES
from support.position import positioned
from support.takeover import take_over

CASES = (("ur_500", 5e4), ("ur_500", 1.5e3), ("ur_125", 1e6))
"""The arm, and the stiffness of its part."""
SLID = (0.3, 0.7, 1.0, 1.6)
"""Seconds for which each draw slides first."""


def main() -> None:
    """Print a row for each case."""
    for row, stiffness in CASES:
        peak = 0.0
        free = 0.0
        for side, (draw, slid) in product(SIDES, enumerate(SLID)):
            scenario = positioned(row, side, {"plant.stiffness": stiffness}, draw)
            force = take_over(scenario, slid)[1]["peak_force"]
            peak = max(peak, force.max())
            free = max(free, len(np.trim_zeros(force, "b")) / scenario.control.rate)
        print(f"{row}  {stiffness:9.0f} N/m   peak {peak:3.0f} N   free after {free:.2f} s")


if __name__ == "__main__":
    main()
