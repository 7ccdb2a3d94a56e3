"""An arm as pinocchio models it on a floating base."""

import numpy as np
import pinocchio as pin


def floating(arm):
    """The model, and the index of its tool frame."""
    model = pin.Model()
    model.gravity = arm.model.gravity
    joint = model.addJoint(0, pin.JointModelFreeFlyer(), pin.SE3.Identity(), "base")
    for i in range(1, arm.size + 1):
        joint = model.addJoint(joint, arm.model.joints[i], arm.model.jointPlacements[i], f"j{i}")
        model.appendBodyToJoint(joint, arm.model.inertias[i], pin.SE3.Identity())
    return model, model.addFrame(
        pin.Frame("tip", joint, 0, arm.tool_in_joint, pin.FrameType.OP_FRAME)
    )


def floating_state(base, q, v, a):
    """Its q, v and v̇, for a `BaseState` and the joints' own."""
    linear, angular, linear_rate, angular_rate = np.array(base[2:]) @ base.rotation
    return (
        np.r_[base.position, pin.Quaternion(base.rotation).coeffs(), q],
        np.r_[linear, angular, v],
        np.r_[linear_rate - np.cross(angular, linear), angular_rate, a],
    )
