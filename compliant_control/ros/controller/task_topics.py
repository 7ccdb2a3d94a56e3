"""Gives an activation the topics of an arm on a surface: jobs, streams, status and markers."""

from contextlib import ExitStack
from typing import cast

from compliant_control.applications.surface.system import System
from compliant_control.ros.controller.activation import Activation
from compliant_control.ros.controller.desk import Desk
from compliant_control.ros.controller.markers import Markers
from compliant_control.ros.controller.obstacles import Obstacles
from compliant_control.ros.controller.status import Status
from compliant_control.ros.controller.streams import Stream, force_stream, twist_stream
from compliant_control.ros.guard.surface import SurfaceReporter
from compliant_control.ros.runtime.process import Process
from compliant_control.ros.runtime.repeater import Repeater
from compliant_control.ros.runtime.service import Service

DESK_PERIOD = 0.05
"""Seconds between two looks for a new job or path."""


def add_task_topics(
    process: Process, service: Service, active: Activation, stack: ExitStack, as_launched: bool
) -> None:
    """They last until the stack is closed. `as_launched`: the surface is that of the guard."""
    node = process.node
    loop = active.loop
    send = active.requests.send
    desk = cast(Desk, active.requests.desk)
    system = cast(System, active.controller.system)
    markers = Markers(node, system)
    desk.on_drawings = markers.show
    status = Status(node, loop, system, desk)
    stack.callback(status.conclude)
    active.sinks += [markers, status.score]
    if active.custody:
        active.sinks.append(SurfaceReporter(node, system, as_launched))
    polls = [force_stream(node, send).poll, twist_stream(node, system, send).poll, status.poll]
    polls.append(Obstacles(node, active.controller, send).poll)
    if slider := active.slider:
        polls.append(Stream(slider.topic, slider.use_newest).poll)
    for poll in polls:
        service.poll(poll, until=stack)
    clerk = Repeater(process, desk.poll, DESK_PERIOD, "desk")
    stack.callback(clerk.close)
    stack.callback(desk.planner.close)  # First, as the clerk may be waiting for it.
    clerk.start()
    lags = loop.lags
    loop.lags = lambda: lags() or bool(desk.question)
