"""The node slides at 1 kHz over DDS for a long time, while it is used and recorded.

    python benchmarks/soak.py [MINUTES]

A bare sleeping loop runs beside it, and so meets the same stalls of the machine. Exit status 1 if
the node faults, grows, or collects garbage on its loop.
"""

import re
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from loop_driver import Timing, driven
from speed import spread

from compliant_control import machine

RATE = 1000
MOST_GROWTH = 1.0
"""MB, from the first minute's end to the last's."""


def bare_loop(seconds: float) -> float:
    """The share of periods that it sleeps through."""
    with machine.real_time_priority():
        return float(np.mean(np.array(machine.lateness(RATE, seconds)) > 1 / RATE))


def megabytes(process: int) -> float:
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[1]) / 1024


def soak(minutes: int) -> bool:
    timings, memory = [], []
    with ProcessPoolExecutor(1, get_context("spawn")) as beside:
        beside.submit(bare_loop, 0.1).result()
        load = ("parameters", "services", "record")
        with driven("ours", RATE, load, script="watched_node.py") as driver:  # Raises at a fault.
            node, bare = driver.child, beside.submit(bare_loop, 60 * minutes)
            node.new_lines()
            for _ in range(minutes):
                timings.append(driver.run(60))  # Adding them up here would stall the driver.
                memory.append(megabytes(node.process.pid))
            collections = re.findall(r"collected on (\S+) in (\d+)", "\n".join(node.new_lines()))
    timing = sum(timings, Timing())
    on_loop = sum(thread == "MainThread" for thread, _ in collections)
    print(f"{timing.periods:.0f} periods, and no fault")
    print(f"Missed: {timing.late:.3%} of the commands, and {bare.result():.3%} by the bare loop")
    print(f"State to command, µs: {spread(timing.latency)}")
    print("Memory after each minute, MB:", *(f"{size:.1f}" for size in memory))
    print(f"Collections: {on_loop} on the loop, and {len(collections) - on_loop} off it")
    print(f"Their times, µs: {spread([float(took) for _, took in collections])}")
    return not on_loop and memory[-1] - memory[0] <= MOST_GROWTH


if __name__ == "__main__":
    sys.exit(int(not soak(int(sys.argv[1]) if sys.argv[1:] else 10)))
