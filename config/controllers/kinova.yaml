# The ros2_control controllers of the profile kinova. Never run on hardware.
# The commands that load them are in docs/driver_profiles.md.
# The spawner reads a type only from the controller's own section, so it is repeated there.
/**/controller_manager:
  ros__parameters:
    update_rate: 1000
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    force_torque_sensor_broadcaster:
      type: force_torque_sensor_broadcaster/ForceTorqueSensorBroadcaster
    joint_trajectory_controller:
      type: joint_trajectory_controller/JointTrajectoryController

/**/joint_trajectory_controller:
  ros__parameters:
    command_interfaces: [position]
    state_interfaces: [position, velocity]
    joints: [joint_1, joint_2, joint_3, joint_4, joint_5, joint_6, joint_7]

/**/force_torque_sensor_broadcaster:
  ros__parameters:
    type: force_torque_sensor_broadcaster/ForceTorqueSensorBroadcaster
    sensor_name: tool_sensor  # As in the <ros2_control> element of the URDF.
    frame_id: tool
