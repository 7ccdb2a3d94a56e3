# ros2_control's side of the profile fanuc. Never run on hardware.
# fanuc_driver configures these controllers. Beside its fanuc_physical_control.launch.py, run
#   ros2 run controller_manager spawner forward_position_controller --inactive
/**/controller_manager:
  ros__parameters:
    update_rate: 500
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    force_torque_sensor_broadcaster:
      type: force_torque_sensor_broadcaster/ForceTorqueSensorBroadcaster
    forward_position_controller:
      type: forward_command_controller/ForwardCommandController
    joint_trajectory_controller:  # Holds the arm between jobs. The driver configures it.
      type: fanuc_controllers/ScaledJointTrajectoryController

/**/forward_position_controller:
  ros__parameters:
    interface_name: position
    # From root to tool. For any other order, give the same list as driver.command_joints.
    joints: [J1, J2, J3, J4, J5, J6]
