"""The check, as the node runs it: once on its scenario, and then from where the arm really is."""

import logging
import threading
from dataclasses import replace

import numpy as np

from compliant_control.cspace.check import Check, Verdict
from compliant_control.errors import Refused
from compliant_control.kernels import Array
from compliant_control.scenario import Scenario
from compliant_control.scenario.plant import PlantSettings

UNMOVED = 0.005
"""rad in each joint, within which a verdict still holds."""

log = logging.getLogger(__name__)


class Checker:
    """Checks one task after another of the same arm. Any thread may ask."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last: tuple[Scenario, Check] | None = None
        self._judged: tuple[Check, Array, Verdict] | None = None

    def verdict(self, scenario: Scenario, positions: Array | None) -> Verdict:
        """The findings alone. `positions` are in the order of `joint_names`, or None if unheard."""
        if not scenario.check:
            return Verdict()
        with self._lock:
            check = self.check(scenario)
            start = None
            if positions is not None and np.isfinite(positions).all():
                start = check.arm.to_chain(positions.tolist())
            same = self._judged if self._judged and self._judged[0] is check else None
            if same and start is not None and np.abs(start - same[1]).max() < UNMOVED:
                return same[2]
            whole = check.verdict(start, first_move=False)
            verdict = Verdict(whole.problems, whole.warnings)
            self._judged = None if start is None else (check, start, verdict)
        return verdict

    def check(self, scenario: Scenario) -> Check:
        """Only the task changes while a node is configured, so the arm is loaded once."""
        scenario = replace(scenario, plant=PlantSettings())
        if self._last is None or self._last[0] != scenario:
            self._last = scenario, Check(scenario, self._last[1].arm if self._last else None)
        return self._last[1]


class Preflight:
    """Raises Refused for a task that fails, or in a dry run only warns."""

    def __init__(self, scenario: Scenario, dry_run: bool) -> None:
        self.checker = Checker()
        self._scenario = scenario
        self._dry_run = dry_run
        self._warned: set[str] = set()

    def from_anywhere(self) -> None:
        """Before the arm has been heard: it is enough that some pose of it can do the task."""
        if not self._scenario.check:
            return
        check = self.checker.check(self._scenario)
        verdict = check.verdict(first_move=False)
        if verdict.feasible or check.other_start() is None:
            self.heed(verdict)

    def heed(self, verdict: Verdict) -> None:
        """Refuse, or log what has not just been logged."""
        if not verdict.feasible and not self._dry_run:
            raise Refused(verdict.refusal)
        messages = [f"Check: {found.message}" for found in verdict.problems + verdict.warnings]
        for message in messages:
            if message not in self._warned:
                log.warning(message)
        self._warned = set(messages)
