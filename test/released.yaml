# What the first release promised. Add to it with each release, and take nothing out.

# What each module exported or the manual showed, with the names of its arguments.
names:
  compliant_control:
    Command: [torque, phase, fault]
    CompliantControlError: []
    Controller: [scenario, autostart, shadow]
    Controller.step: [time, positions, velocities, wrench]
    Controller.note_motion: [motion]
    Controller.await_routes: []
    Controller.start: []
    Controller.stop: []
    Controller.tare: []
    Controller.clear_fault: []
    load_scenario: [file, overrides]
  compliant_control.scenario:
    Scenario: []
    changed: [scenario, overrides]
    flatten: [group, prefix]
    load_scenario: [file, overrides]
    parse_assignments: [assignments]
    scenario_from_dict: [data, source, description]
    to_dict: [group]
  compliant_control.applications.juggling:
    Controller: [scenario, autostart, shadow]
    Plant: [scenario]
    joint_names: [scenario]
  compliant_control.applications.shared_load:
    Controller: [scenario, autostart, shadow]
    Plant: [scenario]
    joint_names: [scenario]
  compliant_control.applications.stewart_platform:
    Controller: [scenario, autostart, shadow]
    Mechanism: [scenario]
    Mechanism.place: [pose, twist]
    Mechanism.solve: [strokes, rates, guess]
    Plant: [scenario]
    joint_names: [scenario]
  compliant_control.control.planning:
    to_request: [number, answer]
  compliant_control.control.requests:
    prepare: [controller, name, value]
  compliant_control.cspace.worker:
    Worker: [scenario]
    Worker.plan: [question]
  compliant_control.theory.allowable:
    NotAllowable: []
    check_complement: [phi_z, psi_z]
    check_constraints: [phi_z]
  compliant_control.theory.brackets:
    bracket: [f, g, size]
    vector_field: [hamiltonian, size]
  compliant_control.theory.closed_loop:
    ClosedLoop: [method, path, multipliers, feedback, plant, rigid]
    ClosedLoop.contact_torque: []
    ClosedLoop.printed_torque: []
    ClosedLoop.torque: []
    Feedback: [proportional, integral, force, feedforward]
    Feedback.bound: [mismatch]
  compliant_control.theory.examples:
    example_1: [arm]
    example_2: [arm]
    three_joint_arm: [gravity]
  compliant_control.theory.inertia:
    structurally_recursive: [links, q]
    inertia_projection: [links, q]
    modified_composite_rigid_body: [links, q]
    spatial_composite_rigid_body: [links, q]
    inverse_operational_inertia: [links, q]
    operational_inertia: [links, q]
  compliant_control.theory.inertia_links:
    links_of: [model]
  compliant_control.theory.method:
    Method: [system, constraints, at, complement, complement_gradients]
    Method.across: [rate]
    Method.along: [rate]
    Method.natural_multipliers: [q, p]
    Method.force_control: [q, p, multipliers]
    Method.motion_control: [q, p, rate]
    Method.rate: [q, p, multipliers, force, motion]
    Method.torque: [q, p, force, motion]
  compliant_control.theory.simulation:
    simulate: [loop, start, duration, rate, every, progress]
  compliant_control.theory.system:
    System: [model, rotor_inertia]
    System.position: [frame, offset]
    System.surface: [phi]

# What the manual read from an instance.
controller_attributes: [arm.middle, arm.model, cell.question, fault_cycles, joint_names]
closed_loop_attributes: [mismatch, multipliers, target, torque]

