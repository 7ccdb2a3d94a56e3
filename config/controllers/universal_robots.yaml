# The ros2_control controllers of the profile universal_robots. Never run on hardware.
# The commands that load them are in docs/driver_profiles.md.
# ur_robot_driver loads all of these itself. They are listed for a bring-up of your own.
/**/controller_manager:
  ros__parameters:
    update_rate: 500
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    force_torque_sensor_broadcaster:
      type: force_torque_sensor_broadcaster/ForceTorqueSensorBroadcaster
    forward_effort_controller:
      type: forward_command_controller/ForwardCommandController
    scaled_joint_trajectory_controller:  # Holds the arm between jobs. The driver configures it.
      type: ur_controllers/ScaledJointTrajectoryController

/**/forward_effort_controller:
  ros__parameters:
    interface_name: effort
    # From root to tool. For any other order, give the same list as driver.command_joints.
    joints:
      - shoulder_pan_joint
      - shoulder_lift_joint
      - elbow_joint
      - wrist_1_joint
      - wrist_2_joint
      - wrist_3_joint

/**/force_torque_sensor_broadcaster:
  ros__parameters:
    sensor_name: tcp_fts_sensor
    frame_id: tool0_controller
