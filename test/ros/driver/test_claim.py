"""Two controllers for one arm, in lockstep on DDS."""

import signal

import numpy as np
from support.driven import DrivenArm
from support.nodes import QUICK, node_bench


def test_a_second_controller_refuses_and_a_frozen_one_that_was_replaced_leaves(tmp_path):
    with node_bench(tmp_path) as bench:
        arm = DrivenArm(bench, QUICK, {})
        arm.start_controller(autostart=True)
        first = arm.controller
        arm.until(lambda: arm.status == ("slide", None))
        arm.run_for(0.5)
        began_ns = arm.now_ns
        second = bench.start("controller_node", QUICK | {"autostart": True, "claim_after": 30})
        arm.until(lambda: not second.running)
        assert second.process.returncode == 2
        assert f"/controller_node (process {first.process.pid} on" in second.refusal
        assert arm.status == ("slide", None)
        assert np.abs(arm.truth(began_ns)["force"] - 20).max() < 0.5

        assert arm.ask("stop")
        arm.until(lambda: arm.status == ("hold", None))
        first.process.send_signal(signal.SIGSTOP)
        try:
            arm.start_controller()
        finally:
            woken_ns = arm.now_ns
            first.process.send_signal(signal.SIGCONT)
        arm.until(lambda: not first.running)
        assert f"process {arm.controller.process.pid} on" in first.output.read_text()
        arm.run_for(0.2)
        assert arm.controller.running and arm.travel(woken_ns) < 2e-3
