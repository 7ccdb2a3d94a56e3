"""What a controller runs: a pipeline, and whatever else its kind of system does between steps."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from compliant_control.control.faults import FAULTS, explain
from compliant_control.control.pipeline import Pipeline, act, sense
from compliant_control.control.supervision.latch import Latch
from compliant_control.kernels import bind
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario
from compliant_control.scenario.live import with_live


class System(ABC):
    """An arm on a surface, or an application. A request that cannot be met raises Refused."""

    scenario: Scenario
    arm: Arm
    joint_names: list[str]
    latch: Latch
    warning: str | None = None
    """What seems wrong, short of a fault."""
    work: Iterator[None] | None = None
    """A slow job, such as planning. It is taken a little further after each step."""

    chore: Iterator[None] | None = None
    """One that never ends, and that nothing waits for: learning."""

    def __init__(
        self, pipeline: Pipeline, evaluate: Callable[[], None], binder: Callable[..., Any] = bind
    ) -> None:
        """`evaluate` runs pinocchio between the halves of the cycle, which `binder` compiles."""
        self.pipeline = pipeline
        self.sense = binder(sense, pipeline)
        self.evaluate = evaluate
        self.act = binder(act, pipeline)

    @property
    @abstractmethod
    def longest_run(self) -> float:
        """A generous bound on the seconds that the task takes."""

    @property
    @abstractmethod
    def is_running(self) -> bool:
        """Whether a task is under way, so that `start` is to be refused."""

    def start(self) -> None:
        """Have the task begin."""
        self.pipeline.requests.start = True

    def stop(self) -> None:
        """Have it end, and the system hold."""
        self.pipeline.requests.stop = True

    def check_change(self, settings: Mapping[str, Any]) -> Scenario:
        """The scenario with these live settings. This changes nothing."""
        return with_live(self.scenario, settings)

    def change(self, settings: Mapping[str, Any]) -> None:
        """Give the stages new live settings."""
        self.scenario = self.check_change(settings)

    def explain_fault(self) -> str:
        """The cause of the fault that has latched, and its fix. Then those of a later one."""
        mode = self.pipeline.mode
        first = explain(str(FAULTS[mode.fault]), mode.fault_value)
        if not mode.later_fault:
            return first
        return f"{first} Since then: {explain(str(FAULTS[mode.later_fault]), mode.later_value)}"

    def take_notice(self) -> None:  # noqa: B027 (optional)
        """See to the mode's news, after a step."""
