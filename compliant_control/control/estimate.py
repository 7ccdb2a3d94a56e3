"""What the controller makes of a measurement: the wrench, the model's error and the contact."""

from compliant_control.control.faults import GRAVITY_MISMATCH
from compliant_control.control.joint_friction import learn
from compliant_control.control.joint_law import arrival
from compliant_control.control.observer import observe, trust
from compliant_control.control.phases import APPROACH, MOVE, PRESS, RETRACT, SLIDE
from compliant_control.control.sequence import (
    estimator_bandwidth,
    has_settled,
    near_surface,
    touch_force,
)
from compliant_control.control.shadow import is_open_loop
from compliant_control.control.state import Core
from compliant_control.control.sway import discount
from compliant_control.control.task_space import force_at_tool, mobility_along, update
from compliant_control.control.touch import feel_slide, felt_normal, forget, notice_power, turn_to
from compliant_control.control.weighing import weigh
from compliant_control.kernels import (
    ZERO,
    dot,
    kernel,
    load,
    low_pass,
    store,
    times,
    unit,
    unrotate,
)
from compliant_control.model.base import carry
from compliant_control.model.dynamics import derive, joint_torque
from compliant_control.sensing.base_motion import read_base
from compliant_control.sensing.vibration import find_shiver
from compliant_control.sensing.wrench import read_wrench
from compliant_control.task.surface import probe

SLOW_GAIN = 0.2
"""The most that a bandwidth times the interval may be, if states come slowly."""
HIDDEN_BANDWIDTH = 40.0
"""1/s. Above it r holds the ringing of elastic joints, which is no force on the tool."""


@kernel
def estimate(core: Core) -> None:
    d, sensor, contact, observer = core.dynamics, core.sensor, core.contact, core.observer
    derive(d)
    if core.base.moves:
        _ride(core)
    else:
        update(core.space, d)
    touching = core.progress.phase in (PRESS, SLIDE, RETRACT)
    sensor.vibration.normal = unrotate(d.rotation, contact.normal) if touching else ZERO
    read_wrench(sensor, d.rotation, core.clock.dt)
    find_shiver(sensor.vibration, d.v)

    # Away from the surface no law relies on the sensor, so a broken one cannot move the arm.
    trusted = near_surface(core.progress.phase) or core.shadow.standing_by
    force, moment = (sensor.raw_force, sensor.raw_moment) if trusted else (ZERO, ZERO)
    observer.primed = observer.primed and core.joints.fresh
    k_o = _observer_bandwidth(core)
    observe(observer, d, joint_torque(d, force, moment), k_o, core.clock.dt)
    if observer.primed and k_o > 0:
        weigh(core.servo.weighing, observer.missed, core.servo.disturbance, core.clock.dt)
    observer.primed = core.joints.fresh
    needed = times(d.mass, core.joints.expected_acceleration) + d.bias
    sure = core.joints.fresh and (core.sensor.present or core.progress.phase == MOVE)
    sure = sure and core.gearing.tone < 0
    learn(core.friction, d, needed, observer.disturbance, k_o if sure else 0.0, core.clock.dt)

    _locate(core)
    hidden = force_at_tool(core.space, observer.disturbance - observer.baseline)
    part = 1.0 if core.rigid else low_pass(HIDDEN_BANDWIDTH, core.clock.dt)
    contact.hidden = hidden + (1 - part) * (contact.hidden - hidden)
    f = dot(sensor.force if sensor.present else contact.hidden, contact.normal)
    contact.force, contact.force_rate = f, (f - contact.force) / core.clock.dt
    _weigh_tool(core)
    trust(observer, d.gravity, _baseline_bandwidth(core), core.clock.dt)


@kernel
def _ride(core: Core) -> None:
    """Put the arm in the world, where its base is measured to be, and report that pose."""
    d, base = core.dynamics, core.base
    read_base(core.base_sensor, base, core.clock.dt)
    carry(d, base)
    update(core.space, d)
    discount(core.sway, d, base, core.space, core.route, core.base_sensor.jumped)
    store(core.base_pose, 0, base.position)
    for i in range(3):
        store(core.base_pose, 3 + 3 * i, load(base.rotation[i], 0))


@kernel
def _locate(core: Core) -> None:
    """Where the tool stands to the surface: as described, and as felt."""
    d, contact, touch, p, dt = core.dynamics, core.contact, core.touch, core.progress, core.clock.dt
    distance, touch.described = probe(core.surface, d.position)
    force = core.sensor.raw_force if core.sensor.present else contact.hidden
    touching = min(contact.force, dot(force, contact.normal)) > touch_force(core)
    notice_power(touch, core.sensor, contact, touching, dt)
    if p.phase == APPROACH or core.shadow.standing_by:
        forget(touch)
    elif p.phase == SLIDE and touching and core.sensor.blind == 0:
        feel_slide(touch, d, contact, force, core.reference.velocity, core.tool_radius, dt)
    elif p.phase == PRESS and touching and touch.explores and not touch.powered:
        turn_to(touch, unit(force, contact.normal), low_pass(10.0, dt))
    elif p.phase not in (PRESS, SLIDE) and (p.phase != RETRACT or p.lifted_at >= 0):
        turn_to(touch, touch.described, low_pass(10.0, dt))
    contact.normal, gap = felt_normal(touch), distance - core.tool_radius
    contact.height += gap - contact.gap + dt * dot(contact.normal - touch.described, d.velocity)
    contact.gap = gap


@kernel
def _weigh_tool(core: Core) -> None:
    """Aₙ, and Aₛ. Friction follows the pressing force only while the tool slides."""
    contact, n, f = core.contact, core.contact.normal, core.contact.force
    contact.mobility = contact.sliding_mobility = mobility_along(core.space, n, n)
    if core.sensor.present and core.progress.phase == SLIDE and f > touch_force(core):
        contact.sliding_mobility = mobility_along(core.space, n, core.sensor.force / f)


@kernel
def _observer_bandwidth(core: Core) -> float:
    """Zero while a fault unloads the tool, and once the arm rests: it must not fight a touch."""
    p = core.progress
    if is_open_loop(core.shadow) and not core.shadow.informed:
        return 0.0
    if p.phase == MOVE or near_surface(p.phase) or core.shadow.standing_by:
        return estimator_bandwidth(core)
    unloading = p.elapsed < arrival(core.route) and p.fault != GRAVITY_MISMATCH
    return 0.0 if unloading or has_settled(core) else bearable(core, estimator_bandwidth(core))


@kernel
def _baseline_bandwidth(core: Core) -> float:
    """The baseline follows r where the tool is free, or where the sensor shows that it works."""
    phase, contact = core.progress.phase, core.contact
    if core.shadow.standing_by:
        return 20.0 if core.sensor.present or contact.gap > 0.7 * core.clearance else 0.0
    if phase == MOVE:
        return 2.0
    if not near_surface(phase) or (phase == APPROACH and contact.gap > 0.7 * core.clearance):
        return 20.0
    works = core.sensor.present and phase == SLIDE and contact.force > touch_force(core)
    return 0.5 if works and core.sensor.unchanged < 0.05 else 0.0


@kernel
def bearable(core: Core, bandwidth: float) -> float:
    """A bandwidth, lowered if states come too slowly for it."""
    slow = core.clock.slow_run > 1
    return min(bandwidth, SLOW_GAIN / core.clock.interval) if slow else bandwidth
