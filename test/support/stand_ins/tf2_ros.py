"""Stands in for tf2_ros, which has no wheel. It knows one frame, `camera`, a metre above `base`."""

from geometry_msgs.msg import TransformStamped


class TransformException(Exception):
    pass


class Buffer:
    listening = False

    def can_transform(self, target_frame, source_frame, time):
        return self.listening

    def lookup_transform(self, target_frame, source_frame, time):
        if (target_frame, source_frame) != ("base", "camera"):
            raise TransformException(f'"{source_frame}" does not exist.')
        found = TransformStamped()
        found.transform.translation.z = 1.0
        found.transform.rotation.x = 1.0  # It looks down.
        found.transform.rotation.w = 0.0
        return found


class TransformListener:
    def __init__(self, buffer, node):
        buffer.listening = True

    def unregister(self):
        pass
