"""Every fault: its name, its cause and its fix. `{value}` is the measurement that tripped it."""

OSCILLATION_FIX = (
    "Give the true driver.delay and robot.rotor_inertia, and check robot.gearing and the gains."
)
EXPLANATIONS = {
    "stale_input": (
        "Joint states or wrenches stopped coming, or their stamps stood still.",
        "Check the driver, the topics and the network, or raise limits.timeout.",
    ),
    "non_finite_input": (
        "Joint positions or the wrench were missing, misshapen or not finite for {value:.3g} s.",
        "Check the driver and the sensor. With no sensor, set sensor.present to false.",
    ),
    "slow_input": (
        "Joint states come at {value:.0f} Hz, too slowly for control.rate.",
        "Use the driver's full-rate topic, or lower control.rate. "
        "If they are sent faster, this computer stalls: run doctor.",
    ),
    "overrun": (
        "{value:.0%} of the last second's cycles were missed.",
        "Give the controller real-time priority and a free core, or lower control.rate.",
    ),
    "time_jump": (
        "The stamps jumped by {value:.3g} s.",
        "Check the driver and its clock, or raise limits.timeout.",
    ),
    "position_jump": (
        "The joint positions jumped further than the arm can move.",
        "Check the encoders, and that only one driver publishes these joints.",
    ),
    "force_limit": (
        "The pressing force reached {value:.1f} N.",
        "Check the surface for steps, lower path.speed, or raise limits.force.",
    ),
    "speed_limit": (
        "The tool or a joint moved at {value:.0%} of its speed limit.",
        "Lower path.speed, keep away from singular poses, or raise limits.speed or "
        "limits.joint_speed.",
    ),
    "joint_limit": (
        "Joint {value:.0f} of the chain was about to reach its position limit.",
        "Move the workpiece, or start from another pose.",
    ),
    "contact_not_found": (
        "The tool found nothing to press on, down to {value:.3f} m below the described surface.",
        "Check the surface's position and robot.tool_radius, or raise limits.search_depth.",
    ),
    "contact_lost": (
        "The tool left the surface, and did not find it again in {value:.2g} s.",
        "Check that the whole path lies on the workpiece, and that the sensor works.",
    ),
    "unexpected_contact": (
        "The tool met {value:.1f} N where nothing should be.",
        "Clear the way, check the surface's position and sensor.tool_mass, or raise "
        "limits.collision_force.",
    ),
    "path_error": (
        "The tool was {value:.3f} m off its path.",
        "Check for obstacles, singular poses and a wrong model, or raise limits.path_error.",
    ),
    "saturation": (
        "Joint {value:.0f} of the chain stayed at its torque limit, or at that of its motion.",
        "Lower the force or the speed, bring the work closer, or raise limits.torque. With "
        "position commands, raise limits.joint_acceleration and limits.joint_jerk.",
    ),
    "wrench_sign": (
        "The sensor says that the surface pulls the tool, with {value:.1f} N.",
        "Change sensor.sign, and check sensor.frame and sensor.rpy.",
    ),
    "sensor_mismatch": (
        "The joints feel {value:.1f} N that the force sensor does not report.",
        "Check that the sensor's reading is right and has not frozen, that only the tool touches, "
        "and that the driver obeys; or raise limits.disagreement.",
    ),
    "gravity_mismatch": (
        "The torque that holds the arm is off by {value:.0%} of its weight.",
        "Change driver.adds_gravity, or check the URDF's masses and robot.payload_mass.",
    ),
    "unreachable": (
        "There is no way to the start of the path within the joint limits.",
        "Move the workpiece, or move the arm closer to the start.",
    ),
    "guard_takeover": (
        "Commands stopped, and the guard took the arm over.",
        "Find out why the controller stalled, then clear the fault.",
    ),
    "shutdown": (
        "The controller was told to shut down.",
        "Start it again when you are ready.",
    ),
    "internal_error": (
        "The controller could not compute a command.",
        "Please report it, with the log and the saved cycles.",
    ),
    "obstacle": (
        "The arm was about to come within {value:.3f} m of an obstacle.",
        "Move the obstacle or the path, or lower path.speed.",
    ),
    "stroke_limit": (
        "Leg {value:.0f} was about to run out of stroke.",
        "Use longer legs, or wait for the base to move less.",
    ),
    "ball_lost": (
        "The ball was not seen, or could not be reached.",
        "Check the ball's topic and its noise, or lower the height.",
    ),
    "grip_lost": (
        "The grip on the load was about to fail.",
        "Check the load's mass and the sensors, raise the squeeze, or move more slowly.",
    ),
    "base_lost": (
        "The base's odometry or IMU was missing, jumped or was out of range for {value:.3g} s.",
        "Check base_motion and base_imu, and that the base is near the odometry's origin; or "
        "raise limits.timeout.",
    ),
    "oscillation": (
        "The arm oscillated at about {value:.0f} Hz, and lower gains did not stop it in time.",
        OSCILLATION_FIX,
    ),
    "not_following": (
        "The arm does not follow the commands, going by its joint states.",
        "Check that the driver's controller is active, that the robot's program runs, and that "
        "nothing holds the arm. With position commands, check driver.delay too.",
    ),
    "frozen_joints": (
        "The joint states froze under fresh stamps, first at joint {value:.0f} of the chain.",
        "Check the driver, its connection to the robot, and the encoders.",
    ),
    "joint_mismatch": (
        "The joint states contradict each other, or the dynamics, at joint {value:.0f} of the "
        "chain.",
        "Check the encoders, and that the driver's velocities are those of its positions.",
    ),
    "runaway": (
        "The feedback put more energy into the arm than the job needs, so only damping was left.",
        "Check the joint states, the force sensor, the joints' order and the model; or raise "
        "limits.model_error.",
    ),
    "sensor_drift": (
        "The force sensor's reading is {value:.1f} N away from what the joints feel.",
        "Let the sensor warm up, check its gain, sensor.rpy and sensor.tool_mass, and split a long "
        "job so that it is tared in between; or raise limits.disagreement.",
    ),
    "sensor_late": (
        "The force sensor's reading comes about {value:.2f} s after the joints feel the force.",
        "Check the sensor's driver, and turn down its filter.",
    ),
    "surface_step": (
        "The tool left the surface at a step or a bead about {value:.1f} mm high.",
        "Lower path.speed, use a softer tool, or lead the path around it.",
    ),
    "guard_lost": (
        "The guard has gone, and require_guard is set.",
        "Read the log of guard_node, and start it again.",
    ),
    "joint_order": (
        "A command for one joint moved another.",
        "Give driver.command_joints in the order of the driver's controller.",
    ),
    "poor_fit": (
        "The touch-off did not find the part as it is described.",
        "Check that it is the right part, clamped and clean, and the tool's size; or raise "
        "path.residual or path.range.",
    ),
}

