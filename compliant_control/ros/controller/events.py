"""A sink for what happens once: a new phase or a fault in the log, and its cycles on disk."""

import logging
from datetime import datetime
from pathlib import Path
from typing import Any

from rclpy.logging import get_logging_directory

from compliant_control.control.faults import FAULTS
from compliant_control.control.history import save_cycles
from compliant_control.control.phases import PHASES
from compliant_control.controller import Controller
from compliant_control.ros.runtime.ring import Cycles

log = logging.getLogger(__name__)


class EventLog:
    """Logs each new phase, and each fault once, with its cause and its fix."""

    def __init__(self, controller: Controller, folder: str | None) -> None:
        self._controller = controller
        self._state = -1.0
        self._foreseen: set[str] = set()
        self._folder = Path(folder or Path(get_logging_directory(), "compliant_control"))

    def __call__(self, cycles: Cycles) -> None:
        rows = cycles["row"]
        pairs = zip(rows["fault"].tolist(), rows["phase"].tolist(), strict=True)
        for index, (fault, phase) in enumerate(pairs):
            if (state := len(PHASES) + fault if fault else phase) != self._state:
                self._state = state
                self._announce(rows[index])
        for time, name, message in self._controller.would_be_faults:
            if name not in self._foreseen:
                self._foreseen.add(name)
                log.warning("Would be fault %s at %.3f s: %s", name, time, message)

    def _announce(self, row: Any) -> None:
        fault = FAULTS[int(row["fault"])]
        if fault is None:
            log.info("%.3f s: %s", row["time"], PHASES[int(row["phase"])])
        elif fault == "shutdown":
            log.info("%.3f s: bringing the arm to rest, to stop commanding", row["time"])
        else:
            log.error("Fault %s at %.3f s: %s", fault, row["time"], self._controller.fault_message)
            self._save(fault)

    def _save(self, fault: str) -> None:
        if not len(rows := self._controller.fault_cycles):
            return
        try:
            file = self._folder.expanduser() / f"{datetime.now():%Y-%m-%d_%H-%M-%S.%f}_{fault}.csv"
            file.parent.mkdir(parents=True, exist_ok=True)
            commands = self._controller.scenario.driver.commands
            save_cycles(rows, self._controller.joint_names, file, commands)
        except (OSError, RuntimeError) as error:
            log.warning("The fault's cycles were not saved (%s). Check fault_folder.", error)
        else:
            log.info("The cycles before the fault are in %s", file)
