"""A client of the action RunJob: `run_job.py NAMESPACE GOAL...`, each goal as JSON.

A goal with `cancel_at` is cancelled at that progress, and another is tried meanwhile. It prints a
line of JSON for each.
"""

import json
import sys

import rclpy
from compliant_control_interfaces.action import RunJob
from rclpy.action import ActionClient

rclpy.init()
node = rclpy.create_node("tree", namespace=sys.argv[1])
client = ActionClient(node, RunJob, "run_job")
assert client.wait_for_server(120)


def awaited(future):
    rclpy.spin_until_future_complete(node, future, timeout_sec=120)
    return future.result()


def run(cancel_at=None, **fields):
    heard = []
    goal = awaited(
        client.send_goal_async(RunJob.Goal(**fields), lambda m: heard.append(m.feedback))
    )
    result = goal.get_result_async()
    told = {}
    if cancel_at is not None:
        while not (result.done() or any(one.progress > cancel_at for one in heard)):
            rclpy.spin_once(node, timeout_sec=0.1)
        told["second"] = awaited(client.send_goal_async(RunJob.Goal())).accepted
        goal.cancel_goal_async()
    answer = awaited(result)
    told |= {key: getattr(answer.result, key) for key in RunJob.Result.get_fields_and_field_types()}
    return told | {"code": answer.status, "feedback": [[f.step_name, f.progress] for f in heard]}


for text in sys.argv[2:]:
    print(json.dumps(run(**json.loads(text))), flush=True)