FAULTS: tuple[str | None, ...] = (None, *EXPLANATIONS)
"""A fault's code is its index here. Recordings hold codes, so new faults go at the end."""

(
    NONE,
    STALE_INPUT,
    NON_FINITE_INPUT,
    SLOW_INPUT,
    OVERRUN,
    TIME_JUMP,
    POSITION_JUMP,
    FORCE_LIMIT,
    SPEED_LIMIT,
    JOINT_LIMIT,
    CONTACT_NOT_FOUND,
    CONTACT_LOST,
    UNEXPECTED_CONTACT,
    PATH_ERROR,
    SATURATION,
    WRENCH_SIGN,
    SENSOR_MISMATCH,
    GRAVITY_MISMATCH,
    UNREACHABLE,
    GUARD_TAKEOVER,
    SHUTDOWN,
    INTERNAL_ERROR,
    OBSTACLE,
    STROKE_LIMIT,
    BALL_LOST,
    GRIP_LOST,
    BASE_LOST,
    OSCILLATION,
    NOT_FOLLOWING,
    FROZEN_JOINTS,
    JOINT_MISMATCH,
    RUNAWAY,
    SENSOR_DRIFT,
    SENSOR_LATE,
    SURFACE_STEP,
    GUARD_LOST,
    JOINT_ORDER,
    POOR_FIT,
) = range(len(FAULTS))


def explain(name: str, value: float) -> str:
    """The cause and the fix."""
    return " ".join(EXPLANATIONS[name]).format(value=value)
