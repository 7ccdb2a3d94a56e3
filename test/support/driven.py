"""An arm behind plant_node, with its pendant and its controllers. Time is the plant's."""

from contextlib import contextmanager

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Vector3
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, String
from std_srvs.srv import SetBool
from support.interfaces import provide_service_types
from support.nodes import QUICK, node_bench

from compliant_control.control.faults import FAULTS
from compliant_control.control.phases import PHASES
from compliant_control.ros.record.trace import read_trace

AT_REST = 1e-3
"""m/s"""
OURS = "forward_effort_controller"
HOLDING = "joint_trajectory_controller"
MANAGED = {"driver.controller": OURS, "driver.holding_controller": HOLDING}
ARMS = {
    "geared": {"plant.arm": "ur", "plant.mass_scale": 1.02, "plant.stiffness": 5e4},
    "rigid": {"plant.joint_friction": 0.1, "plant.mass_scale": 1.02},
}
"""Each is 2 % heavier than the controller is told."""
ARMS_IF_SLOW = ["geared", pytest.param("rigid", marks=pytest.mark.thorough)]


class DrivenArm:
    def __init__(self, bench, settings, plant_options):
        self.bench = bench
        self.settings = settings
        self.controller_options = {}
        self.plant = bench.start("plant_node", settings | plant_options)
        self._controllers = 0
        self._reports = bench.listen(DiagnosticArray, "/diagnostics")

    def start_controller(self, **options):
        self._controllers += 1
        self._telemetry = f"controller_{self._controllers}"
        trace = {"trace": str(self.bench.sandbox.folder / f"{self._telemetry}.trace")}
        parameters = self.settings | self.controller_options | trace | options
        self.controller = self.bench.start("controller_node", parameters)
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
    def log(self):
        return self.controller.output.read_text()

    def health(self, node="controller_node"):
        """The node's newest status on /diagnostics."""
        name = f"{self.bench.sandbox.namespace}/{node}"

        def newest():
            statuses = (report.status[0] for report in reversed(self._reports))
            return next((status for status in statuses if status.name.startswith(name)), None)

        return self.until(newest)

    @property
    def now_ns(self):
        return int(self.until(lambda: self.trace("plant_node", last=1))["stamp_ns"][0])

    @property
    def last_slid_ns(self):
        """When the controller was last in `slide`. A request takes the plant some time."""
        cycles = self.telemetry()
        return int(cycles["stamp_ns"][cycles["row"]["phase"] == PHASES.index("slide")][-1])

    def since(self, name, stamp_ns):
        cycles = self.trace(name)
        return cycles[cycles["stamp_ns"] >= stamp_ns]

    def truth(self, stamp_ns):
        return self.since("plant_node", stamp_ns)["row"]

    def travel(self, stamp_ns):
        """The farthest that the tool has been from where it was then, in metres."""
        position = self.truth(stamp_ns)["position"]
        return np.linalg.norm(position - position[0], axis=1).max()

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
        return self.bench.ask(service).success

    def change_state(self, label):
        transition = Transition(label=label)
        return self.bench.call(ChangeState, "controller_node/change_state", transition=transition)

    def hit(self, number):
        """Signal the controller, and return a time on the plant's clock just before."""
        stamp_ns = self.now_ns
        self.controller.process.send_signal(number)
        return stamp_ns

    def pendant(self, service, on):
        """Call one of the plant's services, and return a time on its clock just before."""
        stamp_ns = self.now_ns
        answer = self.bench.call(SetBool, f"plant_node/{service}", data=on)
        assert answer.success, answer.message
        return stamp_ns

    @property
    def holder(self):
        """The driver's active controller, going by the plant's log."""
        said = self.plant.output.read_text().rpartition("The active controller is ")[2]
        return said.partition(".")[0]

    def jog(self, velocities, until):
        """Jog until the condition on the plant's newest row holds, and wait for the arm to stop."""
        publish = self.bench.talk(Float64MultiArray, "plant_node/jog")
        publish(Float64MultiArray(data=velocities))
        self.until(lambda: until(self.bench.newest("plant_node")))
        publish(Float64MultiArray(data=[0.0] * len(velocities)))
        self.until(lambda: self.trace("plant_node", last=100)["row"]["speed"].max() < AT_REST)

    def jog_aside(self, velocities, distance=0.03):
        start = self.bench.newest("plant_node")["position"]
        self.jog(velocities, lambda row: np.linalg.norm(row["position"] - start) > distance)

    def push(self, x, y, z):
        self.bench.talk(Vector3, "plant_node/push")(Vector3(x=x, y=y, z=z))

    @contextmanager
    def unpowered(self):
        """Lockstep needs a command for each state, even if no node sends one. This sends zeros."""
        node = self.bench.node
        publisher = node.create_publisher(Float64MultiArray, "effort_commands", 1)

        def answer(state):
            publisher.publish(Float64MultiArray(data=[0.0] * len(state.name)))

        subscription = node.create_subscription(JointState, "joint_states", answer, 1)
        try:
            yield
        finally:
            node.destroy_subscription(subscription)
            node.destroy_publisher(publisher)


@contextmanager
def managed_arm(folder, settings):
    """In lockstep, and held by its driver."""
    with node_bench(folder) as bench:
        provide_service_types(bench.sandbox.environment)
        yield DrivenArm(bench, QUICK | MANAGED | settings, {"active": False})
