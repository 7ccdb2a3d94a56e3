"""The verb `doctor`: whether this machine can hold a scenario's rate, and what to change."""

import json
import os
from argparse import Namespace
from statistics import median
from time import perf_counter
from typing import TYPE_CHECKING

from compliant_control.cli.output import output_folder
from compliant_control.cli.verb import Outcome, Verb, add_scenario_arguments, chosen_scenario
from compliant_control.errors import CompliantControlError

if TYPE_CHECKING:
    from compliant_control.machine import Finding
    from compliant_control.scenario import Scenario

SECONDS = 3.0
"""For which the machine's wake-ups are timed."""
STEPS = 300
"""Control steps that are timed, enough for a steady median."""
STEP_SHARE = 0.5
"""Of a period. DDS needs the rest."""


def examine(arguments: Namespace) -> Outcome:
    """Time the kernels and the scheduler. It succeeds if no finding is bad."""
    from compliant_control import machine

    if not hasattr(os, "sched_setscheduler"):
        raise CompliantControlError("The nodes need Linux. On this system, use sim --offline.")
    scenario = chosen_scenario(arguments)
    rate = scenario.control.rate
    kernels = _kernels(scenario)
    with machine.real_time_priority() as granted:
        jitter = machine.jitter(machine.lateness(rate, SECONDS), rate)
    findings = [machine.scheduling(granted), machine.kernel(), machine.governor(), kernels, jitter]
    ready = all(finding.level != machine.BAD for finding in findings)
    lines = [f"This machine {'can' if ready else 'cannot'} hold {rate:g} Hz, as it is loaded now."]
    for name, level, found, change in findings:
        lines += [f"  {level:<8}{name:<12}{found}", *([f"{'':<22}{change}"] if change else [])]
    data = {"ready": ready, "rate": rate, "findings": [found._asdict() for found in findings]}
    if arguments.out:
        from compliant_control.report.files import write_new

        with output_folder(arguments.out, "doctor") as folder:
            write_new(folder, {"doctor.json": json.dumps(data, indent=2) + "\n"})
    return Outcome(ready, data, "\n".join(lines))


def _kernels(scenario: "Scenario") -> "Finding":
    """Compiles them if need be, and times the steps that begin the scenario's task."""
    from compliant_control.applications import make_plant
    from compliant_control.controller import Controller
    from compliant_control.kernels import COMPILED
    from compliant_control.machine import ADVICE, BAD, GOOD, Finding
    from compliant_control.scenario import changed

    plant = make_plant(scenario)
    controller = Controller(changed(scenario, {"control.learn_file": None}))
    times = []
    for _ in range(STEPS):
        controller.note_motion(plant.motion)
        start = perf_counter()
        command = controller.step(plant.time, plant.positions, plant.velocities, plant.wrench)
        times.append(perf_counter() - start)
        plant.advance(command.sent)
    fits = median(times) * scenario.control.rate <= STEP_SHARE
    found = f"They {'are' if COMPILED else 'are not'} compiled. A step takes "
    found += f"{1e6 * median(times):.0f} µs."
    if COMPILED:
        return Finding("kernels", *((GOOD, found) if fits else (BAD, found, "Lower control.rate.")))
    change = "Run pip install numba, and unset COMPLIANT_CONTROL_KERNELS and NUMBA_DISABLE_JIT."
    return Finding("kernels", ADVICE if fits else BAD, found, change)


VERB = Verb(
    "doctor", "Say whether this machine can hold the control rate.", add_scenario_arguments, examine
)
