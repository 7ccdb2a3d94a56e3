# The ros2_control controllers of the profile universal_robots_position. Never run on hardware.
# The commands that load them are in docs/driver_profiles.md.
# ur_robot_driver loads all of these itself. They are listed for a bring-up of your own.
/**/controller_manager:
  ros__parameters:
    update_rate: 500
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    force_torque_sensor_broadcaster:
      type: force_torque_sensor_broadcaster/ForceTorqueSensorBroadcaster
    speed_scaling_state_broadcaster:
      type: ur_controllers/SpeedScalingStateBroadcaster
    forward_position_controller:
      type: forward_command_controller/ForwardCommandController
    scaled_joint_trajectory_controller:  # Holds the arm between jobs. The driver configures it.
      type: ur_controllers/ScaledJointTrajectoryController

/**/forward_position_controller:
  ros__parameters:
    interface_name: position
    # From root to tool. For any other order, give the same list as driver.command_joints.
    joints:
      - shoulder_pan_joint
      - shoulder_lift_joint
      - elbow_joint
      - wrist_1_joint
      - wrist_2_joint
      - wrist_3_joint
