"""How well a run went, in a few numbers.

Errors are scored on the plant's true force and position where a run has them, and while the tool
slides at full speed.
"""

import math
from typing import Any

import numpy as np

from compliant_control.control.phases import PHASES
from compliant_control.kernels import Array
from compliant_control.plant.run import Run

FULL_SPEED = 0.98
"""The share of the reference's highest speed from which sliding is scored."""
IMPACT_WINDOW = 0.5
"""Seconds after first contact in which the peak force counts as overshoot."""
FULL_FORCE = 0.95
"""The share of the target at which the tool is at full force."""
MEASURED_CONTACT = 0.1
"""The share of the target that counts as contact, where there is only a noisy measurement."""


def summarize(run: Run) -> dict[str, Any]:
    """The outcome and the errors, in SI units and ready for JSON. None: nothing to measure."""
    time, scored = run.telemetry["time"], at_full_speed(run)
    force, path = force_error(run)[scored], path_error(run)[scored]
    return {
        "completed": bool(run.completed),
        "fault": run.fault,
        "fault_message": run.fault_message,
        "force_rms_error": _rms(force),
        "force_max_error": _largest(np.abs(force)),
        "path_rms_error": _rms(path),
        "path_max_error": _largest(path),
        "overshoot": _overshoot(run),
        "peak_force": _largest(_peak_force(run)),
        "time_to_full_force": _time_to_full_force(run),
        "scored_on": "measurement" if run.truth is None else "truth",
        "duration": _number(time[-1] - time[0]) if len(time) else None,
        "cycles": len(time),
        "missed_cycles": int(run.missed_cycles),
    }


def at_full_speed(run: Run) -> Any:
    """For each cycle, whether it is scored."""
    speed = np.where(_in_phases(run, "slide"), run.telemetry["speed"], 0.0)
    return (speed > 0) & (speed >= FULL_SPEED * speed.max(initial=0.0))


def force_error(run: Run) -> Array:
    """For each cycle, the pressing force less its target."""
    return np.asarray(_actual(run)["force"] - run.telemetry["force_target"])


def path_error(run: Run) -> Array:
    """For each cycle, the distance along the surface from the tool to its target.

    The target lies on the described surface, so that surface says what is along and what across.
    """
    offset = _actual(run)["position"] - run.telemetry["position_target"]
    normal = run.telemetry["normal"]
    along = offset - np.sum(offset * normal, axis=1, keepdims=True) * normal
    return np.asarray(np.linalg.norm(along, axis=1))


def _overshoot(run: Run) -> float | None:
    time, peak, target = run.telemetry["time"], _peak_force(run), _first_target(run)
    threshold = MEASURED_CONTACT * target if run.truth is None else 0.0
    touching = peak > threshold
    if run.truth is None:  # An untared sensor reads a force in free space too.
        touching &= _in_phases(run, "approach", "press", "slide")
    if not touching.any():
        return None
    since_contact = time - time[touching.argmax()]
    highest = _largest(peak[(since_contact >= 0) & (since_contact <= IMPACT_WINDOW)])
    return None if highest is None else max(highest / target - 1, 0.0)


def _time_to_full_force(run: Run) -> float | None:
    time = run.telemetry["time"]
    full = _actual(run)["force"] >= FULL_FORCE * _first_target(run)
    full &= _in_phases(run, "press", "slide")
    return _number(time[full.argmax()] - time[0]) if full.any() else None


def _first_target(run: Run) -> float:
    return run.scenario.force.rows[0][1]


def _actual(run: Run) -> Any:
    return run.telemetry if run.truth is None else run.truth


def _peak_force(run: Run) -> Array:
    return np.asarray(run.telemetry["force"] if run.truth is None else run.truth["peak_force"])


def _in_phases(run: Run, *phases: str) -> Any:
    return np.isin(run.telemetry["phase"], [PHASES.index(phase) for phase in phases])


def _rms(values: Array) -> float | None:
    values = values[np.isfinite(values)]
    return _number(np.sqrt(np.mean(values**2))) if len(values) else None


def _largest(values: Array) -> float | None:
    values = values[np.isfinite(values)]
    return float(values.max()) if len(values) else None


def _number(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
