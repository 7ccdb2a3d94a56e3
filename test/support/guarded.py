"""Plant, controller and guard as three processes. Time is the plant's, which slips in a stall."""

import os
import signal
from contextlib import contextmanager

from std_msgs.msg import Bool, Float64MultiArray
from support.driven import AT_REST, MANAGED, DrivenArm
from support.interfaces import provide_service_types
from support.nodes import QUICK, node_bench

from compliant_control.ros.guard.protocol import ENGAGED, LATCHED

TARGET = 20.0
ATTEMPTS = 20
IN_LOCKSTEP = {"takeover_after": 0.04}
"""The plant repeats an unanswered state each 50 ms, so the controller has a second to answer."""


class GuardedArm(DrivenArm):
    def __init__(self, bench, settings, guard_options, plant_options):
        usual = {"force.target": TARGET, "limits.missed_share": 1, "limits.timeout": 0.2}
        # The priority of ros2_control's loop. A killed process frees its memory at its own.
        super().__init__(bench, usual | settings, {"priority": 50} | plant_options)
        self.controller_options = {"priority": 40, "require_guard": True}
        self.said = []
        """What came on guard/engaged."""
        bench.node.create_subscription(Bool, ENGAGED, lambda m: self.said.append(m.data), LATCHED)
        self.switched = []
        """What came on tool_on."""
        bench.node.create_subscription(
            Bool, "tool_on", lambda m: self.switched.append(m.data), LATCHED
        )
        self._guard_options = {"priority": 45} | guard_options
        self.start_guard()

    def start_guard(self, **options):
        self.guard = self.bench.start("guard_node", self.settings | self._guard_options | options)

    @property
    def engaged(self):
        return bool(self.said and self.said[-1])

    def slide(self, seconds=0.4):
        """Get into mid-slide. A starved controller is rightly taken over, and then starts again."""
        for _ in range(ATTEMPTS):
            give_up_ns = self.now_ns + 5e9
            while self.status[0] in ("hold", "fault") and self.now_ns < give_up_ns:
                self.ask("clear_fault" if self.status[1] else "start")
                self.run_for(0.1)
            self.until(lambda: self.status[0] in ("slide", "fault", "hold"))
            self.run_for(seconds)
            if self.status == ("slide", None) and not self.engaged:
                return
        raise AssertionError(self.controller.output.read_text())

    def listen_to_commands(self):
        """Returns a call that stops listening, and gives the torques once they are traced."""
        node, heard = self.bench.node, []
        subscription = node.create_subscription(
            Float64MultiArray, "effort_commands", lambda m: heard.append(tuple(m.data)), 2000
        )
        self.until(lambda: heard)

        def conclude():
            node.destroy_subscription(subscription)
            self.run_for(0.2)
            return heard

        return conclude

    def come_to_rest(self):
        def resting():
            truth = self.trace("plant_node", last=100)["row"]
            return truth["speed"].max() < AT_REST and truth["peak_force"].max() == 0

        self.until(lambda: self.engaged)
        self.run_for(1.0)
        for _ in range(20):
            if resting():
                return
            self.run_for(0.1)
        raise AssertionError("The arm did not come to rest off the surface within 3 s.")

    def end(self):
        for child in (getattr(self, "controller", self.guard), self.guard, self.plant):
            child.process.send_signal(signal.SIGKILL)


@contextmanager
def guarded_arm(folder, settings, guard_options=None, *, one_core=True, managed=False):
    """On one core, whatever stalls one of the nodes stalls the plant's clock too."""
    cores = os.sched_getaffinity(0)
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:])
    own = sorted(cores)[(-1 - worker) % len(cores)]  # Tests side by side must not share one.
    with node_bench(folder) as bench:
        if managed:
            provide_service_types(bench.sandbox.environment)
            settings = MANAGED | settings
        os.sched_setaffinity(0, {own} if one_core else cores)
        try:
            arm = GuardedArm(bench, settings, guard_options or {}, {"active": not managed})
            try:
                yield arm
            finally:
                arm.end()
        finally:
            os.sched_setaffinity(0, cores)


def guarded_arm_in_lockstep(folder, settings, *, managed=False):
    return guarded_arm(folder, QUICK | settings, IN_LOCKSTEP, one_core=False, managed=managed)
