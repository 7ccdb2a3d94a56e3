import time
from contextlib import ExitStack

import pytest

pytest.importorskip("rclpy")

import rclpy
from std_srvs.srv import Trigger
from support.nodes import node_bench

from compliant_control.ros.runtime.process import Process
from compliant_control.ros.runtime.service import DRAIN_PERIOD, Service


@pytest.fixture
def served(tmp_path):
    with node_bench(tmp_path) as bench:
        process = Process("served")
        process.node = rclpy.create_node(
            "served", namespace=bench.sandbox.namespace, context=bench.node.context
        )
        yield bench, process, Service(process)
        process.node.destroy_node()


def test_polls_go_on_between_requests_and_never_during_one(served):
    bench, process, service = served
    events = []

    def answer(_, response):
        events.append("<")
        time.sleep(3 * DRAIN_PERIOD)
        events.append(">")
        return response

    process.node.create_service(Trigger, "slow", answer)
    service.poll(lambda: events.append("."), until=ExitStack())
    with service:
        for _ in range(3):
            bench.call(Trigger, "slow")
            bench.until(lambda: events[-1] == ".")
    assert "".join(events).count("<>.") == 3


def test_a_poll_that_fails_stops_the_process_and_requests_are_still_answered(served):
    bench, process, service = served
    process.node.create_service(Trigger, "ask", lambda *_: Trigger.Response(success=True))
    service.every(0, lambda: 1 / 0)
    with service:
        assert bench.until(lambda: process.stop_reason) == "internal_error"
        assert bench.call(Trigger, "ask").success
