"""The shipped jobs on arms of each class, and how they are scored on the plant's truth."""

import numpy as np
from support.geared import drawn, geared, told

from compliant_control.control.phases import APPROACH, RETRACT, SLIDE
from compliant_control.scenario import changed, load_scenario, to_dict

PAD = {"type": "disc", "radius": 0.0625}
TABLE = {"type": "plane", "point": [0.55, 0, 0.2]}


def line(y0, y1, x=0.55, **more):
    return {"type": "line", "start": [x, y0, 0.2], "end": [x, y1, 0.2], **more}


def on_table(path, base="six_joint", **more):
    """`more` are further settings, with __ for a dot."""
    settings = {key.replace("__", "."): value for key, value in more.items()}
    return load_scenario(base, {"surface": TABLE} | ({"path": path} if path else {}) | settings)


def shipped(name, arm_class=None, side="motor", draw=0):
    """On its own arm, or on the one that stands for a class. Other draws than 0 are the sweep's.

    The controller is told the rotors and the delay of the class, and never those of the draw.
    """
    scenario = changed(load_scenario(name), {"plant.encoders.side": side})
    if arm_class:
        other = told(geared(arm_class, side))
        robot = to_dict(other.robot) | {"tool_offset": [0, 0, 0.05]}
        settings = {"robot": robot, "plant.arm": arm_class, "control.rate": other.control.rate}
        if not scenario.driver.takes_positions:
            settings["driver.delay"] = other.driver.delay
        scenario = changed(scenario, settings)
    if draw:
        found = drawn(scenario, np.random.default_rng([16, side == "link", draw]))
        if scenario.tool_shape.type != "disc":
            del found["plant.tool.frequency"]
        scenario = changed(scenario, found)
    return scenario


def degrees(first, second):
    return np.degrees(np.arccos(np.clip(np.sum(first * second, axis=-1), -1, 1)))


def by_stroke(run):
    """For each: the RMS force error over all of its slide, and its peak over its target."""
    rows = run.telemetry
    figures = []
    for stroke in np.unique(rows["stroke"][rows["phase"] == SLIDE]):
        own = rows["stroke"] == stroke
        slides = own & (rows["phase"] == SLIDE)
        near = own & (rows["phase"] >= APPROACH) & (rows["phase"] <= RETRACT)
        error = run.truth["force"][slides] - rows["force_target"][slides]
        peak = run.truth["peak_force"][near].max() / rows["force_target"][slides].max()
        figures.append((np.sqrt(np.mean(error**2)), peak))
    return np.array(figures)


def sliding_truth(run):
    return run.truth[run.telemetry["phase"] == SLIDE]
