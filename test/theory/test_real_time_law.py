"""The real-time law against the brackets, at random states of sliding contact.

The two share the URDF and nothing else: the surface, its curvature, M and h are derived twice.
"""

import numpy as np
import pinocchio as pin
import pytest
from support.arms import arm_scenario

from compliant_control.control.arm_signals import Reference
from compliant_control.control.laws import rigid as law
from compliant_control.control.signals import zeros
from compliant_control.control.task_space import make_task_space, update
from compliant_control.kernels import ZERO, as_vec
from compliant_control.model.arm import Arm
from compliant_control.model.dynamics import derive, joint_torque, make_dynamics
from compliant_control.task import surface as shapes
from compliant_control.theory.brackets import bracket
from compliant_control.theory.method import Method
from compliant_control.theory.system import System

FORCE, OMEGA = 20.0, 8.0
CENTER, RING = np.array([0.4, 0.1, -0.3]), 0.2
POSES = {"three_joint": [0.2, 0.3, -2.0], "panda": [0.1, -0.3, 0.2, -2.0, 0.1, 1.8, 0.7]}
DISTANCES = {
    shapes.SPHERE: lambda r: np.sqrt(r @ r),
    shapes.CYLINDER: lambda r: np.sqrt(r[:2] @ r[:2]),
    shapes.TORUS: lambda r: np.sqrt((np.sqrt(r[:2] @ r[:2]) - RING) ** 2 + r[2] ** 2),
}


@pytest.fixture(scope="module", params=POSES)
def arms(request):
    arm = Arm(arm_scenario(request.param))
    system = System(arm.model, arm.rotor_inertia)
    tool = system.position(arm.chain[-1], arm.tool_in_joint.translation)
    return arm, system, tool, np.array(POSES[request.param])


def real_time_torque(arm, d, surface, reference, a_0):
    space = make_task_space(arm)
    update(space, d)
    _, n = shapes.probe(surface, d.position)
    a_n = law.normal_acceleration(d, surface, n, 0.0, 50.0)
    pressing = law.crossing_torque(d, space, n, a_n) - joint_torque(d, FORCE * n, ZERO)
    return pressing + law.motion_torque(d, space, n, reference, a_0, np.zeros(arm.size), OMEGA)


def desired_rate(arm, system, method, mass_rate, q, v, wish, a_0):
    """(q̇*, ṗ*): nearest to a₀ with Φ̇ = 0, and the tool's wish granted along the surface."""
    model, mass = arm.model.copy(), system.mass(q)
    tool = model.addFrame(pin.Frame("tip", arm.size, 0, arm.tool_in_joint, pin.FrameType.OP_FRAME))
    data, axes = model.createData(), pin.LOCAL_WORLD_ALIGNED
    jacobian = pin.computeFrameJacobian(model, data, q, tool, axes)
    pin.forwardKinematics(model, data, q, v, 0 * v)
    drift = pin.getFrameClassicalAcceleration(model, data, tool, axes).vector
    (phi_q, _), (rate_q, rate_p) = (np.split(row, 2) for row in method.gradients(q, mass @ v))
    normal = np.linalg.lstsq(jacobian[:3].T, phi_q, rcond=None)[0]
    free = np.c_[np.linalg.svd(normal[None])[2][1:], np.zeros((2, 3))]
    if arm.aligns_tool:
        free = np.r_[free, np.c_[np.zeros((2, 3)), arm.tool_pose(q).rotation.T[:2]]]
    m_dot_v = mass_rate(q, mass @ v).reshape(mass.shape) @ v
    rows = np.vstack([free @ jacobian, rate_p @ mass])
    goal = np.r_[free @ (wish - drift), -rate_q @ v - rate_p @ m_dot_v]
    weighted = np.linalg.solve(mass, rows.T)
    a = a_0 + weighted @ np.linalg.solve(rows @ weighted, goal - rows @ a_0)
    return np.r_[v, m_dot_v + mass @ a]


@pytest.mark.parametrize("kind", DISTANCES, ids=["sphere", "cylinder", "torus"])
def test_the_real_time_law_is_the_bracket_law(arms, kind):
    arm, system, tool, pose = arms
    random = np.random.default_rng(kind)
    distance = DISTANCES[kind]
    # The radius is left out of φ, as no bracket depends on it: each state has its own.
    method = Method(system, system.surface(lambda q: distance(tool(q) - CENTER)), (pose, 0 * pose))
    mass_rate = bracket(lambda q, p: system.mass(q), system.hamiltonian, arm.size)
    d, evaluate = make_dynamics(arm)
    for _ in range(5):
        q, v, a_0 = pose + random.uniform(-0.2, 0.2, arm.size), *random.normal(size=(2, arm.size))
        phi_q = method.gradients(q, 0 * q)[0, : arm.size]
        v -= phi_q * (phi_q @ v) / (phi_q @ phi_q)
        d.q[:], d.v[:] = q, v
        evaluate()
        derive(d)

        miss, slip, a, tilt, spin, alpha = random.normal(size=(6, 3)) / 20
        z = d.rotation[:, 2]
        reference = Reference(
            **zeros(arm.size, "posture", "q", "v", "a", "excitation"),
            position=d.position + as_vec(miss),
            velocity=d.velocity + as_vec(slip),
            acceleration=as_vec(a),
            axis=as_vec(z + tilt),
            angular_velocity=d.angular_velocity + as_vec(spin),
            angular_acceleration=as_vec(alpha),
        )
        wish = np.r_[a, alpha] + 2 * OMEGA * np.r_[slip, spin]
        wish += OMEGA**2 * np.r_[miss, np.cross(z, tilt)]
        radius = float(distance(tool(q) - CENTER))
        surface = shapes.Surface(kind=kind, center=as_vec(CENTER), radius=radius, ring_radius=RING)

        p, rate = (
            system.momentum(q, v),
            desired_rate(arm, system, method, mass_rate, q, v, wish, a_0),
        )
        controls = method.force_control(q, p, [-FORCE, 0]), method.motion_control(q, p, rate)
        expected = method.torque(q, p, *controls)
        assert real_time_torque(arm, d, surface, reference, a_0) == pytest.approx(
            expected, abs=1e-9
        )
