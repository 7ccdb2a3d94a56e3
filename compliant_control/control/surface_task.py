"""What the tool should do on and near the surface in this cycle, whichever law does it."""

from compliant_control.control.contact import feel_compliance, touch_down
from compliant_control.control.force_loop import blend_to, closing_speed, follow
from compliant_control.control.law import follow_path
from compliant_control.control.phases import APPROACH, PRESS, RETRACT, SLIDE
from compliant_control.control.rehearsal import rehearse, rising_speed
from compliant_control.control.sequence import drift_to_posture, force_goal, lift_time, touch_force
from compliant_control.control.state import Core
from compliant_control.control.task_space import joint_motion
from compliant_control.control.touch import drape
from compliant_control.kernels import assign, dot, kernel, minimum_jerk
from compliant_control.task.time_scaling import advance

RISE_TIME = 0.6
"""Seconds in `press` after which a force that is still off its target needs the integral."""
OVERSHOT = 1.1
"""Times the goal. So does a force above this, as on a surface that rises to meet the tool."""


@kernel
def move_reference(core: Core) -> None:
    """Move on what the tool should do near the surface: its place, its posture and its force."""
    p, loop, dt = core.progress, core.force_loop, core.clock.dt
    if p.phase == SLIDE:
        advance(core.feed, core.path, dt)
    elif p.phase == APPROACH and p.rehearsal > 0:
        rehearse(core.feed, core.path, p.elapsed)
    follow_path(core.reference, core.feed, core.path, core.contact.gap)
    drape(core.touch, core.reference, core.dynamics.position, core.tool_radius, dt)
    drift_to_posture(core)
    goal = 0.0 if p.phase == RETRACT else force_goal(core)
    if p.retarget:
        blend_to(loop, goal, loop.target)
        p.retarget = False
    follow(loop, goal, dt)
    if p.phase == PRESS and core.contact.force < touch_force(core) / 2:
        touch_down(core.contact)
    if core.sensor.present and p.phase in (PRESS, SLIDE):
        feel_compliance(core.contact, max(0.15 * loop.goal, 0.5), p.phase == SLIDE, dt)


@kernel
def want_velocity(core: Core, rising: float) -> None:
    """Set the joint velocities that the task asks for.

    `rising` is the speed along the normal, less the force loop's quick corrections.
    """
    d, ref = core.dynamics, core.reference
    linear = ref.velocity + rising * core.contact.normal - d.carried_velocity
    angular = ref.angular_velocity - d.carried_spin
    assign(core.wanted_velocity, joint_motion(core.space, d, linear, angular))


@kernel
def is_flying(core: Core) -> bool:
    """Whether the tool closes in or lifts off, at a set speed."""
    p = core.progress
    return p.phase == APPROACH or (p.phase == RETRACT and p.lifted_at >= 0)


@kernel
def flying_speed(core: Core) -> float:
    """That speed, away from the surface."""
    p = core.progress
    if p.phase == APPROACH:
        if p.elapsed < p.rehearsal:
            return rising_speed(p.elapsed, core.clearance)
        setting_off = minimum_jerk(p.elapsed - p.rehearsal, 0.15)[0]
        return -setting_off * closing_speed(core.force_loop, core.contact)
    return p.lift * minimum_jerk(p.elapsed - p.lifted_at, lift_time(p.lift))[1]


@kernel
def unfiltered_force(core: Core) -> float:
    """The pressing force of the newest reading, or the estimate where there is no sensor."""
    contact = core.contact
    return dot(core.sensor.raw_force, contact.normal) if core.sensor.present else contact.force


@kernel
def sets_off(core: Core) -> bool:
    """Whether the slide begins. What an integral built up against stuck joints is then wrong."""
    return core.progress.phase == SLIDE and core.progress.elapsed == 0


@kernel
def may_integrate(core: Core) -> bool:
    """Whether the force's integral runs. While the force first rises, it would overshoot."""
    p = core.progress
    has_risen = p.elapsed > RISE_TIME or core.contact.force > OVERSHOT * core.force_loop.goal
    return p.phase == SLIDE or (p.phase == PRESS and has_risen)
