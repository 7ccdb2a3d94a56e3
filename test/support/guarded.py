"""Plant, controller and guard as three processes. Time is the plant's, which slips in a stall."""

import os
import signal
from contextlib import contextmanager

import numpy as np
from std_msgs.msg import Bool, Float64MultiArray, String
from std_srvs.srv import Trigger
from support.nodes import node_bench

from compliant_control.control.faults import FAULTS
from compliant_control.control.phases import PHASES
from compliant_control.ros.guard.protocol import ENGAGED, LATCHED
from compliant_control.ros.record.trace import read_trace

TARGET = 20.0
AT_REST = 1e-3
"""m/s"""
ATTEMPTS = 20


class GuardedArm:
    def __init__(self, bench, settings, guard_options):
        self.bench, self._controllers = bench, 0
        self.settings = {
            "force.target": TARGET,
            "limits.missed_share": 1,
            "limits.timeout": 0.2,
        } | settings
        self.said = []
        """What came on guard/engaged."""
        bench.node.create_subscription(Bool, ENGAGED, lambda m: self.said.append(m.data), LATCHED)
        self.guard = bench.start("guard_node", self.settings | {"priority": 45} | guard_options)
        # The priority of ros2_control's loop. A killed process frees its memory at its own.
        self.plant = bench.start("plant_node", self.settings | {"priority": 50})

    def start_controller(self, **options):
        self._controllers += 1
        self._telemetry = f"controller_{self._controllers}"
        trace = str(self.bench.sandbox.folder / f"{self._telemetry}.trace")
        usual = {"priority": 40, "require_guard": True, "trace": trace}
        self.controller = self.bench.start("controller_node", self.settings | usual | options)
        # A killed controller's services seem ready for a while, and a request to them is lost.
        heard = self.bench.listen(String, "controller_node/phase")
        self.until(lambda: heard and self.status is not None)

    def trace(self, name, last=None):
        return read_trace(self.bench.sandbox.folder / f"{name}.trace", last)

    def telemetry(self, last=None):
        return self.trace(self._telemetry, last)

    @property
    def status(self):
        """The controller's phase and fault."""
        if (cycles := self.telemetry(last=1)) is None:
            return None
        return PHASES[int(cycles["row"]["phase"][0])], FAULTS[int(cycles["row"]["fault"][0])]

    @property
    def engaged(self):
        return bool(self.said and self.said[-1])

    @property
    def now_ns(self):
        return int(self.until(lambda: self.trace("plant_node", last=1))["stamp_ns"][0])

    def since(self, name, stamp_ns):
        cycles = self.trace(name)
        return cycles[cycles["stamp_ns"] >= stamp_ns]

    def until(self, condition):
        def met():
            assert self.plant.running, self.plant.output.read_text()
            result = condition()
            return [result] if isinstance(result, np.ndarray) or result else None

        return self.bench.until(met)[0]

    def run_for(self, seconds):
        end_ns = self.now_ns + seconds * 1e9
        self.until(lambda: self.now_ns >= end_ns)

    def ask(self, service):
        return self.bench.call(Trigger, f"controller_node/{service}").success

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

    def hit(self, number):
        """Signal the controller, and return a time on the plant's clock just before."""
        stamp_ns = self.now_ns
        self.controller.process.send_signal(number)
        return stamp_ns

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
def guarded_arm(folder, settings, guard_options=None, *, one_core=True):
    """On one core, whatever stalls one of the nodes stalls the plant's clock too."""
    cores = os.sched_getaffinity(0)
    with node_bench(folder) as bench:
        os.sched_setaffinity(0, {max(cores)} if one_core else cores)
        try:
            arm = GuardedArm(bench, settings, guard_options or {})
            try:
                yield arm
            finally:
                arm.end()
        finally:
            os.sched_setaffinity(0, cores)
