"""plant_node: a simulated arm behind a driver's topics, in real time or in lockstep."""

import sys
from collections.abc import Callable
from contextlib import ExitStack, closing
from time import monotonic_ns, sleep, time_ns

import numpy as np
from geometry_msgs.msg import WrenchStamped
from rclpy.qos import QoSProfile
from sensor_msgs.msg import JointState

from compliant_control.applications import make_plant
from compliant_control.errors import ScenarioError
from compliant_control.kernels import Array
from compliant_control.messages.cdr import JointStateEncoder, WrenchEncoder
from compliant_control.plant.truth import TRUTH_DTYPE
from compliant_control.ros.driver.motion import motion_writer
from compliant_control.ros.driver.topics import driver_topics
from compliant_control.ros.plant.commands import CommandReader
from compliant_control.ros.plant.manager import serve_manager
from compliant_control.ros.plant.pendant import SLIDER_PERIOD, serve_pendant, slider_reporter
from compliant_control.ros.plant.simulated_driver import SimulatedDriver
from compliant_control.ros.plant.tool_switch import switch_reader
from compliant_control.ros.record.trace import TraceWriter
from compliant_control.ros.record.truth_pipe import TruthSender
from compliant_control.ros.runtime import realtime
from compliant_control.ros.runtime.options import PlantOptions
from compliant_control.ros.runtime.parameters import configure
from compliant_control.ros.runtime.process import DONE, FAULTED, Process
from compliant_control.ros.runtime.ring import Ring
from compliant_control.ros.runtime.service import Service, Sink
from compliant_control.ros.runtime.wire import RawPublisher, sensor_qos
from compliant_control.scenario import Scenario

SETTINGS = (
    "robot.",
    "tool.",
    "part.",
    "surface.",
    "path.",
    "control.rate",
    "sensor.",
    "driver.",
    "plant.",
    "application.",
)
RESEND_NS = 50_000_000
"""In lockstep, how long a measurement waits for its command before it is sent again."""
STATE_QOS = QoSProfile(depth=1)


class PlantNode:
    """Stamps start at the wall clock, as RViz needs, and then advance by one period a tick.

    Like ros2_control, it keeps the last command for good when commands stop.
    """

    def __init__(self, process: Process) -> None:
        self.process = process
        node = process.node
        self.options, scenario = configure(node, PlantOptions, SETTINGS)
        self.plant = plant = make_plant(scenario)
        self.lockstep = scenario.driver.lockstep
        topics = driver_topics(node, scenario.driver, simulated=True)
        qos = sensor_qos(1) if scenario.plant.best_effort else STATE_QOS
        self._states = RawPublisher(node, JointState, topics.state, qos)
        self._wrenches = RawPublisher(node, WrenchStamped, topics.wrench, qos)
        self._publish_motion = motion_writer(node, scenario.watches, self.lockstep)
        self._encode_state = _state_encoder(scenario, plant.joint_names)
        self._encode_wrench = WrenchEncoder(
            scenario.sensor.frame or scenario.robot.tool_frame
        ).encode
        self.driver = SimulatedDriver(
            plant, active=self.options.active, interface=scenario.driver.interface
        )
        self._commands = CommandReader(node, scenario, topics.command, self.driver)
        self._read_switch = switch_reader(node, scenario, self.driver)
        serve_pendant(node, self.driver)
        serve_manager(node, scenario.driver, self.driver)
        self._stamp_ns = self._missed = 0

        self._ring = Ring(plant.truth, TRUTH_DTYPE)
        self._exit = ExitStack()
        sinks: list[Sink] = []
        if self.options.trace:
            sinks.append(TraceWriter(self.options.trace, self._ring.dtype))
        if self.options.record:
            sinks.append(self._exit.enter_context(closing(TruthSender(self.options.record))))
        self.service = Service(process, self._ring, sinks)
        if scenario.driver.speed_topic:
            self.service.every(SLIDER_PERIOD, slider_reporter(node, scenario.driver))

    def run(self) -> int:
        """Simulate until the process is stopped, and return the exit status."""
        self.process.go_live()
        with self._exit, self.service:
            realtime.quiet_interpreter()
            self._stamp_ns = time_ns()
            if self.lockstep:
                self._run_in_lockstep()
            else:
                if self.options.priority:
                    realtime.request_priority(self.options.priority)
                self._run_in_real_time()
        return DONE if self.process.stop_reason == "shutdown" else FAULTED

    def _run_in_real_time(self) -> None:
        """After a stall the ticks slip: a burst would leave the controller no time to answer."""
        period_ns = self.plant.period_ns
        tick_ns = monotonic_ns()
        while not self.process.stop_reason:
            self._publish()
            self._record()
            tick_ns = max(tick_ns + period_ns, monotonic_ns() + period_ns // 2)
            sleep(max(0, tick_ns - monotonic_ns()) * 1e-9)
            if not self._commands.take(self._stamp_ns) and self.driver.obeys:
                self._missed += 1
            self._advance()

    def _run_in_lockstep(self) -> None:
        """A measurement is sent again until it is answered: the first ones fall in discovery."""
        while not (self.process.stop_reason or self._commands.messages.publishers):
            sleep(RESEND_NS * 1e-9)
        self._record()
        while not self.process.stop_reason:
            self._publish()
            self._commands.messages.wait(RESEND_NS)
            if self._commands.take(self._stamp_ns):
                self._advance()
                self._record()

    def _publish(self) -> None:
        """The wrench goes first, so that it is there when the joint state wakes the controller."""
        self._publish_motion(self._stamp_ns, self.plant.motion)
        self._wrenches.publish(self._encode_wrench(self._stamp_ns, self.plant.wrench))
        if self.lockstep or not self.driver.withholds_states:
            self._states.publish(self._encode_state(self._stamp_ns, *self.driver.joint_state))

    def _record(self) -> None:
        self._ring.push(self._stamp_ns, self.plant.period, 0.0, self._missed)

    def _advance(self) -> None:
        self._read_switch()
        self.driver.advance()
        self._stamp_ns += self.plant.period_ns


def _state_encoder(
    scenario: Scenario, ours: tuple[str, ...]
) -> Callable[[int, Array, Array], bytes]:
    """To the JointState of `plant.state_joints`. Joints off the chain read zero."""
    names = scenario.plant.state_joints or ours
    if missing := [name for name in ours if name not in names]:
        raise ScenarioError(
            f"{scenario.source}: plant.state_joints lacks {', '.join(missing)}. List every "
            "controlled joint."
        )
    encode = JointStateEncoder(names).encode
    slots = np.array([names.index(n) for n in ours])
    positions, velocities = np.zeros((2, len(names)))

    def encode_state(stamp_ns: int, our_positions: Array, our_velocities: Array) -> bytes:
        positions[slots] = our_positions
        velocities[slots] = our_velocities
        return encode(stamp_ns, positions, velocities)

    return encode_state


def main(arguments: list[str] | None = None) -> int:
    """The entry point of plant_node. Returns the exit status."""
    return Process("plant_node").run(lambda process: PlantNode(process).run(), arguments)


if __name__ == "__main__":
    sys.exit(main())
