"""The figures and plots of a gripped load."""

from typing import Any

import numpy as np

from compliant_control.applications.shared_load import plant, signals
from compliant_control.applications.shared_load.grasp import settings_of
from compliant_control.kernels import Array
from compliant_control.plant.run import Run
from compliant_control.report import frame
from compliant_control.report.charts import BLUE, GREEN, INK, ORANGE, SKY, axis, level, line
from compliant_control.report.frame import Html
from compliant_control.report.headline import NONE, Figure, plain_description, plain_verdict, shown
from compliant_control.report.timeline import Timeline, actual_rows

description = plain_description
verdict = plain_verdict


def figures(run: Run) -> dict[str, Any]:
    """Errors count from the moment that the load sets off along its path until it stops."""
    rows, result = run.telemetry, dict[str, Any]()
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

    def error(label: str, name: str, unit: str, scale: float) -> Figure:
        if summary[f"{name}_rms_error"] is None:
            return Figure(label, NONE, "the load never set off")
        worst = shown(summary[f"{name}_max_error"], unit, scale)
        return Figure(label, shown(summary[f"{name}_rms_error"], unit, scale), f"at most {worst}")

    mass, fate = summary["load_mass"], {True: "dropped", False: "held", None: NONE}
    return [
        error("Squeeze error, RMS", "force", "N", 1.0),
        error("Path error, RMS", "path", "mm", 1e3),
        Figure("Load", fate[summary["dropped"]], f"estimated at {mass:.2f} kg" if mass else ""),
        Figure("Cycles", str(summary["cycles"])),
    ]


def sections(timeline: Timeline) -> list[Html]:
    """The squeeze, the path, and the friction that the grip used."""
    run, time, rows = timeline.run, timeline.time, timeline.run.telemetry
    settings, (force_error, path_error) = settings_of(run.scenario), _errors(run)
    squeeze = [line("measured", time, rows["force"], SKY)]
    friction = [line("measured", time, rows["extra"][:, signals.FRICTION_USED].clip(0, 2), SKY)]
    mass = [line("estimated", time, rows["extra"][:, signals.MASS], BLUE)]
    if run.truth is not None:
        squeeze.append(line("true", time, run.truth["force"], BLUE))
        used = run.truth["extra"][:, plant.FRICTION_USED].clip(0, 2)
        friction.append(line("true", time, used, BLUE))
        mass.append(level("true", time, [settings.mass * settings.plant.mass_scale], GREEN))
    squeeze.append(line("target", time, rows["force_target"], INK, dash="dash", width=1))
    friction.append(level("counted on", time, [settings.friction]))
    mass.append(level("given", time, [settings.mass], INK))
    moved = 1e3 * (actual_rows(run)["position"] - rows["position_target"][0])
    colours = (BLUE, ORANGE, GREEN)
    position = [line(name, time, moved[:, i], colours[i]) for i, name in enumerate("xyz")]

    def plot(name: str, traces: list[Any], title: str) -> Html:
        return timeline.plot(name, traces, axis(title), height=240)

    return [
        frame.section(
            "Squeeze",
            "The part of the fingers' forces that does not move the load.",
            plot("squeeze", squeeze, "Squeeze (N)"),
            plot("squeeze-error", [line("error", time, force_error, BLUE)], "Error (N)"),
        ),
        frame.section(
            "Path",
            "The error is the distance from the load's centre to where it should be at that time.",
            plot("position", position, "From the start (mm)"),
            plot("path-error", [line("error", time, 1e3 * path_error, BLUE)], "Error (mm)"),
        ),
        frame.section(
            "Grip",
            "The friction used is a finger's sliding force over its pressing force.",
            plot("friction", friction, "Friction used"),
            plot("mass", mass, "Load's mass (kg)"),
        ),
    ]


def _errors(run: Run) -> tuple[Array, Array]:
    rows, actual = run.telemetry, actual_rows(run)
    distance = np.linalg.norm(actual["position"] - rows["position_target"], axis=1)
    return actual["force"] - rows["force_target"], distance
