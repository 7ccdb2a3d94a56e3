# The ros2_control controllers of the profile abb. Never run on hardware.
# The commands that load them are in docs/driver_profiles.md.
# The spawner reads a type only from the controller's own section, so it is repeated there.
/**/controller_manager:
  ros__parameters:
    update_rate: 250
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    force_torque_sensor_broadcaster:
      type: force_torque_sensor_broadcaster/ForceTorqueSensorBroadcaster
    forward_command_controller_position:
      type: forward_command_controller/ForwardCommandController
    joint_trajectory_controller:  # Holds the arm between jobs. The driver configures it.
      type: joint_trajectory_controller/JointTrajectoryController

/**/forward_command_controller_position:
  ros__parameters:
    type: forward_command_controller/ForwardCommandController
    interface_name: position
    # From root to tool. For any other order, give the same list as driver.command_joints.
    joints: [joint_1, joint_2, joint_3, joint_4, joint_5, joint_6]

/**/force_torque_sensor_broadcaster:
  ros__parameters:
    type: force_torque_sensor_broadcaster/ForceTorqueSensorBroadcaster
    sensor_name: tool_sensor  # As in the <ros2_control> element of the URDF.
    frame_id: tool
