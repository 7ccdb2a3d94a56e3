"""controller_node, which prints the thread and the µs of each collection of garbage."""

import gc
import sys
import threading
from time import perf_counter_ns

from compliant_control.ros.controller_node import main

began = [0]


def watch(phase: str, _: object) -> None:
    if phase == "start":
        began[0] = perf_counter_ns()
    else:
        took = (perf_counter_ns() - began[0]) // 1000
        print(f"collected on {threading.current_thread().name} in {took}", flush=True)


gc.callbacks.append(watch)
sys.exit(main(sys.argv))
