"""What the sensor in the first finger and the joints tell: the squeeze, the load's mass, and r.

    f₁ = m (ẍ − g) / 2 + s n

Across n this gives m, and along n it gives s. The core's observer, run on the whole system with
Aᵀs as the contact's torque, then finds all that the model misses. Its r is the integral action of
both the motion and the squeeze.
"""

import numpy as np

from compliant_control.applications.shared_load.grasp import Grasp, settings_of
from compliant_control.applications.shared_load.law import squeeze_of
from compliant_control.control.gains import driver_delay, make_gains
from compliant_control.control.observer import Observer, make_observer, note_sent, observe
from compliant_control.kernels import Array, Matrix, Struct, bind, clip, kernel, low_pass
from compliant_control.model.dynamics import Dynamics, make_dynamics
from compliant_control.scenario import Scenario
from compliant_control.sensing.wrench import Sensor, make_sensor, read_wrench

WEIGHING = 0.1
"""The bandwidth of the mass's estimate, in 1/s, for each (m/s²)² of ẍ − g."""
BELIEVED = 0.25
"""The largest error of the squeeze that is acted on, over the target. It slows a runaway."""


class Cycle(Struct):
    observer: Observer
    whole: Dynamics  # Of all joints. The observer reads only v, M, h and g.
    sensor: Sensor
    rotation: Matrix  # Of the first tool.
    contact: Array  # Aᵀs
    applied: Array
    bandwidth: float
    dt: float = 0.0
    first: bool = True


class Estimate:
    def __init__(self, scenario: Scenario, grasp: Grasp, wrench: Array, limit: Array) -> None:
        self._grasp, n = grasp, grasp.size
        self.given_mass = self.mass = settings_of(scenario).mass
        self.squeeze = self.friction_used = 0.0
        self.sensor = make_sensor(scenario, grasp.arm, wrench)
        whole, self._keep_alive = make_dynamics(grasp.arm)
        whole.v, whole.bias, whole.mass = np.zeros(n), np.zeros(n), np.zeros((n, n))
        whole.gravity = grasp.arm_gravity
        self._cycle = Cycle(
            observer=make_observer(limit, round(driver_delay(scenario) * scenario.control.rate)),
            whole=whole,
            sensor=self.sensor,
            rotation=grasp.arms[0].rotation,
            contact=np.zeros(n),
            applied=np.zeros(n),
            bandwidth=make_gains(scenario).observer,
        )
        self.disturbance = self._cycle.observer.disturbance
        self._read, self._observe = bind(_read, self._cycle), bind(_observe, self._cycle)

    def feel(self, acceleration: Array, target: float, dt: float, weighs: bool) -> None:
        """Read the sensor. Without one, the squeeze is taken to be its target."""
        self._cycle.dt = dt
        self._read()
        axis, felt = self._grasp.axis, acceleration - self._grasp.g
        if not self.sensor.present:
            self.squeeze = target
            return
        force = -np.array(self.sensor.raw_force)
        normal, along = float(force @ axis), float(felt @ axis)
        sliding, across = force - normal * axis, felt - along * axis
        self.squeeze = normal - self.mass / 2 * along
        self.friction_used = float(sliding @ sliding) ** 0.5 / max(normal, 1e-3)
        if weighs:
            error = float((2 * sliding - self.mass * across) @ across)
            mass = self.mass + low_pass(WEIGHING, dt) * error
            self.mass = clip(mass, self.given_mass / 2, 2 * self.given_mass)

    def observe(
        self, terms: tuple[Matrix, Array], v: Array, applied: Array, squeeze: float, fresh: bool
    ) -> None:
        """Update r from M and h. It stands still while the joints' measurements are not fresh."""
        cycle, whole = self._cycle, self._cycle.whole
        whole.mass[:], whole.bias[:] = terms
        whole.v[:], cycle.applied[:] = v, applied
        cycle.contact[:] = squeeze * self._grasp.gap_jacobian
        cycle.observer.primed = cycle.observer.primed and fresh
        self._observe()
        cycle.observer.primed = fresh

    def believed(self, target: float) -> float:
        return clip(self.squeeze, (1 - BELIEVED) * target, (1 + BELIEVED) * target)

    def added_squeeze(self) -> float:
        """How much the integral action adds to the squeeze."""
        return -squeeze_of(self._grasp, self._cycle.whole.mass, self.disturbance)

    def set_added_squeeze(self, squeeze: float) -> None:
        self.disturbance += (squeeze - self.added_squeeze()) * self._grasp.gap_jacobian


@kernel
def _read(c: Cycle) -> None:
    read_wrench(c.sensor, c.rotation, c.dt)


@kernel
def _observe(c: Cycle) -> None:
    if c.observer.primed or not c.first:
        note_sent(c.observer, c.applied, c.first)
        c.first = False
    observe(c.observer, c.whole, c.contact, c.bandwidth, c.dt)
