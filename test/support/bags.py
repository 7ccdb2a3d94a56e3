"""Bags as other programs write them: serialized and stored by `rosbags`, not by us."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="needs the bags of ../shared/data")
EPOCH = 1_700_000_000 * 10**9
MS = 10**6

store = cache(get_typestore)


class Messages:
    """Each method adds a message that was recorded at `at`, in ns."""

    def __init__(self, ros1=False):
        self.ros1, self.items = ros1, []
        self.store = store(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)

    def state(self, at, names, positions, velocities=(), efforts=(), stamp=None, topic=None):
        arrays = (np.array(values, float) for values in (positions, velocities, efforts))
        header = self._header(at if stamp is None else stamp)
        message = self._new("sensor_msgs/msg/JointState", header, list(names), *arrays)
        self.items.append((topic or "/joint_states", at, message))

    def wrench(self, at, values, stamp=None, topic="/ft/wrench"):
        parts = (self._new("geometry_msgs/msg/Vector3", *values[i : i + 3]) for i in (0, 3))
        wrench = self._new("geometry_msgs/msg/Wrench", *parts)
        header = self._header(at if stamp is None else stamp)
        self.items.append((topic, at, self._new("geometry_msgs/msg/WrenchStamped", header, wrench)))

    def command(self, at, values, topic="/effort_controller/commands"):
        layout = self._new("std_msgs/msg/MultiArrayLayout", [], 0)
        message = self._new("std_msgs/msg/Float64MultiArray", layout, np.array(values, float))
        self.items.append((topic, at, message))

    def trajectory(self, at, names, *rows, topic="/arm_controller/joint_trajectory"):
        """The rows of positions are a second apart."""
        none = np.zeros(0)
        points = [
            self._new(
                "trajectory_msgs/msg/JointTrajectoryPoint",
                *(np.array(row, float), none, none, none),
                self._new("builtin_interfaces/msg/Duration", second, 0),
            )
            for second, row in enumerate(rows)
        ]
        kind = "trajectory_msgs/msg/JointTrajectory"
        self.items.append((topic, at, self._new(kind, self._header(0), list(names), points)))

    def save(self, path, storage="MCAP", compression=None):
        if self.ros1:
            writer, serialize = rosbag1.Writer(path), self.store.serialize_ros1
        else:
            writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage])
            serialize = self.store.serialize_cdr
            if compression:
                mode = rosbag2.CompressionMode[compression]
                writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
        with writer:
            connect = cache(lambda *key: writer.add_connection(*key, typestore=self.store))
            for topic, at, message in self.items:
                kind = message.__msgtype__
                writer.write(connect(topic, kind), at, serialize(message, kind))
        return path

    def _new(self, kind, *fields):
        return self.store.types[kind](*fields)

    def _header(self, stamp):
        time = self._new("builtin_interfaces/msg/Time", *divmod(int(stamp), 10**9))
        return self._new("std_msgs/msg/Header", *([7] if self.ros1 else []), time, "base")


def ramp(count=50, start=0, names=("a", "b"), ros1=False):
    """At 1 kHz, with each message's number as its first value."""
    messages = Messages(ros1)
    for i in range(start, start + count):
        messages.state(EPOCH + i * MS, names, [i] + [0.5] * (len(names) - 1))
        messages.wrench(EPOCH + i * MS, [i, 0, 0, 0, 0, 0])
    return messages
