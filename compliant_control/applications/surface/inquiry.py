"""A question of the controller's that another thread answers, while the arm holds."""

from collections.abc import Callable
from typing import Generic, TypeVar

from compliant_control.control.signals import Mode
from compliant_control.errors import Refused
from compliant_control.model.inverse_kinematics import Work

Question = TypeVar("Question")
Answer = TypeVar("Answer")


class Inquiry(Generic[Question, Answer]):
    """Questions are numbered from 1, so that a late answer is told from the one that is due."""

    def __init__(self, mode: Mode, subject: str) -> None:
        self.question: Question | None = None
        """What waits for `answer`. Any thread may look."""
        self._mode = mode
        self._subject = subject
        self._asked = 0
        self._answers: dict[int, Answer] = {}

    def put(self, make: Callable[[int], Question]) -> Question:
        """The next question, which `make` gets the number of."""
        self._asked += 1
        return make(self._asked)

    def wait(self, question: Question) -> Work[Answer | None]:
        """The answer, or None after a fault."""
        self.question = question
        while self._asked not in self._answers and not self._mode.fault:
            yield
        self.question = None
        return self._answers.pop(self._asked, None)

    def answer(self, number: int, answer: Answer) -> None:
        """A shadow may ask some cycles later than the run did, whose answers it is given."""
        early = self._mode.shadow and number == self._asked + 1
        if not early and (self.question is None or number != self._asked):
            raise Refused(f"That {self._subject} is not waited for any more.")
        self.question = self.question if early else None
        self._answers = {number: answer}
