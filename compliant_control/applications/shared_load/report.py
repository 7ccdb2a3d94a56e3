"""The figures and plots of a gripped load."""

from typing import Any

import numpy as np

from compliant_control.applications.shared_load import plant, signals
from compliant_control.applications.shared_load.grasp import settings_of
from compliant_control.kernels import Array
from compliant_control.plant.run import Run
from compliant_control.report import frame
from compliant_control.report.charts import BLUE, GREEN, INK, SKY, axis
from compliant_control.report.frame import Html
from compliant_control.report.headline import (
    NONE,
    Figure,
    error_figures,
    plain_description,
    plain_verdict,
)
from compliant_control.report.measured import COLOURS
from compliant_control.report.timeline import Timeline, actual_rows

FATES = {True: "dropped", False: "held", None: NONE}

description = plain_description
verdict = plain_verdict


def figures(run: Run) -> dict[str, Any]:
    """Errors count from the moment that the load sets off along its path until it stops."""
    rows = run.telemetry
    result: dict[str, Any] = {}
    moving = rows["speed"] > 0
    for name, error in zip(("force", "path"), _errors(run), strict=True):
        scored = np.abs(error[moving & np.isfinite(error)])
        result[f"{name}_rms_error"] = float(np.sqrt(np.mean(scored**2))) if len(scored) else None
        result[f"{name}_max_error"] = float(scored.max()) if len(scored) else None
    known = run.truth is not None and len(rows) > 0
    result["dropped"] = (
        bool((actual_rows(run)["extra"][:, plant.HELD] == 0).any()) if known else None
    )
    result["load_mass"] = float(rows["extra"][-1, signals.MASS]) if len(rows) else None
    return result


def headline(run: Run, summary: dict[str, Any]) -> list[Figure]:
    """The errors of squeeze and path, and whether the load was held."""
    mass = summary["load_mass"]
    return [
        *error_figures(summary, "Squeeze", scored="", why_none="the load never set off"),
        Figure("Load", FATES[summary["dropped"]], f"estimated at {mass:.2f} kg" if mass else ""),
        Figure("Cycles", str(summary["cycles"])),
    ]


def sections(timeline: Timeline) -> list[Html]:
    """The squeeze, the path, and the friction that the grip used."""
    run = timeline.run
    rows = run.telemetry
    settings = settings_of(run.scenario)
    force_error, path_error = _errors(run)
    squeeze = [timeline.line("measured", rows["force"], SKY)]
    friction = [timeline.line("measured", rows["extra"][:, signals.FRICTION_USED].clip(0, 2), SKY)]
    mass = [timeline.line("estimated", rows["extra"][:, signals.MASS], BLUE)]
    if run.truth is not None:
        squeeze.append(timeline.line("true", run.truth["force"], BLUE))
        used = run.truth["extra"][:, plant.FRICTION_USED].clip(0, 2)
        friction.append(timeline.line("true", used, BLUE))
        mass.append(timeline.level("true", [settings.mass * settings.plant.mass_scale], GREEN))
    squeeze.append(timeline.line("target", rows["force_target"], INK, dash="dash", width=1))
    friction.append(timeline.level("counted on", [settings.friction]))
    mass.append(timeline.level("given", [settings.mass], INK))
    moved = 1e3 * (actual_rows(run)["position"] - rows["position_target"][0])
    position = [timeline.line(name, moved[:, i], COLOURS[i]) for i, name in enumerate("xyz")]

    def plot(name: str, traces: list[Any], title: str) -> Html:
        return timeline.plot(name, traces, axis(title), height=240)

    return [
        frame.section(
            "Squeeze",
            "The part of the fingers' forces that does not move the load.",
            plot("squeeze", squeeze, "Squeeze (N)"),
            plot("squeeze-error", [timeline.line("error", force_error, BLUE)], "Error (N)"),
        ),
        frame.section(
            "Path",
            "The error is the distance from the load's centre to where it should be at that time.",
            plot("position", position, "From the start (mm)"),
            plot("path-error", [timeline.line("error", 1e3 * path_error, BLUE)], "Error (mm)"),
        ),
        frame.section(
            "Grip",
            "The friction used is a finger's sliding force over its pressing force.",
            plot("friction", friction, "Friction used"),
            plot("mass", mass, "Load's mass (kg)"),
        ),
    ]


def _errors(run: Run) -> tuple[Array, Array]:
    actual = actual_rows(run)
    distance = np.linalg.norm(actual["position"] - run.telemetry["position_target"], axis=1)
    return actual["force"] - run.telemetry["force_target"], distance
