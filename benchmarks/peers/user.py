"""What a user does beside the node, at ordinary priority. It always subscribes to all telemetry.

    python user.py NAMESPACE TRACE [parameters] [services] [viewer] [jobs] [paths]

parameters: set two live settings, and read every parameter, ten times a second.
services: call tare and clear_fault, and ask for the lifecycle state, ten times a second.
viewer: show the run in 3D, as sim --view does, in Chromium.
jobs: send one job after another to a node that holds. Each has a mesh in a new place, and is taken.
paths: to a node that slides, send a job and a long path, which ends out of reach. Both are refused.
"""

import math
import signal
import sys
import time
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PointStamped, PoseStamped
from lifecycle_msgs.srv import GetState
from nav_msgs.msg import Path as Poses
from rcl_interfaces.srv import GetParameters, ListParameters, SetParametersAtomically
from rclpy.parameter import Parameter
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64, String
from std_srvs.srv import Trigger
from visualization_msgs.msg import Marker

from compliant_control import load_scenario
from compliant_control.cli.view import View
from compliant_control.errors import Refused
from compliant_control.ros.job_client import JobClient
from compliant_control.ros.record.trace import read_trace

TOPICS = {
    String: ["phase", "status"],
    Float64: ["force", "force_target"],
    PointStamped: ["position", "position_target"],
    JointState: ["torque", "force_torque", "motion_torque"],
    Marker: ["markers/force"],
    DiagnosticArray: ["/diagnostics"],
}

namespace, trace, *load = sys.argv[1:]
rclpy.init(args=[])
signal.signal(signal.SIGTERM, lambda *_: sys.exit())
listener, caller = (
    rclpy.create_node(name, namespace=f"{namespace}/controller_node") for name in ("a", "b")
)
for message_type, topics in TOPICS.items():
    for topic in topics:  # DDS delivers them. Decoding them is no work of the node's.
        listener.create_subscription(message_type, topic, print, 1)
clients = {}


def call(service_type, name, **request):
    client = clients[name] = clients.get(name) or caller.create_client(service_type, name)
    client.wait_for_service()
    answer = client.call_async(service_type.Request(**request))
    while not answer.done():  # An endless wait would not hear SIGTERM.
        rclpy.spin_until_future_complete(caller, answer, timeout_sec=0.2)
    return answer.result()


def set_parameters(turn):
    values = {"force.target": 20.0 + turn % 2, "path.speed": 0.1 + 0.01 * (turn % 2)}
    parameters = [Parameter(key, value=value).to_parameter_msg() for key, value in values.items()]
    answer = call(SetParametersAtomically, "set_parameters_atomically", parameters=parameters)
    if not answer.result.successful:
        sys.exit(answer.result.reason)
    names = call(ListParameters, "list_parameters").result.names
    call(GetParameters, "get_parameters", names=names)


def call_services():
    call(Trigger, "tare")
    call(Trigger, "clear_fault")
    call(GetState, "get_state")


def send_job(turn):
    client.connect(120)
    client.send("mesh", {"part.position": [1e-4 * (turn % 50), 0, 0]})
    print("Checked", flush=True)


def send_path(turn):
    with suppress(Refused):
        send_job(turn)
        sys.exit("A job was taken while another ran.")
    answered = client.status["requests"][-1:]
    poses.poses[0].pose.position.y = 1e-4 * (turn % 50)
    path_topic.publish(poses)
    client.wait(lambda status: status["requests"][-1:] != answered)
    print("Checked", flush=True)


if {"jobs", "paths"} & {*load}:
    client = JobClient(caller, f"{namespace}/controller_node")
    path_topic = caller.create_publisher(Poses, "set_path", 1)
    poses = Poses(poses=[PoseStamped() for _ in range(2000)])
    poses.header.frame_id = "base"
    for number, pose in enumerate(poses.poses):
        at = pose.pose.position
        at.x = 0.8 + 0.05 * math.cos(number / 50) + 0.004 * max(number - 1900, 0)
        at.y = 0.05 * math.sin(number / 50)
        at.z = 0.5 - 0.005 * max(number - 1900, 0)

with ExitStack() as stack:
    if "viewer" in load:
        sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "test"))
        from support.browser import visited

        view = stack.enter_context(View(load_scenario("default"), "default", 0))
        stack.enter_context(visited(view.url)).wait_for_selector("canvas")
    print("Ready", flush=True)
    for turn in count():
        if "parameters" in load:
            set_parameters(turn)
        if "services" in load:
            call_services()
        if "jobs" in load:
            send_job(turn)
        if "paths" in load:
            send_path(turn)
        for _ in range(2):
            time.sleep(0.05)
            if "viewer" in load and (newest := read_trace(Path(trace), last=1)) is not None:
                view.watch(newest[0]["row"])
