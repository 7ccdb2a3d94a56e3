"""The step and the loop beside their peers, in one run. Give it an idle machine.

    python benchmarks/speed.py [TSID_PYTHON | --jobs]

TSID_PYTHON is the interpreter of an environment made with
    pip install tsid==1.7.1 pin==3.4.0 'cmeel-urdfdom<5' 'cmeel-tinyxml2<11'
Without it, the step has no peer. --jobs times only the loop at 1 kHz, alone and while it is sent
jobs and paths. Exit status 1 if a required figure is missed.
"""

import os
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import NamedTuple, TypeVar

import numpy as np
import start_time
from conditions import SANDER, build_scenario, geared, positioned
from loop_driver import FaultError, Timing, driven
from step_time import step_times

from compliant_control import load_scenario, machine
from compliant_control.offline import run_offline

ROUNDS, SECONDS = 3, 5.0
"""Each node and the bare loop take turns, so that a slow spell of the machine falls on all."""
LOADS = ("parameters", "services", "record", "viewer")
SENT = ("jobs", "paths")
MOST_STOLEN, TRIES = 0.005, 5
"""A run, ours or a peer's, is repeated if a virtual machine's host took more of its time."""
MEDIAN, P99 = 0, 1

Result = TypeVar("Result")


class Row(NamedTuple):
    measure: str
    ours: str
    peer: str = ""
    ratio: float = np.nan
    missed: bool = False


def percentiles(values: Sequence[float]) -> np.ndarray:
    return np.percentile(values, [50, 99, 100]) if len(values) else np.full(3, np.nan)


def spread(values: Sequence[float]) -> str:
    return "/".join(f"{x:.3g}" if x < 100 else f"{x:.0f}" for x in percentiles(values))


def beside(measure: str, ours: Sequence[float], peer: Sequence[float], at: int, most: float) -> Row:
    ratio = percentiles(ours)[at] / percentiles(peer)[at]
    return Row(measure, spread(ours), spread(peer), ratio, ratio > most)


def stolen_seconds() -> float:
    return int(Path("/proc/stat").read_text().split()[8]) / os.sysconf("SC_CLK_TCK")


def undisturbed(measure: Callable[[float], Result], tally: Counter) -> Result:
    for _ in range(TRIES):
        before, result = stolen_seconds(), measure(SECONDS)
        if stolen_seconds() - before <= MOST_STOLEN * SECONDS:
            tally["quiet"] += 1
            return result
        tally["stolen"] += 1
    tally["kept"] += 1
    return result


def steps(tsid_python: str | None) -> Iterator[Row]:
    laps = {"path.laps": 8, "control.learn": True}
    scenarios = {
        "three_joint, geared": load_scenario("geared", laps),
        "six_joint, geared": load_scenario("geared_six_joint", laps),
        "panda, geared": geared("franka", "link", laps),
        "panda, sanding": geared("franka", "link", SANDER | laps),
    }
    for arm in ("three_joint", "six_joint", "panda"):
        scenarios[f"{arm}, rigid"] = build_scenario(arm, overrides=laps)
    scenarios["six_joint, positions"] = load_scenario("position", laps)
    scenarios["panda, positions"] = positioned("panda_100", overrides=laps)
    for name, scenario in scenarios.items():
        yield beside(f"step, µs: {name}", *step_times(scenario, tsid_python), MEDIAN, 1.5)


def offline() -> Iterator[Row]:
    for name, least in {"geared": 10, "geared_six_joint": 10, "default": 15}.items():
        scenario = load_scenario(name, {"path.laps": 3})
        start = perf_counter()
        speed = run_offline(scenario).telemetry["time"][-1] / (perf_counter() - start)
        yield Row(f"over real time: {name}", "", "", speed, speed < least)


def starts() -> Iterator[Row]:
    for start in (start_time.node, start_time.sim):
        times = start_time.start_times(start)
        yield Row(
            f"to first torque, s: {start.__name__}", spread(times), missed=np.median(times) > 3
        )


def loops(whole: bool = True) -> Iterator[Row]:
    others = {f": {load}": (load,) for load in LOADS} | {": all four": LOADS}
    rates = (1000, 2000, 4000) if whole else (1000,)
    loads = {"": ()} | (others if whole else {})
    loads |= {f": {load}": (load,) for load in SENT}
    runs = {name: ("ours", 1000, load) for name, load in loads.items()}
    runs |= {peer: (peer, 1000) for peer in ("callback", "timer")}
    runs |= {rate: ("ours", rate) for rate in rates[1:]}
    timings, bare, faults, tally = defaultdict(Timing), defaultdict(list), Counter(), Counter()
    for _ in range(ROUNDS):
        for name, run in runs.items():
            try:
                with driven(*run) as driver:
                    timings[name] += undisturbed(driver.run, tally)
            except FaultError as fault:
                faults[run[1]] += 1
                print(f"In the run of {run}: {fault}", file=sys.stderr)
        for rate in rates:
            with machine.real_time_priority():
                bare[rate].append(
                    1e6 * np.array(undisturbed(partial(machine.lateness, rate), tally))
                )
    bare_jitter = np.abs(np.diff(bare[1000])).ravel()
    for name in loads:
        ours, echo = timings[name].latency, timings["callback"].latency
        yield beside(f"state to command, µs{name}", ours, echo, MEDIAN, 0.7)
    for name in loads:
        yield beside(f"period jitter, µs{name}", timings[name].jitter, bare_jitter, P99, 3)
    yield beside(
        "period jitter, µs: the echo", timings["callback"].jitter, bare_jitter, P99, np.inf
    )
    ours, echo = (100 * np.array(timings[name].cpu) for name in ("", "timer"))
    yield beside("CPU, % of a core", ours, echo, MEDIAN, 0.5)
    for name, (_, rate, *_) in runs.items():
        if runs[name][0] == "ours":
            late, peer = timings[name].late, np.mean(np.array(bare[rate]) > 1e6 / rate)
            measure = f"late at {rate} Hz{name if name in loads else ''}"
            most = 0.005 if str(name).endswith(SENT) else 0.01
            yield Row(measure, f"{late:.2%}", f"{peer:.2%}", missed=rate < 4000 and late > most)
    for rate in bare:
        failed = faults[rate]
        yield Row(f"runs that failed at {rate} Hz", str(failed), missed=rate < 4000 and failed > 0)
    yield Row("runs: quiet/stolen/kept anyway", "{quiet}/{stolen}/{kept}".format_map(tally))


if __name__ == "__main__":
    print(f"{'median/99 %/max':<36}{'ours':<20}{'peer':<20}ratio")
    missed = False
    argument = sys.argv[1] if sys.argv[1:] else None
    whole = steps(argument), offline(), starts(), loops()
    for rows in [loops(whole=False)] if argument == "--jobs" else whole:
        for row in rows:
            missed |= row.missed
            ratio = f"{row.ratio:.2f}" if np.isfinite(row.ratio) else ""
            line = f"{row.measure:<36}{row.ours:<20}{row.peer:<20}{ratio:<8}"
            print(line + "MISSED" * bool(row.missed), flush=True)
    sys.exit(int(missed))
