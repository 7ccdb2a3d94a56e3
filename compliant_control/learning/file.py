"""The file that keeps what was learnt: NumPy's npz, with the job that it was learnt on."""

import io
import logging
import os
import zipfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path as FilePath
from typing import Any

import numpy as np

from compliant_control.errors import ScenarioError
from compliant_control.kernels import Array
from compliant_control.model.arm import Arm
from compliant_control.scenario import Scenario
from compliant_control.task.job import Stroke

FORMAT = 1
VERSION = "compliant_control_learnt"
"""The name of the array that holds the format."""
NEEDED = {"slopes", "best", "standing", "seen", "errors"}
"""Arrays that a file must have. The sums of the fits start anew where it lacks them."""
SAMPLES = 256
"""Poses by which a path is recognised."""
SAME = 1e-5
"""In SI units: the most by which a number of the same job may differ."""

Stored = Mapping[str, Any]

log = logging.getLogger(__name__)


def describe(scenario: Scenario, arm: Arm, stroke: Stroke) -> dict[str, Array]:
    """Numbers by which the tool, the arm and the job are recognised. Laps are not among them."""
    robot = scenario.robot
    path = stroke.path
    rows = np.linspace(1, 1 + round(path.lap_length / path.step), SAMPLES).round().astype(int)
    joints = [placement.homogeneous for placement in arm.model.jointPlacements]
    control = scenario.control
    driver = scenario.driver
    parts: dict[str, list[Any]] = {
        "tool": [arm.tool_in_joint.homogeneous, scenario.tool_shape.radius, robot.payload_mass],
        "arm": [joints, robot.posture or [], control.rate, driver.takes_positions],
        "job": [path.rows[rows], stroke.speed, path.acceleration, stroke.profile],
    }
    return {name: np.concatenate([np.ravel(x) for x in part]) for name, part in parts.items()}


def what_changed(stored: Stored, job: Mapping[str, Array], state: Mapping[str, Any]) -> str | None:
    """Which of tool, arm and job is not the one that what is stored was learnt with, if any."""
    for name, numbers in job.items():
        if (
            np.shape(stored.get(name, ())) != numbers.shape
            or np.abs(stored[name] - numbers).max() > SAME
        ):
            return name
    fits = all(np.shape(stored.get(name, array)) == array.shape for name, array in state.items())
    return None if fits else "job"


def of_stroke(stored: Stored, index: int) -> Stored:
    """The arrays of one stroke. Those of any but the first are named `<index>/<name>`."""
    parts = ((*key.rpartition("/")[::2], array) for key, array in stored.items())
    return {name: array for stroke, name, array in parts if stroke == str(index or "")}


def frozen(scenario: Scenario) -> Scenario:
    """The scenario with what it has learnt in it, and no file that it would write to."""
    control = replace(scenario.control, learn_file=None)
    return replace(scenario, control=control, learnt=_content(scenario))


def load(scenario: Scenario) -> Stored | None:
    """What the scenario has learnt, if anything. Raises ScenarioError for any other file."""
    content = _content(scenario)
    if content is None:
        return None
    name = scenario.control.learn_file or f"What {scenario.source} has learnt"
    try:
        with np.load(io.BytesIO(content)) as arrays:
            stored = {key: arrays[key] for key in arrays.files}
        version = int(stored[VERSION])
        if version <= FORMAT and not _is_sound(stored):
            raise ValueError
    except (ValueError, KeyError, TypeError, OSError, EOFError, zipfile.BadZipFile):
        raise ScenarioError(
            f"{name} is damaged, or no file of learning. Delete it to learn anew, or give "
            "control.learn_file another name."
        ) from None
    if version > FORMAT:
        raise ScenarioError(
            f"{name} has format {version}, from a later release. Update compliant_control, or give "
            "control.learn_file another name."
        )
    return stored


def save(
    file: FilePath,
    job: Mapping[str, Array],
    state: Mapping[str, Any],
    errors: Sequence[float],
    index: int = 0,
) -> None:
    """Have it written, whole or not at all. One of another job is kept, as `<name>.old`."""
    copies = {name: array.copy() for name, array in state.items()}
    _disk(os.getpid()).submit(_write, file, job, copies, list(errors), index)


@cache
def _disk(process: int) -> ThreadPoolExecutor:
    """It keeps writing off the loop, and a read behind the writes that were asked for before it."""
    return ThreadPoolExecutor(1, f"learnt_file_{process}")


def _is_sound(stored: Stored) -> bool:
    finite = all(np.isfinite(stored[key]).all() for key in stored if not key.endswith("standing"))
    strokes = (of_stroke(stored, int(index or 0)) for index in _strokes(stored))
    return finite and all(set(own) >= NEEDED and own["errors"].ndim == 1 for own in strokes)


def _strokes(stored: Stored) -> set[str]:
    return {key.rpartition("/")[0] for key in stored}


def _content(scenario: Scenario) -> bytes | None:
    file = scenario.control.learn_file
    if file is None or not scenario.control.learn:
        return scenario.learnt
    try:
        return _disk(os.getpid()).submit(file.read_bytes).result()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise ScenarioError(
            f"{file} cannot be read ({error.strerror}). Check its rights."
        ) from None


def _write(
    file: FilePath, job: Mapping[str, Array], state: dict[str, Any], errors: list[float], index: int
) -> None:
    draft = file.with_name(f".{file.name}.{os.getpid()}")
    prefix = f"{index}/" if index else ""
    own = {prefix + name: array for name, array in {**job, **state, "errors": errors}.items()}
    try:
        before = _arrays_in(file)
        replaces = index == 0 and what_changed(before, job, state) is not None
        arrays: dict[str, Any] = {**({} if replaces else before), VERSION: FORMAT, **own}
        with draft.open("wb") as stream:
            np.savez(stream, **arrays)
        if file.exists() and replaces:
            file.replace(file.with_name(f"{file.name}.old"))
        draft.replace(file)
    except OSError as error:
        log.warning("%s cannot be written (%s). What was learnt is not kept.", file, error.strerror)


def _arrays_in(file: FilePath) -> dict[str, Any]:
    if not zipfile.is_zipfile(file):
        return {}
    with np.load(file) as stored:
        return dict(stored)
