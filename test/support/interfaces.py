"""RunJob and controller_manager_msgs, which have no wheel: test/interfaces/build makes them."""

import os
import subprocess
from functools import cache
from importlib.metadata import version
from pathlib import Path

ROOT = Path(__file__).parents[2]


@cache
def _built():
    release = ["kilted"] if version("ros-rclpy").startswith("9.") else []
    subprocess.run([ROOT / "test/interfaces/build", *release], check=True)
    libraries = ROOT / "-".join([".venv-interfaces", *release]) / "install/lib"
    return {
        "LD_LIBRARY_PATH": libraries,
        "PYTHONPATH": next(libraries.glob("python*/site-packages")),
    }


def provide_service_types(environment):
    """Let the processes that are started with this environment import them."""
    for name, folder in _built().items():
        environment[name] = os.pathsep.join(filter(None, [environment.get(name), str(folder)]))
