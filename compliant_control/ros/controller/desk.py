"""Takes up the jobs, paths and poses that are sent to the node, and the controller's questions."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, cast

from compliant_control.applications.surface.system import System
from compliant_control.applications.surface.touch_off import FitRequest
from compliant_control.control.planning import to_request
from compliant_control.errors import CompliantControlError, Refused
from compliant_control.ros.controller.planner import Planner
from compliant_control.ros.controller.preflight import Preflight
from compliant_control.ros.controller.settings import Settings
from compliant_control.ros.controller.streams import Complaints
from compliant_control.ros.controller.workshop import BuiltJob, BuiltPath, Situation
from compliant_control.ros.loop.cycle import Loop
from compliant_control.scenario import Scenario
from compliant_control.scenario.order import name_of

STREAMED = "path"
"""The name of a job that is a streamed path."""
ANSWERS = 8
"""The last so many are in the status."""
MOST_AT_ONCE = 12
"""Messages that are taken up before a `start`, which a fast publisher must not hold up for ever."""

log = logging.getLogger(__name__)


class Desk:
    """One thread calls `poll`. `start` holds `lock`, as a job that was sent first is to run."""

    def __init__(
        self, loop: Loop, planner: Planner, preflight: Preflight, settings: Settings
    ) -> None:
        self.lock = threading.Lock()
        self.name = name_of(settings.scenario)
        self.id: str | None = None
        """Those of the controller's job."""
        self.answers: list[dict[str, Any]] = []
        self.on_drawings: Callable[[dict[str, bytes]], None] = lambda _: None
        self.planner = planner
        self._loop = loop
        self._system = system = cast(System, loop.controller.system)
        self._preflight = preflight
        self._settings = settings
        self._complaints = {kind: Complaints(topic) for kind, topic in planner.topics.items()}
        self._refusals: dict[str, str] = {}
        """Why the last `job` or path was refused, if it was; and likewise the last `part`."""
        self._answered: object = None
        self._trouble = ""
        self._drawn = system.surface
        probes = any(step.probes for step in settings.scenario.steps)
        self._cold = probes or bool(system.cell.obstacles and not settings.scenario.driver.lockstep)

    @property
    def question(self) -> Any:
        """What the controller waits for, if anything."""
        system = self._system
        return system.work and (system.cell.question or system.runner.fits.question)

    def poll(self) -> None:
        """Do one of each thing that waits. A process that has ended is started anew next time."""
        try:
            self._attend()
        except CompliantControlError as error:
            if not self.planner.closed and str(error) != self._trouble:
                log.warning("Planning: %s", error)
            self._trouble = str(error)

    def clear_for_start(self) -> None:
        """With `lock`: take up what has come, and raise Refused if the last of it was refused."""
        for _ in range(MOST_AT_ONCE):
            if not self._take_up():
                break
        for subject, reason in self._refusals.items():
            sent = "part's pose" if subject == "part" else "job or path"
            raise Refused(
                f"The last {sent} was refused, so the job before it does not run. Send one that "
                f"is accepted. The reason was: {reason}"
            )

    def _attend(self) -> None:
        runner = self._system.runner
        if self._cold:
            self._cold = False
            self.planner.ask("warm_up", runner.setup.scenario)
        if (question := self.question) and question is not self._answered:
            self._answered = question
            with suppress(Refused):  # The job was stopped meanwhile.
                self._answer(question)
        with self.lock:
            self._take_up()
        if (setup := runner.setup).surface is not self._drawn:
            self._drawn = setup.surface
            self.on_drawings(self.planner.ask("draw", setup.scenario))

    def _answer(self, question: Any) -> None:
        mailbox = self._loop.mailbox
        runner = self._system.runner
        laid = runner.setup.scenario
        if isinstance(question, FitRequest):
            try:
                located = self.planner.ask("locate", laid, question)
            except CompliantControlError as error:
                log.error("The touch-off was not fitted. %s", error)
                mailbox.send("trip", "internal_error")
                return
            answer = runner.prepare_located(question.number, located)
            mailbox.send("located", located.to_request(question.number), answer)
            return
        if question.obstacles:
            log.info("Planning a way in among %d obstacles.", len(question.obstacles))
        try:
            plan = self.planner.ask("route", laid, question)
        except CompliantControlError as error:
            plan = str(error)
        mailbox.send("route", to_request(question.number, plan))

    def _take_up(self) -> bool:
        """The oldest message, if there is one."""
        if (message := self.planner.ask("next_message")) is None:
            return False
        kind, mark = message
        subject = "part" if kind == "part" else "job"
        answer = {"topic": f"set_{kind}", "id": mark, "accepted": True, "reason": None}
        try:
            answer["warnings"] = self._take(kind, mark)
            self._refusals.pop(subject, None)
        except CompliantControlError as error:
            answer |= {"accepted": False, "reason": str(error), "warnings": []}
            self._refusals[subject] = str(error)
            self._complaints[kind].add(error)
        answer["number"] = self.answers[-1]["number"] + 1 if self.answers else 1
        self.answers = [*self.answers[1 - ANSWERS :], answer]
        return True

    def _take(self, kind: str, mark: str | None) -> list[str]:
        """The warnings, once the controller has it."""
        runner = self._system.runner
        if kind != "path":
            self._loop.mailbox.call(self._system.refuse_unless_free)
        now = Situation(
            self._settings.scenario,
            runner.setup.scenario,
            runner.described.scenario.part,
            self._settings.positions,
        )
        built = self.planner.ask("build", kind, now)
        self._preflight.heed(built.verdict)
        warnings = [found.message for found in built.verdict.problems + built.verdict.warnings]
        if isinstance(built, BuiltPath):
            self._take_path(built, now.laid)
            return warnings
        self._take_job(built, self.id if kind == "part" else mark, kind == "part")
        return built.warnings + warnings

    def _take_path(self, built: BuiltPath, laid: Scenario) -> None:
        def follow() -> None:
            if self._system.runner.setup.scenario is not laid:
                raise Refused("A touch-off has moved the part meanwhile. Send the path again.")
            self._system.follow(built.path)

        self._loop.mailbox.send("path", built.rows, partial(self._load, follow, STREAMED, None))
        self._settings.note_path(built.settings)
        log.info("Took a new path of %d points.", len(built.rows))

    def _take_job(self, built: BuiltJob, mark: str | None, only_moved: bool) -> None:
        if "part" in self._refusals and not built.has_part:
            raise Refused("It has no part, and the last pose was refused. Send the pose again.")
        mailbox = self._loop.mailbox
        if not self._system.cell.all_elsewhere:
            mailbox.send("await_plans")
        name = self.name if only_moved else name_of(built.setup.scenario)
        take = self._system.prepare_job(built.setup)
        place = self._system.cell.prepare(built.obstacles) if built.obstacles else None
        mailbox.send("job", built.text, partial(self._load, take, name, mark))
        if place:
            mailbox.send("obstacles", built.obstacles, place)
        self._settings.note_path(None)
        self._refusals.pop("part", None)
        for warning in built.warnings:
            log.warning(warning)
        log.info("Took a new pose of the part." if only_moved else f"Took the job {name}.")

    def _load(self, call: Callable[[], None], name: str, mark: str | None) -> None:
        call()
        self.name = name
        self.id = mark
