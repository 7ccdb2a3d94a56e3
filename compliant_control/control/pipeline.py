"""The one cycle: `sense`, then pinocchio, then `act`. And the interface of each of its stages.

A stage owns its state, reads signals, and writes its own signal, which is its last argument. The
signals of later stages are those of the last cycle. Stages that are structs with kernels for
methods are compiled into two calls. Any others run as they are, in Python.
"""

from typing import Any, Protocol

from compliant_control.control.signals import JointCommand, Measurement, Requests, shown_phase
from compliant_control.control.telemetry import Telemetry
from compliant_control.kernels import Struct, kernel


class Estimator(Protocol):
    """Makes an Estimate of the measurements."""

    def read(self, measurement: Any, mode: Any, demand: Any, command: Any, estimate: Any) -> None:
        """Bring the time and the joints' state up to date. The model is evaluated next."""

    def estimate(self, mode: Any, reference: Any, demand: Any, command: Any, estimate: Any) -> None:
        """Complete the estimate."""

    def learn(self, mode: Any, reference: Any, estimate: Any) -> None:
        """Heed this cycle's mode and reference: tare, forget, or fit what they allow."""


class Supervisor(Protocol):
    """Takes up requests, looks for faults, and settles the Mode."""

    def supervise(
        self, requests: Any, estimate: Any, reference: Any, demand: Any, command: Any, mode: Any
    ) -> None:
        """Decide what this cycle does."""

    def review(self, estimate: Any, reference: Any, demand: Any, command: Any, mode: Any) -> bool:
        """Look at what the cycle has come to. True to have it done again, in a new mode."""


class Generator(Protocol):
    """Says what the system should do."""

    def advance(self, mode: Any, estimate: Any, reference: Any) -> None:
        """Move the reference on by a cycle."""


class Law(Protocol):
    """Makes a Demand of the reference."""

    def act(self, mode: Any, estimate: Any, reference: Any, command: Any, demand: Any) -> None:
        """Work out the torques."""


class Output(Protocol):
    """Makes the command, which must be finite and bounded whatever the demand is."""

    def send(self, mode: Any, estimate: Any, demand: Any, command: Any) -> None:
        """Turn the demand into the command."""

    def fall_back(self, estimate: Any, command: Any) -> None:
        """Make a safe command after a stage has raised an exception. This is never compiled."""


class Recorder(Protocol):
    """Copies a system's own columns of the telemetry from the signals."""

    def record(self, mode: Any, estimate: Any, reference: Any, telemetry: Any) -> None:
        """Fill them in."""


class Pipeline(Struct):
    """The stages and their signals, composed once before the loop starts."""

    measurement: Measurement
    requests: Requests
    estimator: Estimator
    estimate: Any
    supervisor: Supervisor
    mode: Any
    generator: Generator
    reference: Any
    law: Law
    demand: Any
    output: Output
    command: JointCommand
    recorder: Recorder
    telemetry: Telemetry


@kernel
def sense(p: Pipeline) -> None:
    """Make a state for the model of the measurement."""
    p.telemetry.note_measurement(p.measurement)
    p.estimator.read(p.measurement, p.mode, p.demand, p.command, p.estimate)


@kernel
def act(p: Pipeline) -> tuple[int, int, bool]:
    """Make the command. Returns the mode's phase, fault and news."""
    p.estimator.estimate(p.mode, p.reference, p.demand, p.command, p.estimate)
    p.supervisor.supervise(p.requests, p.estimate, p.reference, p.demand, p.command, p.mode)
    for _ in range(0 if p.mode.waits else 2):
        p.generator.advance(p.mode, p.estimate, p.reference)
        p.estimator.learn(p.mode, p.reference, p.estimate)
        p.law.act(p.mode, p.estimate, p.reference, p.command, p.demand)
        if not p.supervisor.review(p.estimate, p.reference, p.demand, p.command, p.mode):
            break
    p.output.send(p.mode, p.estimate, p.demand, p.command)
    p.recorder.record(p.mode, p.estimate, p.reference, p.telemetry)
    p.telemetry.note_outcome(p.mode, p.estimate, p.demand, p.command)
    return shown_phase(p.mode), p.mode.fault, p.mode.news