# Dotted keys, under the choice of type that has them.
settings:
  always: [format, robot.urdf, robot.xacro_args, robot.tool_frame, robot.tool_offset, robot.tool_radius,
    robot.joints, robot.locked, robot.joint_offsets, robot.rotor_inertia, robot.payload_mass,
    robot.payload_center, robot.posture, robot.gravity, robot.base_moves, robot.coordinates,
    force.target, force.profile, obstacles, check, margins.sensor, margins.thermal, margins.latency,
    margins.friction, control.rate, control.law, control.motion_bandwidth, control.normal_damping,
    control.observer_bandwidth, control.approach_speed, control.feels_surface, control.clearance,
    control.move_speed, control.spring.motion_bandwidth, control.spring.damping, control.spring.stiffness,
    control.spring.force_gain, control.spring.force_integral, control.damper.motion_bandwidth,
    control.damper.damping, control.damper.accommodation, control.damper.velocity_integral,
    control.impedance.motion_bandwidth, control.impedance.damping, control.impedance.stiffness,
    control.impedance.force_gain, control.explicit_force.motion_bandwidth, control.explicit_force.damping,
    control.explicit_force.force_gain, control.explicit_force.force_integral, control.explicit_force.force_derivative,
    control.hybrid.motion_bandwidth, control.hybrid.damping, control.hybrid.force_gain, control.hybrid.force_integral,
    control.hybrid.motion_integral, control.unified.motion_bandwidth, control.unified.damping,
    control.unified.stiffness, control.unified.force_gain, control.unified.force_integral, control.unified.force_derivative,
    control.unified.tank_energy, limits.torque, limits.torque_rate, limits.force, limits.speed,
    limits.joint_speed, limits.path_error, limits.search_depth, limits.collision_force, limits.disagreement,
    limits.timeout, limits.missed_share, sensor.present, sensor.frame, sensor.position, sensor.rpy,
    sensor.sign, sensor.filter, sensor.tare, sensor.max_tare, sensor.bias, sensor.tool_mass,
    sensor.tool_center, driver.adds_gravity, driver.delay, driver.state_topic, driver.wrench_topic,
    driver.command_topic, driver.command_type, driver.command_joints, driver.lockstep, plant.engine,
    plant.start, plant.contact, plant.epsilon, plant.stiffness, plant.damping, plant.friction,
    plant.mass_scale, plant.joint_offsets, plant.joint_friction, plant.delay, plant.force_noise,
    plant.velocity_noise, plant.surface_offset, plant.surface_rpy, plant.sensor_sign, plant.sensor_position,
    plant.sensor_rpy, plant.sensor_bias, plant.sensor_blind_below, plant.tool_mass, plant.tool_center,
    plant.adds_gravity, plant.wraps_positions, plant.state_joints, plant.best_effort, plant.seed,
    plant.swell.translation, plant.swell.rotation, plant.swell.lowest, plant.swell.highest,
    plant.swell.rise_time, plant.swell.rate, plant.swell.position_noise, plant.swell.orientation_noise,
    plant.swell.velocity_noise, plant.swell.gyro_noise, plant.swell.accelerometer_noise]
  surface.type=plane: [surface.point, surface.normal]
  surface.type=sphere: [surface.center, surface.radius, surface.concave]
  surface.type=cylinder: [surface.center, surface.radius, surface.concave, surface.axis]
  surface.type=torus: [surface.center, surface.radius, surface.concave, surface.tube_radius,
    surface.axis]
  surface.type=mesh: [surface.file, surface.scale, surface.position, surface.rpy, surface.facing,
    surface.data]
  surface.type=unknown: [surface.approach, surface.range]
  path.type=line: [path.speed, path.acceleration, path.laps, path.tilt, path.tilt_toward, path.start,
    path.end]
  path.type=circle: [path.speed, path.acceleration, path.laps, path.tilt, path.tilt_toward,
    path.center, path.radius, path.normal]
  path.type=raster: [path.speed, path.acceleration, path.laps, path.tilt, path.tilt_toward,
    path.center, path.length, path.width, path.spacing, path.direction, path.normal]
  path.type=spline: [path.speed, path.acceleration, path.laps, path.tilt, path.tilt_toward,
    path.waypoints, path.file, path.closed]
  path.type=polyline: [path.speed, path.acceleration, path.laps, path.tilt, path.tilt_toward,
    path.waypoints, path.file, path.closed, path.corner]
  application.type=stewart_platform: [application.duration, application.law, application.peak_sensitivity,
    application.base_radius, application.top_radius, application.base_gap, application.top_gap,
    application.top_mass, application.payload_mass, application.payload_size, application.payload_center,
    application.leg_damping, application.plant.payload_scale]
  application.type=juggling: [application.center, application.height, application.changes, application.bounces,
    application.law, application.gain, application.restitution, application.learns_restitution,
    application.ball_radius, application.paddle_radius, application.ball_noise, application.plant.restitution,
    application.plant.mass, application.plant.drop, application.plant.throw, application.plant.rate,
    application.plant.noise, application.plant.hidden_after]
  application.type=shared_load: [application.arms, application.mass, application.width, application.friction,
    application.second_base, application.second_yaw, application.plant.mass_scale, application.plant.friction,
    application.plant.jaw_efficiency]
  plant.surface.type=plane: [plant.surface.point, plant.surface.normal]
  plant.surface.type=sphere: [plant.surface.center, plant.surface.radius, plant.surface.concave]
  plant.surface.type=cylinder: [plant.surface.center, plant.surface.radius, plant.surface.concave,
    plant.surface.axis]
  plant.surface.type=torus: [plant.surface.center, plant.surface.radius, plant.surface.concave,
    plant.surface.tube_radius, plant.surface.axis]
  plant.surface.type=mesh: [plant.surface.file, plant.surface.scale, plant.surface.position,
    plant.surface.rpy, plant.surface.facing, plant.surface.data]
  plant.surface.type=waves: [plant.surface.point, plant.surface.normal, plant.surface.wavelength,
    plant.surface.slope]
  obstacles.*.type=box: [obstacles.*.center, obstacles.*.size, obstacles.*.rpy]
  obstacles.*.type=sphere: [obstacles.*.center, obstacles.*.radius]
  obstacles.*.type=cylinder: [obstacles.*.center, obstacles.*.radius, obstacles.*.length, obstacles.*.axis]

