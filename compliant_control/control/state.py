"""All that the controller knows and remembers, as one struct for the kernels."""

import math
from collections.abc import Callable

import numpy as np

from compliant_control.control.compensation import Compensation
from compliant_control.control.contact import Contact
from compliant_control.control.force_loop import ForceLoop
from compliant_control.control.gains import Gains, driver_delay, make_gains
from compliant_control.control.geared_law import Leaning, make_leaning
from compliant_control.control.gearing import RIGID, Gearing, make_gearing
from compliant_control.control.history import History
from compliant_control.control.joint_friction import JointFriction, make_joint_friction
from compliant_control.control.joint_law import JointReference, make_route
from compliant_control.control.law import Posture, Reference
from compliant_control.control.margin import Margin, make_margin
from compliant_control.control.observer import Observer, make_observer
from compliant_control.control.oscillation import Oscillation, make_oscillation
from compliant_control.control.output import Output, make_output
from compliant_control.control.phases import HOLD
from compliant_control.control.servo import Servo, make_servo
from compliant_control.control.shadow import Shadow, make_shadow
from compliant_control.control.sway import Sway, make_sway
from compliant_control.control.task_space import TaskSpace, make_task_space
from compliant_control.control.telemetry import ADAPTATION, row_dtype
from compliant_control.control.touch import Touch, make_touch
from compliant_control.kernels import Array, Struct
from compliant_control.model.arm import Arm
from compliant_control.model.base import Base, make_base
from compliant_control.model.dynamics import Dynamics, make_dynamics
from compliant_control.scenario import Scenario
from compliant_control.sensing.base_motion import BaseSensor
from compliant_control.sensing.clock import Clock
from compliant_control.sensing.joints import Joints
from compliant_control.sensing.resolution import make_resolution
from compliant_control.sensing.velocity import make_velocity_filter
from compliant_control.sensing.wrench import Sensor, make_sensor
from compliant_control.task.path import Path, make_path
from compliant_control.task.surface import Surface, make_surface
from compliant_control.task.time_scaling import TimeScaling


class Limits(Struct):
    """The thresholds of faults, and how long each slow one has been building up."""

    force: float
    speed: float
    path_error: float
    search_depth: float
    collision_force: float
    disagreement: float  # 0: it follows `level`.
    bridge: float  # Seconds for which bad samples are bridged.
    missed_share: float
    level: float = 0.0  # The recent peak of the force goal.
    out_of_contact: float = 0.0
    saturated: float = 0.0
    stillest: float = 0.0  # Seconds for which the wrench stood still in the approach, at most.


class Progress(Struct):
    """Where the task stands."""

    phase: int = HOLD
    elapsed: float = 0.0  # Seconds in this phase.
    settled: float = 0.0  # Seconds for which the force has been on target.
    lifted_at: float = -1.0  # When, in `retract`, the tool began to lift; negative before.
    shaken_at: float = 0.0  # When, in `move_to_start`, the test of the gearing last shook the arm.
    lift: float = 0.0  # By how many metres.
    rehearsal: float = 0.0  # Seconds that this approach begins with: see rehearsal.py.
    has_moved: bool = False  # The arm has left, or been thrown out of, its first hold.
    has_touched: bool = False  # An approach has ended on the surface.
    is_clear: bool = False  # The tool has been seen in free space, so a force is a collision.
    at_rest: bool = False
    completed: bool = False
    fault: int = 0
    fault_value: float = 0.0
    # Requests from outside, which the next cycle takes up.
    trip: int = 0
    stop: bool = False
    depart: bool = False  # A route to the start is in place.
    resume: bool = False  # Clear the fault.
    retarget: bool = False  # The force profile is new.


class Core(Struct):
    clock: Clock
    joints: Joints
    sensor: Sensor
    base_sensor: BaseSensor
    base: Base
    sway: Sway
    dynamics: Dynamics
    space: TaskSpace
    observer: Observer
    friction: JointFriction
    contact: Contact
    touch: Touch
    compensation: Compensation

    surface: Surface
    path: Path
    feed: TimeScaling
    reference: Reference
    route: JointReference
    posture: Posture
    preferred_posture: Array  # NaN where there is none.
    force_loop: ForceLoop
    gains: Gains
    gain_goals: Gains
    gearing: Gearing
    rigid: bool  # The law in use is the one for a rigid arm.
    servo: Servo
    leaning: Leaning
    wanted_velocity: Array  # Of the joints, by the last cycle's reference.
    oscillation: Oscillation
    news: bool = False  # The gearing or the gains have changed, and the user is to be told.

    tool_radius: float
    clearance: float
    tares: bool  # By itself, before each approach.
    max_tare: float
    limits: Limits
    margin: Margin
    progress: Progress
    output: Output
    shadow: Shadow
    history: History

    # The telemetry row, and the parts of it that hold a value for each joint.
    row: Array
    torque: Array
    force_torque: Array
    motion_torque: Array
    disturbance: Array
    base_pose: Array
    adaptation: Array


