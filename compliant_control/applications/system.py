"""Composes an application's pipeline. Its stages are plain Python, and run in the one cycle.

An application's own `system.py` defines `System`, which gives `ApplicationSystem` five parts: an
estimator, a supervisor, a generator, a law and a recorder. The output is the usual one.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from compliant_control.control.output.effort import Effort
from compliant_control.control.phases import WORK
from compliant_control.control.pipeline import Pipeline
from compliant_control.control.signals import (
    Demand,
    Requests,
    make_command,
    make_measurement,
    zeros,
)
from compliant_control.control.system import System
from compliant_control.control.telemetry import make_telemetry
from compliant_control.errors import Refused
from compliant_control.kernels import Struct, bind
from compliant_control.scenario import Scenario


class ApplicationSystem(System):
    """Composes the pipeline. `parts` are the rest of its stages and signals, by their names."""

    def __init__(
        self, scenario: Scenario, joint_names: Sequence[str], output: Effort, **parts: Any
    ) -> None:
        self.scenario = scenario
        self.joint_names = list(joint_names)
        sequencer = parts["supervisor"].sequencer
        self.latch = sequencer.latch
        n = len(joint_names)
        p = Pipeline(
            measurement=make_measurement(scenario, n),
            requests=Requests(),
            demand=Demand(**zeros(n, "force_torque", "motion_torque", "sliding")),
            output=output,
            command=make_command(n),
            telemetry=make_telemetry(n, scenario.control.rate),
            **parts,
        )
        _precompile(p.telemetry, "note_measurement", p.measurement)
        _precompile(p.estimator, "read", p.measurement, p.mode, p.demand, p.command, p.estimate)
        _precompile(sequencer, "begin", p.requests, p.estimate, p.mode)
        _precompile(sequencer, "check_demand", p.estimate, p.demand, p.mode)
        if isinstance(p.law, Struct):
            _precompile(p.law, "act", p.mode, p.estimate, p.reference, p.command, p.demand)
        _precompile(output, "send", p.mode, p.estimate, p.demand, p.command)
        _precompile(p.telemetry, "note_outcome", p.mode, p.estimate, p.demand, p.command)
        super().__init__(p, lambda: None, partial)

    @property
    def is_running(self) -> bool:
        return self.pipeline.mode.phase == WORK and not self.pipeline.requests.stop

    def stop(self) -> None:
        self.pipeline.requests.start = False
        super().stop()

    def check_change(self, settings: Mapping[str, Any]) -> Scenario:
        live = ("application.", *(f"{section}." for section in self.scenario.kind.needs))
        if others := [key for key in settings if not key.startswith(live)]:
            raise Refused(
                f"{others[0]} has no effect on an application. Set one of {'*, '.join(live)}*."
            )
        return super().check_change(settings)


def _precompile(stage: Any, name: str, *signals: Any) -> None:
    """Compile one kernel of a cycle that is plain Python, for the signals that it will get."""
    owner = [stage] if isinstance(stage, Struct) else []
    call = bind(getattr(type(stage), name), *owner, *signals)
    setattr(stage, name, lambda *_: call())
