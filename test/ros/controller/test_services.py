"""`stop` is answered whatever else goes on."""

import os
import subprocess
import sys
import threading

import pytest
from std_srvs.srv import Trigger
from support.driven import DrivenArm
from support.nodes import node_bench

from compliant_control.errors import Refused
from compliant_control.ros.controller.services import Services
from compliant_control.ros.runtime.process import Process

HOG = """
import os, time
os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(20))
print(flush=True)
end = time.monotonic() + 10
while time.monotonic() < end:
    pass
"""


def test_stop_passes_a_request_that_is_under_way_and_cancels_it(tmp_path):
    begun = threading.Event()
    may_end = threading.Event()

    def serve(name, stopped):
        if name == "start":
            begun.set()
            may_end.wait()
            if stopped():
                raise Refused("A stop came.")
        return name

    with node_bench(tmp_path) as bench:
        process = Process("test")
        process.node = bench.node
        with Services(process, ["start", "stop"], serve):
            client = bench.node.create_client(Trigger, "test/start")
            bench.until(client.service_is_ready)
            start = client.call_async(Trigger.Request())
            try:
                bench.until(begun.is_set)
                assert bench.call(Trigger, "test/stop").success and not start.done()
            finally:
                may_end.set()
            bench.until(start.done)
    assert (start.result().success, start.result().message) == (False, "A stop came.")


def test_stop_is_answered_while_a_real_time_thread_fills_the_nodes_core(tmp_path):
    cores = os.sched_getaffinity(0)
    if len(cores) < 2 or subprocess.run(["chrt", "-f", "50", "true"], check=False).returncode:
        pytest.skip("needs real-time priority, and a second core for the test itself")
    settings = {"control.rate": 250, "limits.timeout": 1, "limits.missed_share": 1}
    with node_bench(tmp_path) as bench:
        os.sched_setaffinity(0, {min(cores)})
        try:
            arm = DrivenArm(bench, settings, {"priority": 50})
            arm.start_controller(priority=40)
            assert arm.ask("stop") and arm.ask("start")
            hog = subprocess.Popen([sys.executable, "-c", HOG], stdout=subprocess.PIPE)
            os.sched_setaffinity(0, cores - {min(cores)})
            with hog:
                try:
                    hog.stdout.readline()
                    arm.until(lambda: arm.status[0] != "hold")
                    assert arm.ask("stop")
                    arm.until(lambda: arm.status == ("hold", None))
                    assert hog.poll() is None
                finally:
                    hog.kill()
        finally:
            os.sched_setaffinity(0, cores)
