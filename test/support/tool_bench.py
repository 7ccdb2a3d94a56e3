"""A disc or a cylinder on an arm, posed near a part's origin and driven without the law."""

from functools import cache

import numpy as np
import pinocchio as pin
from support.arms import arm_scenario
from support.bench import Bench

from compliant_control.model.arm import Arm
from compliant_control.plant.plant import Plant
from compliant_control.scenario import changed

RADIUS = 0.0625
DISC = {"type": "disc", "radius": RADIUS}
CUTTER = {"type": "cylinder", "radius": 0.004, "length": 0.03}
FLOOR = {"type": "plane", "point": [0, 0, 0]}
_upright = cache(Bench)


class ToolBench(Bench):
    """The tool points down from `at`, turned by the rotation vector `tilt`. No delay.

    `at` and `surface` are measured from the top of the arm's usual workpiece.
    """

    def __init__(self, shape, at, surface=FLOOR, tilt=(0, 0, 0), name="ur5", more=None, **plant):
        upright = _upright(name)
        self.top = upright.top
        key = next(key for key in ("point", "center", "position") if key in surface)
        plant = {"delay": 0, "surface": surface | {key: (self.top + surface[key]).tolist()}} | plant
        settings = {f"plant.{key}": value for key, value in plant.items()}
        settings |= {"tool": shape, "robot.tool_radius": 0} | (more or {})
        scenario = arm_scenario(name, "plane", settings)
        self.arm = arm = Arm(scenario)
        self.rotation = pin.exp3(np.array(tilt, float)) @ np.diag([1.0, -1, -1])
        self.goal = self.top + at
        self.start = upright.start.copy()
        for _ in range(60):
            error, jacobian = self._error(self.start)
            self.start += np.linalg.pinv(jacobian) @ error / max(1, 4 * np.linalg.norm(error))
        self.scenario = changed(scenario, {"plant.start": self.start[arm.order].tolist()})
        self.plant = Plant(self.scenario)

    def _error(self, q):
        pose, jacobian = self.arm.tool_pose_and_jacobian(q)
        turn = pin.log3(self.rotation @ pose.rotation.T)
        return np.r_[self.goal - pose.translation, turn], jacobian

    def wrench(self):
        """What the sensor reads, in root axes."""
        rotation = self.arm.tool_pose(self.plant.positions).rotation
        return (self.plant.wrench.reshape(2, 3) @ rotation.T).ravel()

    def apply(self, seconds, wrench, damping=30.0):
        """Carry the arm's weight, put a wrench on the tool, and damp every joint."""

        def torque():
            q, v = self.plant.positions, self.plant.velocities
            pushing = self.arm.tool_pose_and_jacobian(q)[1].T @ wrench
            return self.arm.gravity_torque(q) + pushing - damping * self.arm.mass_matrix(q) @ v

        return self.drive(seconds, torque)

    def carry(self, seconds, velocity=(0, 0, 0), bandwidth=150.0):
        """Move the tool in a line, by computed torque that cancels what the sensor reads."""
        velocity = np.r_[velocity, 0, 0, 0]

        def torque():
            q, v = self.plant.positions, self.plant.velocities
            self.goal = self.goal + self.plant.period * velocity[:3]
            error, jacobian = self._error(q)
            wanted = bandwidth**2 * error + 2 * bandwidth * (velocity - jacobian @ v)
            moving = self.arm.mass_matrix(q) @ np.linalg.pinv(jacobian) @ wanted
            return self.arm.gravity_torque(q) + moving - jacobian.T @ self.wrench()

        return self.drive(seconds, torque)


def mesh_file(folder, mesh):
    """The settings of a surface, for a mesh that is first written to the folder."""
    mesh.export(folder / "part.stl")
    return {"type": "mesh", "file": str(folder / "part.stl"), "position": [0, 0, 0]}
