# The ros2_control controllers of the profile kuka_fri. Never run on hardware.
# The commands that load them are in docs/driver_profiles.md.
# The spawner reads a type only from the controller's own section, so it is repeated there.
/**/controller_manager:
  ros__parameters:
    update_rate: 100
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    force_torque_broadcaster:
      type: force_torque_sensor_broadcaster/ForceTorqueSensorBroadcaster
    forward_position_controller:
      type: forward_command_controller/ForwardCommandController
    joint_trajectory_controller:  # Holds the arm between jobs. The driver configures it.
      type: joint_trajectory_controller/JointTrajectoryController

/**/forward_position_controller:
  ros__parameters:
    type: forward_command_controller/ForwardCommandController
    interface_name: position
    # From root to tool. For any other order, give the same list as driver.command_joints.
    joints: [lbr_A1, lbr_A2, lbr_A3, lbr_A4, lbr_A5, lbr_A6, lbr_A7]
