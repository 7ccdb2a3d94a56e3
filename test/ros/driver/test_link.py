import math

import pytest
from geometry_msgs.msg import WrenchStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from support.nodes import node_bench

from compliant_control import load_scenario
from compliant_control.ros.driver.link import DriverLink


def test_no_first_position_goes_out_on_a_state_of_zeros_or_of_nan(tmp_path):
    with node_bench(tmp_path) as bench:
        link = DriverLink(bench.node, load_scenario("position"), ["a", "b"])
        bench.listen(Float64MultiArray, "position_commands")
        states = bench.talk(JointState, "joint_states")
        wrenches = bench.talk(WrenchStamped, "wrench")
        bench.until(lambda: wrenches(WrenchStamped()) or link.read_wrench())
        bench.until(lambda: link.commands.heard)

        def lacking(*positions):
            message = JointState(name=["a", "b"], position=positions)
            heard = pytest.approx(positions, nan_ok=True)

            def arrives():
                states(message)
                link.read_state()
                return link.joints.positions == heard

            bench.until(arrives)
            return link.lacking()

        assert "other than zero" in lacking(0.0, 0.0)
        assert link.state_stamp_ns is None
        assert "finite positions" in lacking(0.5, math.nan)
        assert lacking(0.0, 0.5) is None
