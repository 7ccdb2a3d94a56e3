"""The two sides of the protocol in one process, on DDS."""

import numpy as np
import pytest
from std_msgs.msg import Float64MultiArray
from support.nodes import node_bench

from compliant_control import load_scenario
from compliant_control.messages.cdr import CommandEncoder
from compliant_control.ros.guard.protocol import ABANDONED, GuardVoice, GuardWatch, report_topic
from compliant_control.ros.runtime.wire import RawPublisher, sensor_qos

RATE = 250
SCENARIO = load_scenario("default", {"control.rate": RATE})
TORQUE = CommandEncoder(2).fill(np.array([1.0, 2.0]))


@pytest.fixture
def bench(tmp_path):
    with node_bench(tmp_path) as bench:
        yield bench


def watching(bench, **options):
    events = []
    watch = GuardWatch(
        bench.node, SCENARIO, lambda: events.append("takeover"), events.append, **options
    )
    return watch, events


def reporter(bench):
    topic = report_topic(SCENARIO.driver)
    return RawPublisher(bench.node, Float64MultiArray, topic, sensor_qos(1)).publish


def test_a_controller_waits_for_a_guard_that_is_required_or_getting_ready(bench):
    topic = f"{bench.sandbox.namespace}/effort_commands"
    assert "guard_node" in watching(bench, required=True)[0].lacking(topic)
    watch, _ = watching(bench)
    assert watch.lacking(topic) is None and watch.permits()
    voice = GuardVoice(bench.node)
    assert "guard_node" in bench.until(lambda: watch.lacking(topic))
    bench.listen(Float64MultiArray, topic)
    voice.announce(False)
    bench.until(watch.listen)
    assert "a driver that subscribes" in watch.lacking(topic)
    bench.listen(Float64MultiArray, topic)
    bench.until(lambda: watch.lacking(topic) is None)


def test_a_late_controller_follows_the_guard_until_it_has_let_go(bench):
    voice = GuardVoice(bench.node)
    voice.announce(True)
    watch, events = watching(bench)
    bench.until(watch.listen)

    report = reporter(bench)

    def follow():
        report(TORQUE)
        assert not watch.permits()

    bench.until(lambda: follow() or len(events) > 1)
    assert events[0] == "takeover" and events[1].tolist() == [1, 2]
    assert voice.request() is None
    watch.release()
    bench.until(lambda: follow() or voice.request())
    voice.announce(False)
    bench.until(watch.listen)
    assert watch.permits()


def test_a_controller_asks_after_a_gap_and_goes_on_if_the_guard_is_dead(bench):
    voice, (watch, _) = GuardVoice(bench.node), watching(bench)
    voice.announce(False)
    bench.until(watch.listen)
    assert watch.permits()
    assert bench.until(lambda: [asked] if (asked := voice.request()) is not None else []) == [False]


def test_a_guard_whose_answer_is_lost_is_known_by_its_torques(bench):
    voice, (watch, events) = GuardVoice(bench.node), watching(bench)
    voice.announce(False)
    bench.until(watch.listen)
    assert watch.permits() and not events
    report = reporter(bench)
    bench.until(lambda: report(TORQUE) or not watch.permits())
    assert events[0] == "takeover"


def test_a_guard_that_falls_silent_while_engaged_loses_the_arm_unless_we_are_deaf(bench):
    voice, (watch, _) = GuardVoice(bench.node), watching(bench)
    voice.announce(True)
    bench.until(watch.listen)
    cycles = round(ABANDONED * RATE)
    assert not any(watch.permits(deaf=True) for _ in range(2 * cycles))
    assert [watch.permits() for _ in range(cycles + 1)] == [False] * cycles + [True]
    bench.until(voice.request)
