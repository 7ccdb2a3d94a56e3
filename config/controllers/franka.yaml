# The ros2_control controllers of the profile franka. Never run on hardware.
# The commands that load them are in docs/driver_profiles.md.
# The joint names are those of an FR3.
# The spawner reads a type only from the controller's own section, so it is repeated there.
/**/controller_manager:
  ros__parameters:
    update_rate: 1000
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    franka_robot_state_broadcaster:
      type: franka_robot_state_broadcaster/FrankaRobotStateBroadcaster
    forward_effort_controller:
      type: forward_command_controller/ForwardCommandController
    fr3_arm_controller:
      type: joint_trajectory_controller/JointTrajectoryController

/**/forward_effort_controller:
  ros__parameters:
    type: forward_command_controller/ForwardCommandController
    interface_name: effort
    # From root to tool. For any other order, give the same list as driver.command_joints.
    joints:
      - fr3_joint1
      - fr3_joint2
      - fr3_joint3
      - fr3_joint4
      - fr3_joint5
      - fr3_joint6
      - fr3_joint7

# Holds the arm between jobs, with the gains of franka_fr3_moveit_config.
/**/fr3_arm_controller:
  ros__parameters:
    type: joint_trajectory_controller/JointTrajectoryController
    command_interfaces: [effort]
    state_interfaces: [position, velocity]
    joints: [fr3_joint1, fr3_joint2, fr3_joint3, fr3_joint4, fr3_joint5, fr3_joint6, fr3_joint7]
    gains:
      fr3_joint1: {p: 600.0, d: 30.0}
      fr3_joint2: {p: 600.0, d: 30.0}
      fr3_joint3: {p: 600.0, d: 30.0}
      fr3_joint4: {p: 600.0, d: 30.0}
      fr3_joint5: {p: 250.0, d: 10.0}
      fr3_joint6: {p: 150.0, d: 10.0}
      fr3_joint7: {p: 50.0, d: 5.0}

/**/franka_robot_state_broadcaster:
  ros__parameters:
    convenience_publish_rate: 1000  # Of the wrench, in releases that have this parameter.
