"""Readings of the simulated sensor, with a tool and a bias that the scenario does not tell of."""

import numpy as np

from compliant_control.plant.plant import Plant
from compliant_control.scenario import changed, load_scenario

MASS, CENTER, BIAS = 1.5, [0.02, -0.01, -0.05], [3.0, -2.0, 4.0, 0.1, -0.2, 0.05]
TRUTH = {"plant.tool_mass": MASS, "plant.tool_center": CENTER, "plant.sensor_bias": BIAS}
MOUNTING = {"sensor.position": [0, 0.01, -0.08], "sensor.rpy": [0.3, -0.5, 1.2]}
POSES = np.random.default_rng(1).uniform(-1, 1, (8, 6)) * [1, 0.3, 0.3, 2, 1.8, 2]


def scenario_with(overrides=None):
    return load_scenario("six_joint", TRUTH | MOUNTING | (overrides or {}))


def readings(scenario, poses=POSES):
    clear = {"surface": {"type": "plane", "point": [0, 0, -10]}}
    starts = (clear | {"plant.start": pose, "plant.seed": i} for i, pose in enumerate(poses))
    return np.array([Plant(changed(scenario, start)).wrench.copy() for start in starts])
