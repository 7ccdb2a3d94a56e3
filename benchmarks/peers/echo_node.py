"""An rclpy node that only echoes joint states as commands, on the default executor.

python echo_node.py callback|timer NAMESPACE RATE
"""

import sys
from contextlib import suppress

import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

from compliant_control.ros.runtime.realtime import request_priority

pattern, namespace, rate = sys.argv[1:]
rclpy.init(args=[])
node = rclpy.create_node("echo", namespace=namespace)
commands, newest = node.create_publisher(Float64MultiArray, "effort_commands", 1), []


def send() -> None:
    if newest:
        commands.publish(Float64MultiArray(data=newest[0].position))


def hear(state: JointState) -> None:
    newest[:] = [state]
    if pattern == "callback":
        send()


node.create_subscription(JointState, "joint_states", hear, qos_profile_sensor_data)
if pattern == "timer":
    node.create_timer(1 / float(rate), send)
request_priority(40)
with suppress(ExternalShutdownException):
    rclpy.spin(node)
