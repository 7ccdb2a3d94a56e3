"""How a job stands: what the operator has asked for, and what has come of it."""

from compliant_control.errors import Refused

READY = "ready"
RUNNING = "running"
PAUSING = "pausing"
PAUSED = "paused"
STOPPING = "stopping"
COMPLETED = "completed"
CANCELLED = "cancelled"
FAULTED = "fault"
UNDER_WAY = (RUNNING, PAUSING, PAUSED, STOPPING)
AT_REST = {RUNNING: PAUSED, PAUSING: PAUSED, STOPPING: CANCELLED}
"""What each becomes once the arm rests short of the end. A running job has then lost the arm."""


class JobState:
    """A job that has ended stays so, until it is started, resumed or replaced."""

    def __init__(self) -> None:
        self.name = READY
        self.fault: str | None = None
        self.message: str | None = None
        """The fault that has ended it, with its cause and its fix."""
        self._keeps_place = True
        self.starts = self.resumes = 0
        """How often a job has been started, and resumed."""

    def replace(self) -> None:
        """There is a new job."""
        self._turn(READY)

    def start(self) -> None:
        """It runs from the beginning."""
        self.starts += 1
        self._turn(RUNNING)

    def pause(self) -> None:
        """Raises Refused unless it is under way."""
        if self.name not in (RUNNING, PAUSING, PAUSED):
            raise Refused(f"No job is running, so none can be paused. Its state is {self.name}.")
        self.name = PAUSING if self.name == RUNNING else self.name

    def resume(self) -> None:
        """Raises Refused unless it has a place to go on from."""
        if not self.resumable:
            fix = "" if self.name == RUNNING else " Start it from the beginning."
            raise Refused(f"There is no job to resume: its state is {self.name}.{fix}")
        self.resumes += 1
        self._turn(RUNNING)

    def stop(self) -> None:
        """It forgets its place."""
        self._keeps_place = False
        if self.name in UNDER_WAY:
            self.name = CANCELLED if self.name == PAUSED else STOPPING

    def fail(self, fault: str, message: str) -> None:
        """A fault has latched. It ends a job that moves, and leaves a paused one as it is."""
        if self.name in AT_REST:
            self.name = FAULTED
            self.fault = fault
            self.message = message

    def rest(self, completed: bool) -> None:
        """The arm is at rest, or is another controller's."""
        if self.name in AT_REST:
            self.name = COMPLETED if completed else AT_REST[self.name]

    @property
    def resumable(self) -> bool:
        """Whether it has a place to go on from."""
        return self._keeps_place and self.name in (PAUSING, PAUSED, FAULTED)

    def _turn(self, name: str) -> None:
        self.name = name
        self.fault = self.message = None
        self._keeps_place = True
