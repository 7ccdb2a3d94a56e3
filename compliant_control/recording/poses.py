"""Joint positions and wrenches from a bag, for a calibration."""

import numpy as np

from compliant_control.kernels import Array, Matrix
from compliant_control.model.arm import Arm
from compliant_control.recording.bag import Bag, BagError
from compliant_control.recording.streams import read_streams
from compliant_control.recording.topics import Choice, find_topics
from compliant_control.scenario import Scenario
from compliant_control.sensing.wrench import LARGEST


def bag_poses(bag: Bag, scenario: Scenario, arm: Arm, choice: Choice) -> tuple[Matrix, Array, int]:
    """Rows of positions then the wrench, the time of each, and how many had gaps."""
    found = find_topics(bag, choice, arm.joint_names, scenario.driver)._replace(command=None)
    if found.wrench is None:
        raise BagError(
            f"{bag.path}: there is no wrench in this bag. Record the sensor too. {bag.contents()}"
        )
    with read_streams(bag, found) as streams:
        chunks = streams.chunks(scenario.limits.timeout)
        rows = np.concatenate([np.column_stack([s.time, s.positions, s.wrench]) for s in chunks])
    values = rows[:, 1:]
    values[~(np.abs(values) < LARGEST)] = np.nan
    needed = np.array(np.isfinite(values).any(axis=0))
    needed[:-3] = True
    whole = np.isfinite(values[:, needed]).all(axis=1)
    if not whole.any():
        raise BagError(
            f"{bag.path}: no joint state has a wrench of its time. Record both topics together."
        )
    return values[whole], rows[whole, 0], int(np.sum(~whole))
