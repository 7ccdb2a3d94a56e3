"""The controller's own warning reaches /diagnostics."""

import sys

from diagnostic_msgs.msg import DiagnosticStatus
from support.driven import DrivenArm
from support.nodes import QUICK, node_bench

from compliant_control.ros.children import Child

WARN_IN_A_JOB = """
import sys
from compliant_control.control.controller import SystemController
from compliant_control.ros import controller_node

SystemController.warning = property(lambda self: "Planted." if self.system.is_running else None)
sys.exit(controller_node.main())
"""


def test_a_warning_comes_and_goes(tmp_path):
    with node_bench(tmp_path) as bench:
        arm = DrivenArm(bench, QUICK, {})
        parameters = QUICK | {"scenario": "default"}
        command = [sys.executable, "-c", WARN_IN_A_JOB]
        command += bench.sandbox.arguments("controller_node", parameters)
        controller = Child("controller", command, bench.sandbox.environment, tmp_path / "node.log")
        try:
            arm.until(lambda: arm.ask("start"))
            arm.until(lambda: arm.health().message.endswith("; Planted."))
            assert arm.health().level == DiagnosticStatus.WARN
            assert arm.ask("stop")
            arm.until(lambda: arm.health().level == DiagnosticStatus.OK)
            assert "Planted" not in arm.health().message
        finally:
            controller.stop()
