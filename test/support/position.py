"""The task under position commands: three arms, and a seeded sweep about each."""

import numpy as np
from support.geared import geared

from compliant_control.model.arm import Arm
from compliant_control.recording.cycles import force_error
from compliant_control.report.metrics import at_full_speed
from compliant_control.scenario import changed

ROWS = {
    "ur_500": ("ur", 500, 0.033, 5e4),
    "ur_125": ("ur", 125, 0.035, 1e6),
    "panda_100": ("franka", 100, 0.1, 1.5e4),
}
"""The class of each arm, its rate, its lag and the stiffness of its part."""
WAVES = {"plant.relief.waves": 2e-4}
EXACT_SENSOR = {"plant.sensor": {"drift": 0, "gain": 1}}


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


def derivatives(run):
    """The largest speed, acceleration and jerk of each joint's command, over its limit."""
    arm = Arm(run.scenario)
    rate = run.scenario.control.rate
    limits = (arm.speed_limit, arm.acceleration_limit, arm.jerk_limit)
    commands = run.telemetry["torque"]
    return [
        np.abs(np.diff(commands, n, axis=0) * rate**n / limit[arm.order]).max()
        for n, limit in enumerate(limits, 1)
    ]


def lap_errors(run):
    """The RMS of the true force's error in each lap, at full speed."""
    laps = round(run.scenario.path.laps)
    rows = at_full_speed(run)
    lap = np.minimum(run.telemetry["progress"][rows] * laps, laps - 1).astype(int)
    error = force_error(run.telemetry, run.truth)[rows]
    with np.errstate(invalid="ignore"):
        return np.sqrt(np.bincount(lap, error**2, laps) / np.bincount(lap, minlength=laps))
