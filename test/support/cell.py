"""Touch-off, pauses and steering on geared arms, scored on the plant's truth."""

import numpy as np
import pinocchio as pin
from support.jobs import shipped
from support.loop import Loop

from compliant_control.control.phases import PRESS, SLIDE
from compliant_control.model.arm import Arm
from compliant_control.plant.arm_classes import Hardware
from compliant_control.scenario import changed
from compliant_control.task.frame import PartFrame
from compliant_control.task.strokes import mesh_of

POSITIONS = {"driver.interface": "position", "driver.delay": 0.033}
INTERFACES = {"torque": {}, "position": POSITIONS}


def misplaced(arm_class=None, side="motor", interface="torque", draw=0, stiffness=True):
    """The shipped touch-off alone. Other draws than 0 move the part by 8 mm and 4° in any way.

    With `stiffness` the controller is told the joints' stiffness, 10 % off.
    """
    scenario = changed(shipped("touch_off", arm_class, side, draw), INTERFACES[interface])
    settings = {"job": [{"path": {"type": "touch_off"}, "force": 10}]}
    if draw:
        shift, turn = (
            v / np.linalg.norm(v) for v in np.random.default_rng(draw).normal(size=(2, 3))
        )
        settings["plant.surface_offset"] = (0.008 * shift).tolist()
        settings["plant.surface_rpy"] = pin.rpy.matrixToRpy(pin.exp3(np.radians(4) * turn)).tolist()
    if stiffness:
        true = Hardware(scenario).per_joint(Arm(scenario), "gearbox.stiffness", 0)
        settings |= {"robot.joint_stiffness": (1.1 * true).tolist(), "robot.encoder_side": side}
    return changed(scenario, settings)


def located_error(scenario, found):
    """Metres at the middle of the mesh, and degrees, between a part's pose and the truth."""
    frame = PartFrame.of(scenario)
    middle = np.array(mesh_of(scenario, frame.surface(scenario.surface)).center)
    motion = PartFrame(found).pose * frame.pose.inverse()
    shift = motion.act(middle) - middle - scenario.plant.surface_offset
    turn = motion.rotation @ pin.rpy.rpyToMatrix(*scenario.plant.surface_rpy).T
    return np.linalg.norm(shift), np.degrees(np.linalg.norm(pin.log3(turn)))


def widest_gap(rows, truth, start, end):
    """The longest stretch of a line, in metres, that was never pressed with half the target."""
    start = np.array(start)
    length = np.linalg.norm(end - start)
    worked = np.isin(rows["phase"], (PRESS, SLIDE)) & (truth["force"] > rows["force_target"] / 2)
    along = (truth["position"][worked] - start) @ (end - start) / length
    return np.diff(np.sort(along.clip(0, length))).max()


def interrupted(scenario, shares, fault=None):
    """The loop of a job that is paused, or tripped and cleared, at each share of it."""
    loop = Loop(scenario)
    controller = loop.controller
    for share in shares:
        loop.until(
            lambda share=share: controller.progress > share and loop.command.phase == "slide"
        )
        if fault:
            controller.trip(fault)
        else:
            controller.pause()
        loop.until_rest()
        assert loop.truth["force"][-1] == 0
        controller.clear_fault()
        controller.resume()
    return loop.until(lambda: controller.completed or loop.command.fault, 120)


def steer_for(loop, seconds, linear, angular=(0, 0, 0), in_tool=False):
    """A twist every 20 ms, as the node takes them."""
    for _ in range(round(seconds / 0.02)):
        loop.controller.steer(linear, angular, in_tool)
        loop.run(0.02)
    return loop


def scanned(scenario):
    """At 5 cm/s to and fro, across, and along a diagonal while it turns. From the slide on."""
    loop = Loop(scenario).until_phase("slide").forget()
    for seconds, x, y, turn in [
        (1.6, 0, 1, 0),
        (3.2, 0, -1, 0),
        (0.8, 1, 0, 0),
        (2.6, -0.6, 0.8, 0.3),
    ]:
        steer_for(loop, seconds, (0.05 * x, 0.05 * y, 0), (0, 0, turn))
    return loop
