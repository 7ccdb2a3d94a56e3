"""What the sensor in the first finger and the joints tell: the squeeze, the load's mass, and r.

    f₁ = m (ẍ − g) / 2 + s n

Across n this gives m, and along n it gives s. The momentum observer, run on the whole system with
Aᵀs as the contact's torque, then finds all that the model misses. Its r is the integral action of
both the motion and the squeeze. Once the sensor is in doubt, the squeeze is applied without it.
"""

import numpy as np

from compliant_control.applications.estimator import JointEstimator, estimate_fields
from compliant_control.applications.shared_load.generator import MOST_SQUEEZE, SETTLING
from compliant_control.applications.shared_load.grasp import Grasp, settings_of
from compliant_control.applications.shared_load.law import squeeze_of
from compliant_control.applications.shared_load.signals import LoadEstimate, LoadReference
from compliant_control.control import faults
from compliant_control.control.estimation.momentum_observer import (
    Observer,
    make_observer,
    note_sent,
    observe,
)
from compliant_control.control.gains import driver_delay, make_gains
from compliant_control.control.phases import WORK
from compliant_control.control.signals import Mode, enters, is_open_loop
from compliant_control.control.supervision.latch import ALL_WELL, Finding
from compliant_control.kernels import Array, Matrix, Struct, bind, clip, kernel, low_pass
from compliant_control.model.dynamics import Dynamics, make_dynamics
from compliant_control.scenario import Scenario
from compliant_control.sensing.wrench import Sensor, make_sensor, read_wrench

WEIGHING = 0.1
"""The bandwidth of the mass's estimate, in 1/s, for each (m/s²)² of ẍ − g."""
BELIEVED = 0.25
"""The largest error of the squeeze that is acted on, over the target. It slows a runaway."""
SLACK = 0.005
"""Metres by which the gap may differ from the load's. Beyond that, there is no load."""
PATIENCE = 0.02
"""Seconds for which a poor grip, or a silent sensor, is borne."""
LEAST_SQUEEZE = 0.25
"""In targets. A lighter squeeze is a poor grip."""
MOST_ADDED = 0.75
"""In targets: the default of limits.disagreement."""


class _Filters(Struct):
    observer: Observer
    whole: Dynamics  # Of all joints. The observer reads only v, M, h and g.
    sensor: Sensor
    rotation: Matrix  # Of the first tool.
    contact: Array  # Aᵀs
    bandwidth: float
    first: bool = True


