"""The task under position commands: three arms, and a seeded sweep about each."""

import numpy as np
from support.geared import geared

from compliant_control.scenario import changed

ROWS = {
    "ur_500": ("ur", 500, 0.033, 5e4),
    "ur_125": ("ur", 125, 0.035, 1e6),
    "panda_100": ("franka", 100, 0.1, 1.5e4),
}
"""The class of each arm, its rate, its lag and the stiffness of its part."""
WAVES = {"plant.relief.waves": 2e-4}


def positioned(row, side="motor", overrides=None, draw=0):
    """The controller is told the rate and the lag. Draw 0 is the class itself."""
    arm_class, rate, lag, stiffness = ROWS[row]
    settings = {
        "control.rate": rate,
        "driver.interface": "position",
        "driver.delay": lag,
        "plant.stiffness": stiffness,
    }
    if draw:
        random = np.random.default_rng([list(ROWS).index(row), draw])
        settings |= {
            "plant.servo.lag": lag * random.uniform(0.9, 1.1),
            "plant.servo.dead_time": random.uniform(0.2, 1),
            "plant.servo.dead_band": float(random.choice([0, 2e-5])),
            "plant.servo.repeats": float(random.choice([0, 0.05])),
            "plant.encoders.velocities": str(random.choice(["measured", "none"])),
        }
    return changed(geared(arm_class, side, settings, draw), overrides or {})
