"""The guard lifts the tool from a part that its own scenario has elsewhere."""

import signal

from support.guarded import TARGET, guarded_arm_in_lockstep
from support.nodes import PATIENCE

from compliant_control.ros.job_client import JobClient
from compliant_control.scenario.order import order_in_text


def test_the_guard_lifts_the_tool_from_the_part_of_a_job_that_was_sent(tmp_path):
    lower = {"part.position": [0.0, 0.0, -0.1], "plant.surface_offset": [0.0, 0.0, 0.1]}
    with guarded_arm_in_lockstep(tmp_path, lower) as arm:
        arm.start_controller()
        client = JobClient(arm.bench.node)
        client.connect(PATIENCE)
        client.send(order_in_text("part: {position: [0, 0, 0]}"))
        arm.slide()
        pressing = arm.bench.newest("plant_node")
        arm.hit(signal.SIGKILL)
        arm.come_to_rest()
        lifted = (arm.bench.newest("plant_node")["position"] - pressing["position"])[2]
    assert pressing["force"] > 0.9 * TARGET and lifted > 0.002
