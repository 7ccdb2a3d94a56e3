"""The loop of a dry run on `use_sim_time`, as beside `ros2 bag play --clock`."""

from time import monotonic_ns

from rclpy.clock import Clock

from compliant_control.controller import Controller
from compliant_control.ros.driver.link import DriverLink
from compliant_control.ros.loop.cycle import Loop
from compliant_control.ros.loop.pacer import IDLE_NS


class ReplayLoop(Loop):
    """Steps on every state, however late. It has no deadlines, so a pause is no silence.

    Time is that of the stamps, which go back when the bag loops; the task then starts over.
    """

    def __init__(self, controller: Controller, link: DriverLink, clock: Clock) -> None:
        super().__init__(controller, link)
        self.rate.passed = True
        self._clock = clock
        self._tick_ns = self._counted_ns = 0
        link.unstamped = self._count

    def cycle(self) -> bool:
        self.link.states.wait(IDLE_NS)
        stamp_ns = self.link.read_state(most=1)
        if stamp_ns is not None and self.pacer.wants(stamp_ns):
            self._answer(stamp_ns, monotonic_ns())
        else:
            self.mailbox.serve()
        return stamp_ns is not None

    def _count(self) -> int:
        """A stamp for a state that has none. /clock may tick at only 40 Hz, so count periods."""
        tick_ns = self._clock.now().nanoseconds
        counted_ns = max(self._counted_ns + self.pacer.period_ns, tick_ns)
        self._counted_ns = tick_ns if tick_ns < self._tick_ns else counted_ns  # The bag looped.
        self._tick_ns = tick_ns
        return self._counted_ns
