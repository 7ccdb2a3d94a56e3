"""A node's recording, with a real writer process."""

import resource
import signal
import time
from collections import deque
from contextlib import suppress
from itertools import groupby

import numpy as np
import pytest
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from std_msgs.msg import Float64
from support.nodes import PATIENCE, QUICK, node_bench
from support.recordings import gives_its_torques_back, noise, read_whole

from compliant_control import CompliantControlError, load_scenario
from compliant_control.control.telemetry import row_dtype
from compliant_control.recording.format import Manifest
from compliant_control.ros.record import sink as record
from compliant_control.ros.record.trace import read_trace
from compliant_control.ros.runtime.ring import Ring

MANIFEST = Manifest(load_scenario("default"), ["joint_1", "joint_2", "joint_3"])


class Fed:
    """A sink, fed as the service thread would."""

    def __init__(self, folder):
        self.folder, self._row = folder, np.zeros(row_dtype(3).itemsize // 8)
        self.ring = Ring(self._row, row_dtype(3))
        self.sink = record.Recordings(str(folder)).begin(MANIFEST)
        self.sink.attach(self.ring, deque())

    def feed(self, count):
        for row in noise(count, self.ring.pushed).view((float, len(self._row))):
            self._row[:] = row
            self.ring.push(self.ring.pushed * 1_000_000, 1e-3, 1e-4, 0)
        self.sink(self.ring.drain())

    def until(self, condition):
        give_up = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < give_up
            self.sink.pump()
            time.sleep(0.05)


def last_cycle(folder):
    with suppress(CompliantControlError):
        return read_whole(folder).cycles[-1]


def test_a_stalled_writer_costs_rows_and_a_killed_one_only_the_rest(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(record, "BACKLOG", 1)
    fed = Fed(tmp_path)
    fed.sink.process.send_signal(signal.SIGSTOP)
    fed.feed(4000)  # More than the pipe holds.
    fed.feed(300)
    fed.sink.process.send_signal(signal.SIGCONT)
    fed.until(lambda: last_cycle(tmp_path) == 3999)
    fed.feed(10)
    fed.until(lambda: last_cycle(tmp_path) == 4309)
    fed.sink.process.kill()
    fed.sink.process.wait()
    fed.feed(10)
    fed.feed(10)
    fed.sink.close(None)
    whole = read_whole(tmp_path)
    assert (len(whole.cycles), whole.lost_cycles) == (4010, 300)
    assert caplog.text.count("writer has died") == 1 and "lacks 300 cycles" in caplog.text


def test_a_disk_that_takes_no_more_ends_the_recording_with_one_message(tmp_path, caplog):
    fed = Fed(tmp_path)
    resource.prlimit(fed.sink.process.pid, resource.RLIMIT_FSIZE, (200_000, 200_000))
    fed.feed(50)
    fed.until(lambda: last_cycle(tmp_path) == 49)
    fed.feed(1000)
    fed.until(lambda: fed.sink.process.poll() is not None)
    fed.feed(10)
    fed.feed(10)
    fed.sink.close(None)
    (message,) = caplog.messages
    assert "ends here: File too large" in message and last_cycle(tmp_path) == 49
    with pytest.raises(CompliantControlError, match="overwrites nothing"):
        record.Recordings(str(tmp_path))


def test_each_activation_replays_exactly_even_after_sigkill(tmp_path):
    first, second = tmp_path / "my run", tmp_path / "my run-2"
    with node_bench(tmp_path) as bench:
        controller = bench.start("controller_node", QUICK | {"record": str(first)})
        bench.start("plant_node", QUICK | {"record": str(first), "plant.force_noise": 0.1})
        bench.newest()
        assert bench.ask("start").success and not bench.ask("start").success
        bench.reach("slide")
        assert bench.set({"control.motion_bandwidth": 30}).successful
        publish = bench.talk(Float64, "controller_node/set_force")  # Best-effort, so insist.
        bench.until(lambda: publish(Float64(data=12.0)) or bench.newest()["force_target"] < 15)
        for label in ("deactivate", "activate"):
            change = {"transition": Transition(label=label)}
            assert bench.call(ChangeState, "controller_node/change_state", **change).success
        bench.until(lambda: last_cycle(second))
        controller.process.kill()
        controller.process.wait()
        bench.until(lambda: not read_whole(second).notes)
    one, two = read_whole(first), read_whole(second)
    names = [name for name, _ in groupby(request.name for request in one.requests)]
    assert names == ["start", "set", "force", "trip"]
    assert (one.outcome.fault, two.outcome) == ("shutdown", None)
    assert np.nanmax(one.truth["force"]) > 15 and (one.timing["latency"] > 0).all()
    assert two.manifest.scenario.force.target == 12
    assert gives_its_torques_back(one) and gives_its_torques_back(two)
    unrecorded = len(read_trace(bench.trace)) - len(one.cycles) - len(two.cycles)
    assert unrecorded < QUICK["control.rate"]
