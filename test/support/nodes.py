"""Nodes as real processes on loopback, and a node of the test's own beside them."""

import time
from contextlib import ExitStack, contextmanager
from unittest import mock

import rclpy
from rcl_interfaces.msg import Parameter as ParameterMessage
from rcl_interfaces.srv import GetParameters, SetParametersAtomically
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from compliant_control.control.phases import PHASES
from compliant_control.ros.children import Sandbox
from compliant_control.ros.record.trace import read_trace

PATIENCE = 150
"""Only ends a test that hangs. It allows for compiling the kernels."""
QUICK = {
    "driver.lockstep": True,
    "control.rate": 500,
    "control.clearance": 0.005,
    "path.laps": 1000,
}
"""Settings that get to an endless slide in few cycles."""


class Bench:
    def __init__(self, folder, stack):
        self.sandbox = Sandbox(folder)
        self.stack = stack
        self._clients = {}
        self._publishers = {}
        self._children = []
        self.trace = folder / "controller_node.trace"
        stack.enter_context(mock.patch.dict("os.environ", self.sandbox.environment, clear=True))
        context = rclpy.Context()
        context.init(args=[], initialize_logging=False)
        stack.callback(context.shutdown)
        self.node = rclpy.create_node("test", namespace=self.sandbox.namespace, context=context)
        stack.callback(self.node.destroy_node)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)
        stack.callback(self._executor.shutdown)

    def start(self, executable, parameters=None):
        trace = str(self.sandbox.folder / f"{executable}.trace")
        usual = {"scenario": "default", "trace": trace, "priority": 0}
        if executable != "plant_node":
            usual["claim_after"] = 0
        child = self.sandbox.start(executable, usual | (parameters or {}))
        self.stack.callback(child.stop)
        self._children.append(child)
        return child

    def until(self, condition):
        give_up = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert time.monotonic() < give_up, self._last_words()
            self._executor.spin_once(timeout_sec=0.01)
        return result

    def _last_words(self):
        logs = {child.name: child.output.read_text()[-1500:] for child in self._children}
        return "\n".join(f"{name}:\n{text}" for name, text in logs.items())

    def reach(self, phase):
        def reached():
            cycles = read_trace(self.trace, last=1)
            return cycles is not None and PHASES[int(cycles["row"]["phase"][0])] == phase

        self.until(reached)

    def listen(self, message_type, topic):
        heard = []
        self.node.create_subscription(message_type, topic, heard.append, 10)
        return heard

    def call(self, service_type, name, **request):
        if name not in self._clients:
            self._clients[name] = self.node.create_client(service_type, name)
        client = self._clients[name]
        self.until(client.service_is_ready)
        future = client.call_async(service_type.Request(**request))
        self.until(future.done)
        return future.result()

    def ask(self, service):
        return self.call(Trigger, f"controller_node/{service}")

    def set(self, values):
        """Set the controller's parameters, all or none."""
        parameters = [Parameter(k, value=v).to_parameter_msg() for k, v in values.items()]
        name = "controller_node/set_parameters_atomically"
        return self.call(SetParametersAtomically, name, parameters=parameters).result

    def get(self, name):
        (value,) = self.call(GetParameters, "controller_node/get_parameters", names=[name]).values
        return Parameter.from_parameter_msg(ParameterMessage(name=name, value=value)).value

    def talk(self, message_type, topic):
        if topic not in self._publishers:
            self._publishers[topic] = self.node.create_publisher(message_type, topic, 10)
        publisher = self._publishers[topic]
        self.until(publisher.get_subscription_count)
        return publisher.publish

    def deliver(self, topic, message):
        """Publish, and wait until DDS has handed it over: a later call may else overtake it."""
        self.talk(type(message), topic)(message)
        assert self._publishers[topic].wait_for_all_acked(Duration(seconds=PATIENCE))

    def newest(self, executable="controller_node"):
        """The last row of a node's trace."""
        trace = self.sandbox.folder / f"{executable}.trace"
        self.until(lambda: read_trace(trace, last=1) is not None)
        return read_trace(trace, last=1)["row"][0]


@contextmanager
def node_bench(folder):
    with ExitStack() as stack:
        yield Bench(folder, stack)
