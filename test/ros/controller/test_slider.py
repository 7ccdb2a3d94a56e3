import math

import pytest
from std_msgs.msg import Float64
from support.nodes import node_bench

from compliant_control.errors import Refused
from compliant_control.ros.controller.slider import Slider
from compliant_control.scenario.driver import DriverSettings


def test_only_a_change_within_the_range_is_a_request(tmp_path):
    sent = []
    with node_bench(tmp_path) as bench:
        driver = DriverSettings(speed_topic="slider")
        slider = Slider(bench.node, driver, lambda _, share: sent.append(share))
        publish = bench.talk(Float64, "slider")

        def move(reading, until):
            bench.until(lambda: publish(Float64(data=reading)) or slider.use_newest() or until())

        assert "not heard" in slider.warning
        move(100.0, lambda: slider.warning is None)
        assert not sent and not slider.has_slowed
        move(0.0, lambda: sent)
        assert "at zero" in slider.warning
        for reading in (250.0, -1.0, math.nan):
            with pytest.raises(Refused, match=r"driver\.full_speed"):
                move(reading, lambda: False)
    assert sent == [0.0] and slider.has_slowed
