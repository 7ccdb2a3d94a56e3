"""How soon the guard takes over from a controller that is killed or frozen in mid-slide.

    python benchmarks/guard_takeover.py [--trials N] [--rates HZ ...] [--scenario NAME]

Three processes run free over DDS. The takeover time runs from just before the signal to the
time at which DDS sent the guard's first command; its peer is the control period. The gap is
the periods for which the plant got no command. Exit status 1 if a required figure is missed.
"""

import argparse
import signal
import sys
import tempfile
from pathlib import Path
from time import time_ns

import numpy as np
from std_msgs.msg import Float64MultiArray

from compliant_control.ros.guard.protocol import TORQUE
from compliant_control.ros.runtime.wire import RawSubscription, sensor_qos

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))
from support.guarded import TARGET, GuardedArm, guarded_arm

MOST_MILLISECONDS, MOST_FORCE = 20, 2.0
SIGNALS = (signal.SIGKILL, signal.SIGSTOP)


def trial(arm: GuardedArm, torques: RawSubscription, number: int, after: float) -> list[float]:
    """Milliseconds to the takeover, the gap in periods, and the peak force over the target."""
    arm.slide(after)
    while torques.take():
        pass
    before_ns = arm.now_ns
    began_ns = time_ns()
    arm.controller.process.send_signal(number)
    _, first = arm.until(torques.take)
    milliseconds = (first["source_timestamp"] - began_ns) / 1e6
    arm.come_to_rest()
    truth, first_ns = arm.since("plant_node", before_ns), arm.since("guard_node", before_ns)[0]
    missed = truth[truth["stamp_ns"] <= first_ns["stamp_ns"]]["missed"]
    gap = np.argmin(np.diff(missed)[::-1] > 0)
    if number == signal.SIGSTOP:
        arm.controller.process.send_signal(signal.SIGCONT)
        arm.until(lambda: arm.status[1])
    else:
        arm.start_controller()
    return [milliseconds, float(gap), truth["row"]["peak_force"].max() / TARGET]


def measure(scenario: str, rate: int, trials: int) -> bool:
    settings, met = {"scenario": scenario, "control.rate": rate}, True
    with (
        tempfile.TemporaryDirectory() as folder,
        guarded_arm(Path(folder), settings, one_core=False) as arm,
    ):
        torques = RawSubscription(arm.bench.node, Float64MultiArray, TORQUE, sensor_qos(4000))
        arm.start_controller()
        for number in SIGNALS:
            rows = np.array([trial(arm, torques, number, t) for t in np.linspace(0.4, 3, trials)])
            median, (slowest, gap, force) = np.median(rows[:, 0]), rows.max(axis=0)
            print(
                f"{rate:>5} {number.name:<9}{median:>10.1f}{slowest:>9.1f}"
                f"{median * rate / 1e3:>12.1f} ×{gap:>13.0f}{force:>12.2f} ×",
                flush=True,
            )
            met = met and slowest <= MOST_MILLISECONDS and force < MOST_FORCE
    return bool(met)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--trials", type=int, default=5, help="for each rate and signal")
    parser.add_argument("--rates", type=int, nargs="+", default=[1000, 500, 250], metavar="HZ")
    parser.add_argument("--scenario", default="default")
    chosen = parser.parse_args()
    print(
        f"{'Hz':>5} {'signal':<9}{'median, ms':>10}{'max, ms':>9}{'over period':>14}"
        f"{'longest gap':>13}{'peak force':>14}"
    )
    met = [measure(chosen.scenario, rate, chosen.trials) for rate in chosen.rates]
    sys.exit(0 if all(met) else 1)