def make_core(scenario: Scenario, arm: Arm, shadow: bool) -> tuple[Core, Callable[[], None]]:
    """The struct, and the call that has pinocchio evaluate its state."""
    n, period = arm.size, 1 / scenario.control.rate
    row = np.zeros(row_dtype(n).itemsize // 8)
    named = row.view(row_dtype(n))[0]
    dynamics, evaluate = make_dynamics(arm)
    if scenario.robot.base_moves:
        dynamics.steady_q, dynamics.steady_v = dynamics.q.copy(), dynamics.v.copy()
    space, timeout = make_task_space(arm), max(scenario.limits.timeout, 3 * period)
    surface = make_surface(scenario)
    fractions, forces = np.array(scenario.force.rows).T.copy()
    filter_lag = period / math.expm1(2 * math.pi * scenario.sensor.filter * period)
    lead = filter_lag + driver_delay(scenario) + period / 2
    output = make_output(scenario, arm)
    gearing = make_gearing(scenario, arm, output.most_change)
    core = Core(
        clock=Clock(period=period, timeout=timeout),
        joints=Joints(
            positions=named["positions"],
            velocities=named["velocities"],
            order=arm.order,
            speed_limit=arm.speed_limit,
            turn=2 * math.pi * arm.revolute,
            expected_acceleration=np.zeros(n),
            reading=np.zeros(n),
            stood_at=np.zeros(n),
            filter=make_velocity_filter(n),
            resolution=make_resolution(n),
        ),
        sensor=make_sensor(scenario, arm, named["wrench"]),
        base_sensor=BaseSensor(reading=named["motion"], timeout=timeout, farthest=arm.reach / 2),
        base=make_base(arm.model, scenario.robot.base_moves),
        sway=make_sway(space),
        dynamics=dynamics,
        space=space,
        observer=make_observer(arm.torque_limit, round(driver_delay(scenario) / period)),
        friction=make_joint_friction(arm.torque_limit),
        contact=Contact(),
        touch=make_touch(scenario),
        compensation=Compensation(lead=lead),
        surface=surface,
        path=make_path(scenario, surface),
        feed=TimeScaling(cruise=scenario.path.speed, creeps=scenario.surface.type == "unknown"),
        reference=Reference(),
        route=make_route(n),
        posture=Posture(positions=np.zeros(n), lower=arm.lower, upper=arm.upper),
        preferred_posture=np.full(n, np.nan) if arm.posture is None else arm.posture,
        force_loop=ForceLoop(
            fractions=fractions,
            forces=forces,
            approach_speed=scenario.control.approach_speed or 0,
            delay=lead,
        ),
        gains=make_gains(scenario),
        gain_goals=make_gains(scenario),
        gearing=gearing,
        rigid=gearing.kind == RIGID,
        servo=make_servo(scenario, arm),
        leaning=make_leaning(n),
        wanted_velocity=np.zeros(n),
        oscillation=make_oscillation(arm.torque_limit),
        tool_radius=arm.tool_radius,
        clearance=scenario.control.clearance,
        tares=scenario.sensor.tare,
        max_tare=scenario.sensor.max_tare,
        limits=_make_limits(scenario),
        margin=make_margin(n),
        progress=Progress(),
        output=output,
        shadow=make_shadow(shadow, n),
        history=History(rows=np.zeros((round(scenario.control.rate), len(row)))),
        row=row,
        torque=named["torque"],
        force_torque=named["force_torque"],
        motion_torque=named["motion_torque"],
        disturbance=named["disturbance"],
        base_pose=named["extra"],
        adaptation=row[-len(ADAPTATION) :],
    )
    core.sensor.vibration.watches = True
    return core, evaluate


def _make_limits(scenario: Scenario) -> Limits:
    limits, peak = scenario.limits, scenario.force.peak
    return Limits(
        force=limits.force or max(2.5 * peak, 10.0),
        speed=limits.speed,
        path_error=limits.path_error,
        search_depth=limits.search_depth + 2 * getattr(scenario.surface, "range", 0.0),
        collision_force=limits.collision_force or min(max(peak, 5.0), 25.0),
        disagreement=limits.disagreement or 0.0,
        bridge=max(min(limits.timeout, 0.0195), 2.5 / scenario.control.rate),
        missed_share=limits.missed_share,
    )
