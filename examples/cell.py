"""One part through a cell. Start plant_node and controller_node first, as docs/cell.md shows."""

import sys
from pathlib import Path

import rclpy
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

from compliant_control.ros.job_client import JobClient

JOBS = Path(__file__).parent

rclpy.init()
node = rclpy.create_node("cell")
force = JobClient(node)
force.connect(patience=120)

print("The driver's own controller turns the arm toward the part.")
jog = node.create_publisher(Float64MultiArray, "plant_node/jog", 1)
angles = []
node.create_subscription(JointState, "joint_states", lambda now: angles.append(now.position[0]), 1)
while not angles or abs(angles[-1]) > 0.005:
    rclpy.spin_once(node)
    jog.publish(Float64MultiArray(data=[-angles[-1] if angles else 0.0] + [0.0] * 5))
jog.publish(Float64MultiArray(data=[0.0] * 6))
force.wait(lambda status: status["at_rest"])

force.ask("take_arm")
try:
    force.send(str(JOBS / "locate.yaml"))
    force.ask("start")
    found = force.wait()
    if found["state"] != "completed":
        sys.exit(f"The part was not found. {found['message']}")
    print(found["touch_off"]["summary"])

    force.send(str(JOBS / "wipe.yaml"))  # It gives no part, so it runs where that was found.
    force.ask("start")
    if force.wait(lambda now: now["progress"] > 0.2 or now["fault"])["state"] == "running":
        force.ask("pause")
        paused = force.wait(lambda now: now["state"] != "pausing" and now["at_rest"])
        print(f"The job is {paused['state']} at {paused['progress']:.0%}.")
        force.ask("resume")
    result = force.wait()
    print(f"The job is {result['state']}. Passed: {result['passed']}. {result['figures']}")
finally:
    force.ask("hand_back")
    print("The driver has the arm again.")
sys.exit(0 if result["passed"] else 1)
