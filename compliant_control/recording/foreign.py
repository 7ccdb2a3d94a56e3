"""Another controller's bag as a Run: what its measurements show, with NaN for the rest."""

import math
from typing import Any

import numpy as np

from compliant_control.control.telemetry import row_dtype
from compliant_control.kernels import as_vec
from compliant_control.messages.cdr import JOINT_STATE
from compliant_control.model.arm import Arm
from compliant_control.plant.run import TIMING_DTYPE, Run
from compliant_control.recording.bag import Bag, printable
from compliant_control.recording.description import with_description
from compliant_control.recording.streams import Progress, Samples, read_streams
from compliant_control.recording.thinning import Thinner
from compliant_control.recording.topics import USUAL, Choice, Found, find_topics, find_wrench
from compliant_control.scenario import Scenario
from compliant_control.sensing.wrench import LARGEST, sensor_in_tool
from compliant_control.task.described import make_surface
from compliant_control.task.surface import probe

TIMEOUT = 0.05
"""Seconds for which a wrench stands, where no scenario says."""
WRENCH_ONLY = "The bag has no joint states, so only the wrench is shown, even with --scenario."


def foreign_run(
    bag: Bag, scenario: Scenario | None, choice: Choice, progress: Progress | None
) -> Run:
    """The bag's measurements, thinned. A scenario adds the tool's position and the normal force."""
    driver = USUAL if scenario is None else scenario.driver
    geometry = None
    if not bag.of_type(JOINT_STATE) and (wrench := find_wrench(bag, choice, driver)):
        found = Found(wrench, wrench, None, (), [WRENCH_ONLY])
        scenario = None
    elif scenario is None:
        found = _with_efforts(find_topics(bag, choice, None, driver))
    else:
        scenario = with_description(bag, scenario)
        arm = Arm(scenario)
        geometry = _Geometry(scenario, arm) if scenario.surface else None
        found = _with_efforts(find_topics(bag, choice, arm.joint_names, driver))
    notes = ["The bag has no wrench."] if found.wrench is None else []

    thinner = Thinner(scenario, len(found.joint_names))
    with read_streams(
        bag, found, command_order=driver.command_joints, progress=progress
    ) as streams:
        timeout = TIMEOUT if scenario is None else scenario.limits.timeout
        last = math.nan
        for samples in streams.chunks(timeout, every_wrench=True):
            rows = _rows(samples)
            timing = np.full(len(samples.time), np.nan, TIMING_DTYPE)
            timing["period"] = np.diff(samples.time, prepend=last)
            last = samples.time[-1]
            if geometry is not None:
                geometry.fill(rows)
            thinner.add(rows, timing=timing)
    if streams.has_commands and found.command == found.state:
        notes.append(f"The torques are the efforts on {printable(found.state)}.")
    return thinner.run(
        joint_names=found.joint_names, title=bag.path.resolve().name, notes=(*notes, *streams.notes)
    )


def _with_efforts(found: Found) -> Found:
    """Without commands, the efforts in the joint states are the next best thing."""
    if found.command is None and not found.positional:
        return found._replace(command=found.state)
    return found


def _rows(samples: Samples) -> Any:
    rows = np.full(len(samples.time), np.nan, row_dtype(samples.positions.shape[1]))
    rows["time"] = samples.time
    for name, values in zip(
        ("positions", "velocities", "wrench", "torque"), samples[1:], strict=True
    ):
        rows[name] = np.where(np.abs(values) < LARGEST, values, np.nan)
    rows["force"] = np.linalg.norm(rows["wrench"][:, :3], axis=1)
    return rows


class _Geometry:
    """What a scenario adds: where the tool is, and the force along the surface's normal."""

    def __init__(self, scenario: Scenario, arm: Arm) -> None:
        self.arm = arm
        self._surface = make_surface(scenario)
        self._sensor = scenario.sensor
        self._mounting = sensor_in_tool(scenario, self.arm).rotation
        self._weight = scenario.sensor.tool_mass * np.array(scenario.robot.gravity)
        self._target = math.nan if scenario.force.profile else scenario.force.peak

    def fill(self, rows: Any) -> None:
        rotation = np.full((len(rows), 3, 3), np.nan)
        chain = np.empty((len(rows), self.arm.size))
        chain[:, self.arm.order] = rows["positions"]
        for i in np.flatnonzero(np.isfinite(chain).all(axis=1)):
            pose = self.arm.tool_pose(chain[i])
            rows["position"][i] = pose.translation
            rows["normal"][i] = probe(self._surface, as_vec(pose.translation))[1]
            rotation[i] = pose.rotation
        sign = 1.0 if self._sensor.sign == "on_tool" else -1.0
        reading = sign * (rows["wrench"][:, :3] - self._sensor.bias[:3])
        force = np.einsum("nij,nj->ni", rotation @ self._mounting, reading) - self._weight
        rows["force"] = np.sum(force * rows["normal"], axis=1)
        rows["force_target"] = self._target
