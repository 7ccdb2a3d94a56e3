"""The memory of `sim --offline` on a short job and on a long one.

    python benchmarks/long_simulation.py [MINUTES]

Exit status 1 if the long one takes over a fifth more.
"""

import json
import os
import subprocess
import sys
import tempfile

SHORT = 3.0
"""Minutes, by which the report has all the rows that it will keep."""
LAP = 6.283
"""Seconds of the default scenario's circle."""


def megabytes(minutes):
    with tempfile.TemporaryDirectory() as folder:
        words = ["sim", "--offline", "--json", "--set", f"path.laps={60 * minutes / LAP}"]
        command = [sys.executable, "-m", "compliant_control", *words, "--out", folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
            result = json.load(child.stdout)
            usage = os.wait4(child.pid, 0)[2]
    if not result.get("completed"):
        sys.exit(f"The run went wrong: {result}")
    print(f"{result['duration'] / 60:.0f} min: {usage.ru_maxrss * 1024 / 1e6:.0f} MB")
    return usage.ru_maxrss


if __name__ == "__main__":
    megabytes(0.1)  # This one may compile.
    short = megabytes(SHORT)
    sys.exit(megabytes(float(sys.argv[1]) if sys.argv[1:] else 42.0) > 1.2 * short)
