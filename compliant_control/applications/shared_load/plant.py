"""The arms and the load, joined by the rigid constraint for as long as friction holds.

    [ M  −Aᵀ ] [ v̇ ]   [ τ − h ]
    [ A   0  ] [ s ] = [ −Ȧv   ]

Each period solves this once, at its predicted middle. A finger cannot pull, and cannot carry more
than its friction: if it would have to, the load falls and the arms are free.
"""

import numpy as np
from numpy.typing import ArrayLike

from compliant_control.applications.shared_load.grasp import make_grasp, settings_of
from compliant_control.applications.shared_load.task import refuse_impossible, start_positions
from compliant_control.control.telemetry import MOTION
from compliant_control.errors import CompliantControlError
from compliant_control.kernels import Array, bind
from compliant_control.plant.drive import Drive, pass_on
from compliant_control.plant.force_sensor import make_force_sensor
from compliant_control.plant.truth import TRUTH_DTYPE, TRUTH_WIDTH
from compliant_control.scenario import Scenario

HELD, FRICTION_USED, GAP_ERROR = range(3)
"""In the truth's `extra`: 1 until the load falls; the friction that it takes; the drift, in m."""
STABILISATION = 50.0
"""1/s, at which the integrator's drift from the constraint fades."""
CREEP = 1e-3
"""rad/s, below which a joint's friction is viscous."""


class Plant:
    """Has the interface of the core's `Plant`. It starts still, with the load gripped."""

    def __init__(self, scenario: Scenario) -> None:
        refuse_impossible(scenario)
        plant, settings = scenario.plant, settings_of(scenario)
        grasp = self.grasp = make_grasp(scenario, plant.mass_scale)
        self.mass = settings.mass * settings.plant.mass_scale
        self.friction, self.held = settings.plant.friction, True
        self.joint_names, n = tuple(grasp.joint_names), grasp.size
        self.period_ns, self.cycle = round(1e9 / scenario.control.rate), 0
        self.period = self.period_ns * 1e-9
        self.q = start_positions(scenario, grasp)
        self.v, self.positions, self.velocities, self._a, self._torque = np.zeros((5, n))
        self.wrench, self.motion = np.zeros(6), np.full(len(MOTION), np.nan)
        self.truth = np.zeros(TRUTH_WIDTH)
        self._row = self.truth.view(TRUTH_DTYPE)[0]

        self._sensor = make_force_sensor(scenario, grasp.arm)
        self._random = np.random.default_rng(plant.seed)
        self._velocity_noise = plant.velocity_noise
        friction = grasp.arm.per_joint(plant.joint_friction, "plant.joint_friction")
        self._joint_friction = grasp.per_joint(friction, 0.0)
        self._efficiency = grasp.per_joint(np.ones(grasp.arm.size), settings.plant.jaw_efficiency)
        told = scenario.driver.adds_gravity
        self._adds_gravity = told if plant.adds_gravity is None else plant.adds_gravity

        grasp.update(self.q, self.v)
        self._gap, squeeze = grasp.gap, scenario.force.rows[0][1]
        holding = grasp.holding_torque(self.mass, squeeze) - self._adds_gravity * grasp.arm_gravity
        delay = 1 if plant.delay is None else round(plant.delay * scenario.control.rate)
        line = np.tile(holding / self._efficiency, (delay + 1, 1))
        self._drive = Drive(command=np.zeros(n), order=grasp.order, line=line)
        self._pass_on = bind(pass_on, self._drive, self._torque)
        self._center, self._velocity = grasp.center, np.zeros(3)
        self._read_out(self._grip(squeeze), squeeze)

    @property
    def time_ns(self) -> int:
        return self.cycle * self.period_ns

    @property
    def time(self) -> float:
        return self.time_ns * 1e-9

    def advance(self, torque: ArrayLike) -> None:
        """Run one period. `torque` answers the present reading, and acts after `plant.delay`."""
        command, grasp, dt = self._drive.command, self.grasp, self.period
        command[:] = torque
        if not np.abs(command).sum() < 1e12:
            raise CompliantControlError(
                f"The plant was sent the torque {command.tolist()}. Send finite numbers."
            )
        self._pass_on()
        middle = self.v + dt / 2 * self._a
        grasp.update(self.q + dt / 4 * (self.v + middle), middle)
        squeeze = self._solve(middle)
        force = self._grip(squeeze)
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
        self.cycle += 1
        self._read_out(force, squeeze * self.held)

    def _solve(self, middle: Array) -> float:
        """Write v̇, and return s. Joint friction is implicit, so that it can stick."""
        grasp, row = self.grasp, self.grasp.gap_jacobian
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

    def _read_out(self, force: Array, squeeze: float) -> None:
        grasp, sensor, row = self.grasp, self._sensor, self._row
        noise, rotation = self._random.standard_normal(6 + grasp.size), grasp.arms[0].rotation
        sensor.inputs[:3], sensor.inputs[6:] = force @ rotation, grasp.g @ rotation
        self.wrench[:] = sensor.response @ sensor.inputs + sensor.bias + sensor.noise * noise[:6]
        self.positions[:] = self.q[grasp.order]
        self.velocities[:] = self.v[grasp.order] + self._velocity_noise * noise[6:]
        row["time"], row["force"], row["peak_force"] = self.time, squeeze, squeeze
        row["position"], row["normal"] = self._center, grasp.axis
        row["speed"] = (self._velocity @ self._velocity) ** 0.5
        row["extra"][HELD], row["extra"][GAP_ERROR] = self.held, grasp.gap - self._gap
