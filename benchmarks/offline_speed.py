"""The cost of `Controller.step` while sliding, and of the offline loop, beside a peer in one run.

    python benchmarks/offline_speed.py

The step's peer is pinocchio's computeAllTerms on the same arm, the least that any model-based law
needs. The offline loop's peer is real time. Exit status 1 if a required figure is missed.
"""

import sys
from collections.abc import Callable
from time import perf_counter, perf_counter_ns

import numpy as np
import pinocchio as pin
from conditions import build_scenario

from compliant_control import Controller
from compliant_control.control.phases import SLIDE
from compliant_control.plant.offline import run_offline

MOST_MICROSECONDS, LEAST_SPEED_UP = 40, 5


def timed(call: Callable[..., object], inputs: list[tuple[object, ...]]) -> np.ndarray:
    """Microseconds for each call."""
    times = []
    for arguments in inputs:
        start = perf_counter_ns()
        call(*arguments)
        times.append(perf_counter_ns() - start)
    return np.array(times) / 1e3


def measure(arm: str) -> bool:
    scenario = build_scenario(arm, overrides={"path.laps": 3})
    rows = run_offline(scenario).telemetry
    inputs = [(float(r["time"]), r["positions"], r["velocities"], r["wrench"]) for r in rows]
    controller, sliding = Controller(scenario), rows["phase"] == SLIDE
    ours = timed(controller.step, inputs)[sliding]
    model, data = controller.arm.model, controller.arm.model.createData()
    peer = timed(pin.computeAllTerms, [(model, data, q, v) for _, q, v, _ in inputs])[sliding]
    start = perf_counter()
    speed_up = run_offline(scenario).telemetry["time"][-1] / (perf_counter() - start)
    median, p99, most = np.percentile(ours, [50, 99, 100])
    print(
        f"{arm:<13}{median:>8.1f}{p99:>8.1f}{most:>8.0f}"
        f"{median / np.median(peer):>12.1f} ×{speed_up:>16.0f} ×"
    )
    return bool(median <= MOST_MICROSECONDS and speed_up >= LEAST_SPEED_UP)


if __name__ == "__main__":
    print(
        f"{'step, µs':<13}{'median':>8}{'99 %':>8}{'max':>8}{'over peer':>14}{'over real time':>18}"
    )
    met = [measure(arm) for arm in ("three_joint", "six_joint", "panda")]
    sys.exit(0 if all(met) else 1)