# The words that a setting takes.
choices:
  robot.coordinates: [tool, joints]
  application.type=stewart_platform application.law: [inverse_dynamics, inverse_kinematics]
  application.type=juggling application.law: [energy, impact, mirror, catch]
  control.law: [hamiltonian, spring, damper, impedance, explicit_force, hybrid, unified]
  sensor.sign: [on_tool, by_tool]
  driver.command_type: [array, joint_state]
  plant.engine: [pinocchio, mujoco]
  plant.contact: [spring, rigid, perturbed]
  plant.sensor_sign: [on_tool, by_tool]

# Recordings hold these codes.
faults:
  stale_input: 1
  non_finite_input: 2
  slow_input: 3
  overrun: 4
  time_jump: 5
  position_jump: 6
  force_limit: 7
  speed_limit: 8
  joint_limit: 9
  contact_not_found: 10
  contact_lost: 11
  unexpected_contact: 12
  path_error: 13
  saturation: 14
  wrench_sign: 15
  sensor_mismatch: 16
  gravity_mismatch: 17
  unreachable: 18
  guard_takeover: 19
  shutdown: 20
  internal_error: 21
  obstacle: 22
  stroke_limit: 23
  ball_lost: 24
  grip_lost: 25
  base_lost: 26
phases:
  hold: 0
  move_to_start: 1
  approach: 2
  press: 3
  slide: 4
  retract: 5
  fault: 6
  work: 7

# Each verb's flags.
verbs:
  sim: [--set, --offline, --record, --view, --port, --out, --json]
  check: [--set, --out, --json]
  replay: [--scenario, --set, --state-topic, --wrench-topic, --command-topic, --out, --json]
  report: [--scenario, --set, --state-topic, --wrench-topic, --out, --json]
  view: [--scenario, --set, --state-topic, --wrench-topic, --port, --out, --json]
  calibrate: [--scenario, --set, --state-topic, --wrench-topic, --out, --json]
  compare: [--set, --tune, --out, --json]
  reproduce: [--out, --json]
  doctor: [--set, --out, --json]
