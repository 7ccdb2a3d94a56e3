"""How quick the check is, whether it finds planted problems, and whether what it passes runs.

python benchmarks/check.py [COUNT]
"""

import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))

from support.planted import PLANTED
from support.random_tasks import random_task

from compliant_control import load_scenario
from compliant_control.cspace.check import Check
from compliant_control.errors import CompliantControlError
from compliant_control.offline import run_offline
from compliant_control.share import share_directory

LONGEST = 2.0
REPEATS = 3


def seconds(name):
    """The best of a few runs of the whole command, page included. The first warms the caches."""
    times = []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(REPEATS):
            command = [sys.executable, "-m", "compliant_control", "check", name, "--out", folder]
            began = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True)
            times.append(time.perf_counter() - began)
    return min(times)


def is_quick():
    names = sorted(file.stem for file in (share_directory() / "config").glob("*.yaml"))
    times = {name: seconds(name) for name in names if load_scenario(name).application is None}
    for name, taken in times.items():
        print(f"{name:<14}{taken:5.2f} s")
    return max(times.values()) < LONGEST


def finds_what_is_planted():
    found = 0
    for kind, settings in PLANTED.items():
        problems = Check(load_scenario("default", settings)).verdict().problems
        found += {problem.kind for problem in problems} == {kind}
    print(f"Planted problems found, and no other kind: {found} of {len(PLANTED)}")
    return found == len(PLANTED)


def fault_of(scenario):
    try:
        run = run_offline(scenario)
    except CompliantControlError as error:
        return str(error)
    return None if run.completed else run.fault


def passes_only_what_runs(count):
    passed, faulted, refusals = 0, 0, Counter()
    for seed in range(count):
        scenario = random_task(seed)
        verdict = Check(scenario).verdict()
        refusals.update({problem.kind for problem in verdict.problems})
        passed += verdict.feasible
        if verdict.feasible and (fault := fault_of(scenario)):
            faulted += 1
            print(f"Seed {seed} passed, and then: {fault}")
    print(f"Random tasks: {count}, passed: {passed}, of which faulted: {faulted}")
    print("Refused for:", ", ".join(f"{kind} {n}" for kind, n in refusals.most_common()))
    return passed > 0 and not faulted


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    sys.exit(not all([is_quick(), finds_what_is_planted(), passes_only_what_runs(count)]))
