"""Where the frame of a message is: by the URDF, or else by TF."""

import time
from typing import Any

import numpy as np
import pinocchio as pin
import rclpy
from rclpy.node import Node
from rclpy.time import Time

from compliant_control.errors import Refused
from compliant_control.model.arm import Arm, UnknownFrame

PART = "part"
"""The frame_id of the part's own frame, unless the URDF has a link of that name."""
PATIENCE = 3.0
"""Seconds for which TF is listened to."""


def pose_of(shift: Any, turn: Any) -> Any:
    """The pinocchio SE3 of a message's position and quaternion. One of zeros is no turn."""
    position = np.array([shift.x, shift.y, shift.z])
    quaternion = np.array([turn.x, turn.y, turn.z, turn.w])
    if not np.isfinite([*position, *quaternion]).all():
        raise Refused("Its position or its orientation is not finite.")
    rotation = pin.Quaternion(quaternion).normalized().matrix() if quaternion.any() else np.eye(3)
    return pin.SE3(rotation, position)


def frame_in_root(node: Node, arm: Arm, name: str) -> Any:
    """As a pinocchio SE3, as it is now. Raises Refused."""
    try:
        return arm.frame_in_root(name)
    except UnknownFrame as unknown:
        if not name:
            raise Refused(f"It has no frame_id. Give one, such as {arm.root_frame!r}.") from None
        try:
            return _by_tf(node, arm.root_frame, name.lstrip("/"))
        except ImportError:
            raise Refused(f"{unknown} To have TF asked, install tf2_ros.") from None
        except LookupError as error:
            raise Refused(f"{unknown} Nor does TF know it: {error}") from None


def _by_tf(node: Node, root: str, name: str) -> Any:
    """It listens only while it asks, as a robot's TF would keep a processor busy."""
    from tf2_ros import Buffer, TransformException, TransformListener

    buffer = Buffer()
    listener = TransformListener(buffer, node)
    give_up = time.monotonic() + PATIENCE
    try:
        while not buffer.can_transform(root, name, Time()) and time.monotonic() < give_up:
            rclpy.spin_once(node, timeout_sec=0.05)
        found = buffer.lookup_transform(root, name, Time()).transform
    except TransformException as error:
        raise LookupError(error) from None
    finally:
        listener.unregister()
    return pose_of(found.translation, found.rotation)
