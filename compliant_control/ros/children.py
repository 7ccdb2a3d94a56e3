"""Nodes as child processes that cannot reach a real arm and do not outlive their parent."""

import ctypes
import logging
import os
import secrets
import signal
import subprocess
import sys
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any

import yaml

LOOPBACK = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_LOCALHOST_ONLY": "1"}
"""The second is Humble's way to say the first."""
WAYS_OUT = (
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "ROS_SUPER_CLIENT",
    "FASTRTPS_DEFAULT_PROFILES_FILE",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "CYCLONEDDS_URI",
)
"""Variables that can lead discovery to other machines."""
CONFINED_RMW = {"rmw_zenoh_cpp": "rmw_fastrtps_cpp"}
"""Zenoh ignores the discovery range, and joins the router that may serve a real arm."""
DOMAINS = range(60, 100)
"""The values of ROS_DOMAIN_ID from which a simulation draws its own."""
GRACE = 5.0
"""Seconds from SIGTERM to SIGKILL."""

_PR_SET_PDEATHSIG = 1
_NOT_NEWS = (
    "ROS_LOCALHOST_ONLY is deprecated",
    "'localhost_only' is enabled",
    "[ERROR] Fault ",
    "[WARN] Waiting for ",
    "The arm cannot be handed back to its driver",
)
"""Newer releases remark on Humble's variable. A fault is reported with the run, and so is a wait
that is for more than the plant's compiling. A simulation ends with its controller."""
_FATAL = "[FATAL] "

log = logging.getLogger(__name__)


class Sandbox:
    """A folder, a domain and a namespace of one simulation's own, on loopback."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.domain = secrets.choice([d for d in DOMAINS if str(d) != os.getenv("ROS_DOMAIN_ID")])
        self.namespace = f"/sim_{secrets.token_hex(4)}"
        self.environment = {
            **{name: value for name, value in os.environ.items() if name not in WAYS_OUT},
            **LOOPBACK,
            "ROS_DOMAIN_ID": str(self.domain),
            "ROS_LOG_DIR": str(folder),
            "RCUTILS_CONSOLE_OUTPUT_FORMAT": "[{severity}] {message}",
            "RCUTILS_COLORIZED_OUTPUT": "0",
        }
        if stand_in := CONFINED_RMW.get(os.getenv("RMW_IMPLEMENTATION", "")):
            self.environment["RMW_IMPLEMENTATION"] = stand_in
        self._said: set[str] = set()
        self._numbers = count(1)

    def arguments(self, executable: str, parameters: Mapping[str, Any]) -> list[str]:
        """The words that give a node these parameters, and this namespace."""
        file = self.folder / f"{executable}.yaml"
        tree = {"/**": {"ros__parameters": dict(parameters)}}
        file.write_text(yaml.safe_dump(tree, allow_unicode=True, width=1 << 20), "utf-8")
        return ["--ros-args", "-r", f"__ns:={self.namespace}", "--params-file", str(file)]

    def start(self, executable: str, parameters: Mapping[str, Any]) -> "Child":
        """Run a module of `compliant_control.ros` as a node in here."""
        command = [sys.executable, "-m", f"compliant_control.ros.{executable}"]
        command += self.arguments(executable, parameters)
        output = self.folder / f"{executable}.{next(self._numbers)}.log"
        return Child(executable, command, self.environment, output)

    def relay(self, child: "Child") -> None:
        """Pass on what a child has said since the last call, if something is wrong."""
        for line in child.new_lines():
            routine = line.startswith(("[INFO]", _FATAL)) or any(n in line for n in _NOT_NEWS)
            if not routine and line not in self._said:
                self._said.add(line)
                log.warning(line.removeprefix("[WARN] "))


class Child:
    """It has a session of its own, so Ctrl-C reaches only the parent, which stops it in turn."""

    def __init__(self, name: str, command: list[str], env: dict[str, str], output: Path) -> None:
        self.name = name
        self.output = output
        self._read = 0
        parent = os.getpid()
        prctl = ctypes.CDLL(None).prctl

        def end_with_parent() -> None:
            prctl(_PR_SET_PDEATHSIG, int(signal.SIGTERM))
            if os.getppid() != parent:
                os._exit(1)

        with output.open("wb") as file:
            self.process = subprocess.Popen(
                command,
                env=env,
                cwd=output.parent,
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                start_new_session=True,
                preexec_fn=end_with_parent,
            )

    @property
    def running(self) -> bool:
        """Whether the process has not ended yet."""
        return self.process.poll() is None

    @property
    def refusal(self) -> str:
        """What it said about bad input, if anything."""
        return self.output.read_text("utf-8", "replace").partition(_FATAL)[2].strip()

    @property
    def ending(self) -> str:
        """How the process ended, for a message."""
        status = self.process.returncode
        if status < 0:
            return f"{self.name} was ended by signal {-status} ({signal.strsignal(-status)})"
        return f"{self.name} exited with status {status}"

    def new_lines(self) -> list[str]:
        """The whole lines that it has written since the last call."""
        with self.output.open("rb") as file:
            file.seek(self._read)
            whole, newline, _ = file.read().rpartition(b"\n")
        self._read += len(whole + newline)
        return whole.decode(errors="replace").splitlines()

    def stop(self) -> None:
        """Ask it to end. It is killed if it takes too long, or if the wait is interrupted."""
        try:
            self.process.terminate()
            self.process.wait(GRACE)
        except subprocess.TimeoutExpired:
            log.warning("%s did not end within %g s, and is killed.", self.name, GRACE)
        finally:
            self.process.kill()
            self.process.wait()
