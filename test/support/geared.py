"""The task on an arm with gearboxes: one of each class, and a seeded sweep about it."""

import numpy as np
from support.arms import build_scenario

from compliant_control.model.arm import Arm
from compliant_control.plant.arm_classes import Hardware
from compliant_control.report.metrics import at_full_speed, summarize
from compliant_control.scenario import changed

CLASSES = {"franka": ("panda", 1000), "ur": ("ur5", 500), "iiwa": ("iiwa", 1000)}
"""The arm that stands for each class, and its rate."""
SIDES = ("motor", "link")
TASK = {"force.target": 15, "plant.stiffness": 5e4, "plant.mass_scale": 1.05}
SANDER = {
    "force.target": 20,
    "plant.stiffness": 1.6e4,
    "plant.tool.vibration": 20,
    "plant.tool.rim_speed": 5,
}


def geared(arm_class, side="motor", overrides=None, draw=0):
    """The controller is told only the rate. Draw 0 is the class itself; others are of the sweep."""
    name, rate = CLASSES[arm_class]
    settings = TASK | {"control.rate": rate, "plant.arm": arm_class, "plant.encoders.side": side}
    scenario = build_scenario(name, "sphere", settings, sphere_radius=0.35, circle_radius=0.07)
    if draw:
        seed = [list(CLASSES).index(arm_class), SIDES.index(side), draw]
        scenario = changed(scenario, drawn(scenario, np.random.default_rng(seed)))
    return changed(scenario, overrides or {})


def told(scenario):
    """The scenario of a user who knows the rotors' inertia, and the delay with the torque's lag."""
    hardware = Hardware(scenario)
    rate = scenario.control.rate
    transport = max(round(hardware.value("delay") * rate), 1) / rate
    known = {
        "robot.rotor_inertia": hardware.rotor_inertia(Arm(scenario)).tolist(),
        "driver.delay": transport + hardware.value("gearbox.torque_lag"),
    }
    return changed(scenario, known)


def score(run):
    """The summary, with the path error about its mean and the peak force over the target."""
    figures = summarize(run)
    scored = at_full_speed(run)
    if scored.any():
        normal = run.telemetry["normal"][scored]
        offset = run.truth["position"][scored] - run.telemetry["position_target"][scored]
        along = offset - np.sum(offset * normal, axis=1, keepdims=True) * normal
        figures["path_rms_error"] = float(np.sqrt(along.var(axis=0).sum()))
    return figures | {"peak": figures["peak_force"] / run.scenario.force.peak}


def drawn(scenario, random):
    arm = Arm(scenario)
    hardware = Hardware(scenario)

    def between(low, high):
        return float(np.exp(random.uniform(np.log(low), np.log(high))))

    def scaled(key, low, high):
        return (between(low, high) * hardware.per_joint(arm, key, 0)).tolist()

    lightest = 1 / 3 if scenario.plant.arm == "franka" else 1 / 2
    cycles = round(0.004 * scenario.control.rate)
    return {
        "plant.seed": int(random.integers(1000)),
        "plant.gearbox.stiffness": scaled("gearbox.stiffness", 0.5, 2),
        "plant.rotor_inertia": scaled("rotor_inertia", lightest, 2),
        "plant.gearbox.friction": scaled("gearbox.friction", 0.7, 1.4),
        "plant.gearbox.damping_time": between(0.0007, 0.0014),
        "plant.gearbox.breakaway": random.uniform(1.1, 1.5),
        "plant.gearbox.load_friction": random.uniform(0, 0.02),
        "plant.gearbox.transmission_error": between(2e-5, 1e-4),
        "plant.gearbox.torque_lag": random.uniform(0.001, 0.003),
        "plant.delay": int(random.integers(1, cycles + 1)) / scenario.control.rate,
        "plant.link_scales": random.uniform(0.97, 1.03, arm.size).tolist(),
        "plant.force_noise": between(0.1, 0.5),
        "plant.sensor.delay": random.uniform(0, 0.002),
        "plant.tool.frequency": random.uniform(67, 167),
    }
