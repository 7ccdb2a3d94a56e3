"""A plant on a test bench: put at a chosen height over a surface, and driven without the law."""

from importlib.util import find_spec

import numpy as np
import pinocchio as pin
import pytest
from support.arms import ARMS, TOOL_RADIUS, arm_scenario

from compliant_control.kernels import Vec
from compliant_control.model.arm import Arm
from compliant_control.model.inverse_kinematics import finish, seeds, solve
from compliant_control.plant.plant import Plant
from compliant_control.plant.truth import TRUTH_DTYPE
from compliant_control.scenario import changed

needs_mujoco = pytest.mark.skipif(not find_spec("mujoco"), reason="needs the [mujoco] extra")
on_both_engines = pytest.mark.parametrize(
    "engine", ["pinocchio", pytest.param("mujoco", marks=needs_mujoco)]
)
FAR_BELOW = {"surface": {"type": "plane", "point": [0, 0, -10]}}


class Bench:
    """The tool points down, its ball `height` over the top of the workpiece. No delay."""

    def __init__(self, name="three_joint", height=0.0, overrides=None, **plant):
        settings = {f"plant.{key}": value for key, value in ({"delay": 0} | plant).items()}
        scenario = arm_scenario(name, "plane", (overrides or {}) | settings)
        self.arm = arm = Arm(scenario)
        self.top = np.array(ARMS[name].top, dtype=float)
        target = Vec(*(self.top + np.array([0, 0, TOOL_RADIUS + height])))
        poses = (finish(solve(arm, target, Vec(0, 0, -1), q)) for q in seeds(arm, arm.middle, 30))
        self.start = next(q for q in poses if q is not None)
        self.scenario = changed(scenario, {"plant.start": self.start[arm.order].tolist()})
        self.plant = Plant(self.scenario)

    @property
    def truth(self):
        return self.plant.truth.copy().view(TRUTH_DTYPE)[0]

    def drive(self, seconds, torque):
        """Apply `torque()` every cycle, and return the truth after each."""
        rows = []
        for _ in range(round(seconds / self.plant.period)):
            self.plant.advance(torque())
            rows.append(self.plant.truth.copy())
        return np.array(rows).view(TRUTH_DTYPE)[:, 0]

    def push(self, seconds, force, damping=0.0):
        """Carry the arm's weight, push with the tool, and damp every joint at `damping` per s."""

        def torque():
            q, v = self.plant.positions, self.plant.velocities
            pushing = self.arm.tool_pose_and_jacobian(q)[1][:3].T @ force
            return self.arm.gravity_torque(q) + pushing - damping * self.arm.mass_matrix(q) @ v

        return self.drive(seconds, torque)

    def contact_force(self):
        """What the sensor reads, in root axes."""
        return self.arm.tool_pose(self.plant.positions).rotation @ self.plant.wrench[:3]

    def energy(self):
        """Kinetic, gravitational, and that of the contact spring."""
        q, v, model = self.plant.positions, self.plant.velocities, self.arm.model
        potential = pin.computePotentialEnergy(model, model.createData(), q)
        spring = self.truth["force"] ** 2 / (2 * self.scenario.plant.stiffness)
        return v @ self.arm.mass_matrix(q) @ v / 2 + potential + spring
