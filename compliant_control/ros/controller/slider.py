"""The speed slider of the arm's pendant, which a sender of commands has to apply itself."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from std_msgs.msg import Float64

from compliant_control.errors import Refused
from compliant_control.messages.cdr import Cursor
from compliant_control.ros.driver.topics import confined
from compliant_control.ros.runtime.wire import RawSubscription, sensor_qos
from compliant_control.scenario.driver import DriverSettings

DIGITS = 3
"""Of the share. A smaller change is no request, so that noise does not fill a recording."""


class Slider:
    """Turns each change on `driver.speed_topic` into the request `scale_speed`."""

    def __init__(
        self, node: Node, driver: DriverSettings, send: Callable[[str, Any], None]
    ) -> None:
        name = confined(str(driver.speed_topic), driver)
        self._readings = RawSubscription(node, Float64, name, sensor_qos(1))
        self.topic = self._readings.topic
        self.has_slowed = False
        """Whether it has ever been below full speed."""
        self._full = driver.full_speed
        self._send = send
        self._share = 1.0
        self._heard = False

    @property
    def warning(self) -> str | None:
        """Why the path does not follow the slider, or stands still."""
        if not self._heard:
            return f"The speed slider is not heard on {self.topic}. Check driver.speed_topic."
        return None if self._share else "The speed slider is at zero, so the path stands still."

    def use_newest(self) -> None:
        """Take a reading, if one has come. Raises Refused for a bad one."""
        if (taken := self._readings.take()) is None:
            return
        reading = Cursor(taken[0]).array(1)[0]
        share = round(reading / self._full, DIGITS)
        if not 0 <= share <= 1:
            raise Refused(
                f"The speed slider reads {reading:g}, which is not from 0 to {self._full:g}. Set "
                "driver.full_speed to what it reads at full speed."
            )
        self._heard = True
        if share != self._share:
            self._send("scale_speed", share)
            self._share = share
            self.has_slowed = True
