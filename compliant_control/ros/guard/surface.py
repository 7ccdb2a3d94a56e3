"""Tells the guard where the surface is, once that is no longer where its own scenario has it.

A guard that takes over lifts the tool along the normal. The plane under the tool is all it needs.
"""

import numpy as np
from rclpy.node import Node
from std_msgs.msg import Float64MultiArray

from compliant_control.applications.surface.system import System
from compliant_control.kernels import ZERO, as_vec, norm
from compliant_control.messages.cdr import CommandEncoder, decode_command
from compliant_control.ros.runtime.ring import Cycles
from compliant_control.ros.runtime.wire import LATCHED, RawPublisher, RawSubscription
from compliant_control.task.surface import PLANE, Surface

TOPIC = "guard/surface"
"""A point and the normal in the root frame, or no numbers for the guard's own surface."""


class SurfaceReporter:
    """The controller's side, as a sink. `own` says whether it begins on the guard's surface."""

    def __init__(self, node: Node, system: System, own: bool) -> None:
        self._system = system
        self._first = system.surface if own else None
        self._encoder = CommandEncoder(6)
        self._topic = RawPublisher(node, Float64MultiArray, TOPIC, LATCHED)
        self._topic.publish(CommandEncoder(0).fill())

    def __call__(self, _: Cycles) -> None:
        system = self._system
        if system.surface is not self._first:
            self._first = None
            if self._topic.heard:
                estimate = system.pipeline.estimate
                normal = estimate.contact.described_normal
                height = estimate.contact.gap + system.scenario.tool_shape.standoff
                point = estimate.dynamics.position - height * normal
                self._topic.publish(self._encoder.fill(np.array([*point, *normal])))


class SurfaceListener:
    """The guard's side, on its loop."""

    def __init__(self, node: Node, system: System) -> None:
        self._system = system
        self._plane = Surface(kind=PLANE, center=ZERO)
        self._heard = RawSubscription(node, Float64MultiArray, TOPIC, LATCHED)

    def listen(self) -> None:
        """Take a new plane, if one has come."""
        if (taken := self._heard.take()) is None:
            return
        numbers = decode_command(taken[0])
        if (
            len(numbers) == 6
            and norm(as_vec(numbers[:3])) < 1e3
            and 0.9 < norm(as_vec(numbers[3:])) < 1.1
        ):
            self._plane.center = as_vec(numbers[:3])
            self._plane.axis = as_vec(numbers[3:])
            self._system.lift_from(self._plane)
        else:
            self._system.lift_from(self._system.surface)
