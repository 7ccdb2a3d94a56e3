"""RunJob and controller_manager_msgs, which have no wheel: test/interfaces/build makes them."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@cache
def _built():
    subprocess.run([ROOT / "test/interfaces/build"], check=True)
    libraries = ROOT / ".venv-interfaces/install/lib"
    return {
        "LD_LIBRARY_PATH": libraries,
        "PYTHONPATH": next(libraries.glob("python*/site-packages")),
    }


def provide_service_types(environment):
    """Let the processes that are started with this environment import them."""
    if Path(sys.prefix).name == ".venv-kilted":
        pytest.skip("the service types are built for the wheels of Jazzy")
    for name, folder in _built().items():
        environment[name] = os.pathsep.join(filter(None, [environment.get(name), str(folder)]))
