import numpy as np
import pytest
from support.jobs import on_table

from compliant_control.control.reference.posture import escape
from compliant_control.control.task_space import make_task_space, update_kinematics
from compliant_control.model.arm import Arm
from compliant_control.model.dynamics import derive_kinematics, make_dynamics
from compliant_control.share import share_directory

SEVEN = {"urdf": str(share_directory() / "urdf" / "seven_joint_arm.urdf"), "rotor_inertia": 0.1}


def task_rows(arm, q):
    pose, jacobian = arm.tool_pose_and_jacobian(q)
    return np.vstack([jacobian[:3], pose.rotation[:, :2].T @ jacobian[3:]])


def test_the_way_out_is_the_gradient_of_the_manipulability_in_the_null_space():
    arm = Arm(on_table(None, robot=SEVEN | {"tool_offset": [0.1, 0, 0]}))
    q = np.array([0.3, 0.7, -0.4, 1.2, 0.5, 0.8, 0.2])
    dynamics, evaluate = make_dynamics(arm)
    space = make_task_space(arm)
    dynamics.q[:] = q
    evaluate()
    derive_kinematics(dynamics)
    update_kinematics(space, dynamics)

    def log_w(q):
        return np.log(np.linalg.svd(task_rows(arm, q), compute_uv=False)).sum()

    gradient = np.array([log_w(q + step) - log_w(q - step) for step in 1e-6 * np.eye(7)]) / 2e-6
    rows = task_rows(arm, q)
    free = gradient - np.linalg.pinv(rows) @ rows @ gradient
    assert np.linalg.norm(free) > 0.05
    assert escape(space, dynamics) == pytest.approx(free / max(np.linalg.norm(free), 1), abs=1e-6)
