"""`compliant-control replay` on a long bag and on one a tenth as long, beside real time.

    python benchmarks/long_bag.py [MINUTES]

The bags are a recording of the six-joint arm at 1 kHz, by default of 10 minutes, and its states,
wrenches and commands as another controller's sqlite3 bag. Times include start-up and the report.
Exit status 1 if a required figure is missed; start-up alone misses the speed on a very short bag.
"""

import json
import math
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

LEAST_SPEED_UP, MOST_MEMORY_MB, MOST_REPORT_MB = 10, 500, 10
MOST_TIME_GROWTH, MOST_MEMORY_GROWTH = 12, 1.25
OUTSIDE_THE_SLIDE = 4.0
"""Seconds, roughly, that a run takes to reach its path and to leave it."""


class Result(NamedTuple):
    duration: float
    seconds: float
    memory_mb: float
    report_mb: float


def make_bags(folder: Path, seconds: float) -> None:
    """Run in a process of its own: a child's peak memory would count its parent's."""
    from rosbags.rosbag2 import Writer

    from compliant_control import load_scenario
    from compliant_control.recording import format as fmt
    from compliant_control.recording.bag import open_bag
    from compliant_control.recording.encoding import standard_types
    from compliant_control.recording.offline import simulate_offline

    laps = max(seconds - OUTSIDE_THE_SLIDE, 1) * 0.1 / (2 * math.pi * 0.05)
    path = {"type": "circle", "center": [0.55, 0, 0.2], "radius": 0.05, "speed": 0.1, "laps": laps}
    task = {"extends": "six_joint", "path": path}
    (folder / "task.yaml").write_text(json.dumps(task))
    simulate_offline(load_scenario(folder / "task.yaml"), folder=folder / "ours")
    names = {fmt.STATES: "/arm/states", fmt.WRENCH: "/ft/data", fmt.COMMANDS: "/effort/commands"}
    with open_bag(folder / "ours") as bag, Writer(folder / "foreign", version=8) as writer:
        connections = {
            topic: writer.add_connection(name, fmt.TYPES[topic], typestore=standard_types())
            for topic, name in names.items()
        }
        for topic, time, data in bag.messages(names):
            writer.write(connections[topic], time, data)


def measure(folder: Path, kind: str) -> Result:
    words = ["replay", str(folder / kind), "--json", "--out", str(folder / "out")]
    words += ["--scenario", str(folder / "task.yaml")] * (kind == "foreign")
    start = perf_counter()
    command = [sys.executable, "-m", "compliant_control", *words]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        assert child.stdout is not None
        data = json.load(child.stdout)
        _, status, usage = os.wait4(child.pid, 0)
    seconds = perf_counter() - start
    if status or (kind == "ours" and data["max_torque_difference"] != 0):
        sys.exit(f"The replay of {kind} went wrong: {data}")
    report = Path(data["report"]).stat().st_size
    return Result(data["duration"], seconds, usage.ru_maxrss * 1024 / 1e6, report / 1e6)


def judge(kind: str, short: Result, long: Result) -> bool:
    for duration, seconds, memory, report in (short, long):
        print(
            f"{kind:<9}{duration:>8.0f}{seconds:>12.1f}{duration / seconds:>15.1f} ×"
            f"{memory:>13.0f}{report:>13.1f}"
        )
    time_growth, memory_growth = long.seconds / short.seconds, long.memory_mb / short.memory_mb
    print(f"{'':<9}time grows {time_growth:.1f} ×, and memory {memory_growth:.2f} ×")
    return (
        long.duration / long.seconds >= LEAST_SPEED_UP
        and long.memory_mb < MOST_MEMORY_MB
        and long.report_mb < MOST_REPORT_MB
        and time_growth <= MOST_TIME_GROWTH
        and memory_growth <= MOST_MEMORY_GROWTH
    )


def main(minutes: float) -> bool:
    with TemporaryDirectory() as scratch:
        folders = [Path(scratch, name) for name in ("short", "long")]
        for folder in folders:
            folder.mkdir()
        with ProcessPoolExecutor(1) as pool:
            list(pool.map(make_bags, folders, [6 * minutes, 60 * minutes]))
        results = {kind: [measure(f, kind) for f in folders] for kind in ("ours", "foreign")}
    print("bag      long (s)  replay (s)   over real time  memory (MB)  report (MB)")
    met = [judge(kind, *pair) for kind, pair in results.items()]
    return all(met)


if __name__ == "__main__":
    sys.exit(0 if main(float(sys.argv[1]) if sys.argv[1:] else 10.0) else 1)
