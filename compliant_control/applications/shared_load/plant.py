"""The arms and the load, joined by the rigid constraint for as long as friction holds.

    [ M  −Aᵀ ] [ v̇ ]   [ τ − h ]
    [ A   0  ] [ s ] = [ −Ȧv   ]

Each period solves this once, at its predicted middle. A finger cannot pull, and cannot carry more
than its friction: if it would have to, the load falls and the arms are free.
"""

import numpy as np

from compliant_control.applications.shared_load.grasp import make_grasp, names_of, settings_of
from compliant_control.applications.shared_load.task import refuse_impossible, start_positions
from compliant_control.kernels import Array, bind
from compliant_control.model.arm import Arm
from compliant_control.plant.abstract import AbstractPlant
from compliant_control.plant.drive import adds_gravity, make_drive, pass_on
from compliant_control.plant.force_sensor import make_force_sensor
from compliant_control.plant.truth import TRUTH_DTYPE
from compliant_control.scenario import Scenario

HELD, FRICTION_USED, GAP_ERROR = range(3)
"""In the truth's `extra`: 1 until the load falls; the friction that it takes; the drift, in m."""
STABILISATION = 50.0
"""1/s, at which the integrator's drift from the constraint fades."""
CREEP = 1e-3
"""rad/s, below which a joint's friction is viscous."""


def joint_names(scenario: Scenario) -> list[str]:
    """Those of both arms, or of one arm and its jaw."""
    return names_of(Arm(scenario), settings_of(scenario).arms)


class Plant(AbstractPlant):
    """It starts still, with the load gripped."""

    def __init__(self, scenario: Scenario) -> None:
        refuse_impossible(scenario)
        settings = settings_of(scenario)
        grasp = self.grasp = make_grasp(scenario, scenario.plant.mass_scale)
        self.mass = settings.mass * settings.plant.mass_scale
        self.friction = settings.plant.friction
        self.held = True
        self.q = start_positions(scenario, grasp)
        self.v, self._a, self._torque = np.zeros((3, grasp.size))
        self._sensor = make_force_sensor(scenario, grasp.arm)
        friction = grasp.arm.per_joint(scenario.plant.joint_friction, "plant.joint_friction")
        self._joint_friction = grasp.per_joint(friction, 0.0)
        self._efficiency = grasp.per_joint(np.ones(grasp.arm.size), settings.plant.jaw_efficiency)
        self._adds_gravity = adds_gravity(scenario)

        grasp.update(self.q, self.v)
        self._gap = grasp.gap
        squeeze = scenario.force.rows[0][1]
        holding = grasp.holding_torque(self.mass, squeeze) - self._adds_gravity * grasp.arm_gravity
        drive = make_drive(scenario, grasp.order, holding / self._efficiency)
        super().__init__(scenario, grasp.joint_names, drive)
        self._row = self.truth.view(TRUTH_DTYPE)[0]
        self._pass_on = bind(pass_on, drive, self._torque)
        self._center = grasp.center
        self._velocity = np.zeros(3)
        self._force = self._grip(squeeze)
        self._squeeze = squeeze
        self._read_out()

    def _run_period(self) -> None:
        grasp = self.grasp
        dt = self.period
        self._pass_on()
        middle = self.v + dt / 2 * self._a
        grasp.update(self.q + dt / 4 * (self.v + middle), middle)
        squeeze = self._solve(middle)
        self._force = self._grip(squeeze)
        self._squeeze = squeeze * self.held
        self.q += dt * (self.v + dt / 2 * self._a)
        self.v += dt * self._a
        if self.held:
            self._velocity = grasp.center_jacobian @ self.v
            self._center = grasp.center + dt / 2 * self._velocity
        elif self._center[2] > self._gap / 2:  # Down to a floor through the first arm's root.
            self._velocity += dt * grasp.g
            self._center = self._center + dt * self._velocity
        else:
            self._velocity[:] = 0.0

    def _solve(self, middle: Array) -> float:
        """Write v̇, and return s. Joint friction is implicit, so that it can stick."""
        grasp = self.grasp
        row = grasp.gap_jacobian
        mass, bias = grasp.with_load(self.mass * self.held)
        drag = self._joint_friction / np.maximum(np.abs(self.v), CREEP)
        mass.flat[:: grasp.size + 1] += self.period * drag
        applied = self._efficiency * self._torque + self._adds_gravity * grasp.arm_gravity
        free, pushed = np.linalg.solve(mass, np.array([applied - bias - drag * self.v, row]).T).T
        drift = STABILISATION * (2 * row @ middle + STABILISATION * (grasp.gap - self._gap))
        squeeze = -(row @ free + grasp.gap_drift + drift) / (row @ pushed) if self.held else 0.0
        self._a[:] = free + squeeze * pushed
        return float(squeeze)

    def _grip(self, squeeze: float) -> Array:
        """The force on the first finger. The load is let go if either finger cannot hold it."""
        if not self.held:
            return np.zeros(3)
        forces = np.array(self.grasp.finger_forces(self.mass, self._a, squeeze))
        normal = forces @ self.grasp.axis * [1, -1]
        sliding = np.sqrt(np.maximum((forces * forces).sum(axis=1) - normal**2, 0.0))
        used = self._row["extra"][FRICTION_USED] = (sliding / np.maximum(normal, 1e-3)).max()
        self.held = bool(used <= self.friction and normal.min() > 0)
        return np.array(-forces[0])

    def _read_out(self) -> None:
        grasp = self.grasp
        sensor = self._sensor
        row = self._row
        noise = self._random.standard_normal(6 + grasp.size)
        rotation = grasp.arms[0].rotation
        sensor.inputs[:3] = self._force @ rotation
        sensor.inputs[6:] = grasp.g @ rotation
        self.wrench[:] = sensor.response @ sensor.inputs + sensor.bias + sensor.noise * noise[:6]
        self.positions[:] = self.q[grasp.order]
        self.velocities[:] = self.v[grasp.order] + self._velocity_noise * noise[6:]
        row["time"] = self.time
        row["force"] = row["peak_force"] = self._squeeze
        row["position"] = self._center
        row["normal"] = grasp.axis
        row["speed"] = (self._velocity @ self._velocity) ** 0.5
        row["extra"][HELD] = self.held
        row["extra"][GAP_ERROR] = grasp.gap - self._gap