class LoadEstimator(JointEstimator):
    """Most of its work is in `learn`, as it goes by the reference's acceleration and squeeze."""

    def __init__(self, scenario: Scenario, grasp: Grasp, limit: Array) -> None:
        n = grasp.size
        self._scenario = scenario
        observer = make_observer(limit, round(driver_delay(scenario) * scenario.control.rate))
        self.signal = signal = LoadEstimate(
            grasp=grasp,
            inertia=np.zeros((n, n)),
            bias=np.zeros(n),
            disturbance=observer.disturbance,
            trusted_v=np.zeros(n),
            mass=settings_of(scenario).mass,
            **estimate_fields(scenario, grasp.order),
        )
        whole, self._keep_alive = make_dynamics(grasp.arm)
        whole.v = signal.trusted_v
        whole.mass = signal.inertia
        whole.bias = signal.bias
        whole.gravity = grasp.arm_gravity
        self._filters = _Filters(
            observer=observer,
            whole=whole,
            sensor=make_sensor(scenario, grasp.arm, signal.wrench),
            rotation=grasp.arms[0].rotation,
            contact=np.zeros(n),
            bandwidth=make_gains(scenario).observer,
        )
        self._read = bind(_read, self._filters, signal)
        self._observe = bind(_observe, self._filters, signal)
        self._trusts_sensor = True
        self._usual_added: float | None = None
        self._slack = 0.0

    def update(self, reference: LoadReference, estimate: LoadEstimate) -> None:
        grasp = estimate.grasp
        grasp.update(estimate.q, estimate.v)
        estimate.empty = estimate.fresh and abs(grasp.gap - grasp.grip_gap) > SLACK
        # After an internal error this alone is sent, so it keeps the grip where the driver lets it.
        bare = self._scenario.driver.adds_gravity or not estimate.has_load
        estimate.gravity[:] = (
            grasp.arm_gravity if bare else grasp.holding_torque(estimate.mass, reference.squeeze)
        )

    def learn(self, mode: Mode, reference: LoadReference, estimate: LoadEstimate) -> None:
        grasp = estimate.grasp
        target = reference.squeeze
        if enters(mode, WORK):
            self._trusts_sensor = estimate.has_load = True
            self._usual_added = None
        estimate.dropped = estimate.has_load and estimate.empty
        estimate.has_load = is_open_loop(mode) if estimate.dropped else estimate.has_load
        estimate.inertia[:], estimate.bias[:] = grasp.with_load(estimate.mass * estimate.has_load)
        estimate.trusted_v[:] = estimate.v * (estimate.fresh or mode.phase == WORK)
        estimate.listens = self._trusts_sensor and estimate.has_load
        self._read_sensor(reference, estimate)
        believed = clip(estimate.squeeze, (1 - BELIEVED) * target, (1 + BELIEVED) * target)
        squeeze = believed if estimate.listens else target * estimate.has_load
        self._filters.contact[:] = squeeze * grasp.gap_jacobian
        self._observe()

        estimate.doubt = self._doubt(target, estimate) if estimate.listens else ALL_WELL
        if estimate.doubt != ALL_WELL and not is_open_loop(mode):
            self._trusts_sensor = False
            estimate.mass = settings_of(self._scenario).mass
        if estimate.has_load and not self._trusts_sensor:
            excess = (self._usual_added or 0.0) - _added_squeeze(estimate)
            estimate.disturbance += excess * grasp.gap_jacobian
        if mode.phase == WORK and self._usual_added is None and mode.elapsed >= SETTLING:
            self._usual_added = _added_squeeze(estimate)

    def _read_sensor(self, reference: LoadReference, estimate: LoadEstimate) -> None:
        """Without one, the squeeze is taken to be its target."""
        self._read()
        if not self._filters.sensor.present:
            estimate.squeeze = reference.squeeze
            return
        axis = estimate.grasp.axis
        specific_force = reference.goal.acceleration - estimate.grasp.g
        force = -np.array(self._filters.sensor.raw_force)
        normal = float(force @ axis)
        along = float(specific_force @ axis)
        sliding = force - normal * axis
        across = specific_force - along * axis
        estimate.squeeze = normal - estimate.mass / 2 * along
        estimate.friction_used = float(sliding @ sliding) ** 0.5 / max(normal, 1e-3)
        if estimate.listens:
            given = settings_of(self._scenario).mass
            error = float((2 * sliding - estimate.mass * across) @ across)
            mass = estimate.mass + low_pass(WEIGHING, estimate.clock.dt) * error
            estimate.mass = clip(mass, given / 2, 2 * given)

    def _doubt(self, target: float, estimate: LoadEstimate) -> Finding:
        limits = self._scenario.limits
        squeeze = estimate.squeeze
        self._slack = self._slack + estimate.clock.dt if squeeze < LEAST_SQUEEZE * target else 0.0
        if self._filters.sensor.blind > PATIENCE:
            return faults.NON_FINITE_INPUT, self._filters.sensor.blind
        if squeeze > (limits.force or MOST_SQUEEZE * target):
            return faults.FORCE_LIMIT, squeeze
        if self._slack > PATIENCE:
            return (
                (faults.WRENCH_SIGN, -squeeze) if squeeze < -target / 2 else (faults.GRIP_LOST, 0)
            )
        if self._usual_added is None:
            return ALL_WELL
        drift = abs(_added_squeeze(estimate) - self._usual_added)
        disagrees = drift > (limits.disagreement or MOST_ADDED * target)
        return (faults.SENSOR_MISMATCH, drift) if disagrees else ALL_WELL


def _added_squeeze(estimate: LoadEstimate) -> float:
    """How much the integral action adds to the squeeze."""
    return -squeeze_of(estimate.grasp, estimate.inertia, estimate.disturbance)


@kernel
def _read(f: _Filters, estimate: LoadEstimate) -> None:
    read_wrench(f.sensor, f.rotation, estimate.clock.dt)


@kernel
def _observe(f: _Filters, estimate: LoadEstimate) -> None:
    """r stands still while the joints' measurements are not fresh."""
    f.observer.primed = f.observer.primed and estimate.fresh
    if f.observer.primed or not f.first:
        note_sent(f.observer, estimate.last_torque, f.first)
        f.first = False
    observe(f.observer, f.whole, f.contact, f.bandwidth, estimate.clock.dt)
    f.observer.primed = estimate.fresh
