# ros2_control's side of the profile franka, for an FR3. Never run on hardware.
# Merge it into the controllers.yaml of franka_bringup.
/**/controller_manager:
  ros__parameters:
    update_rate: 1000
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    franka_robot_state_broadcaster:
      type: franka_robot_state_broadcaster/FrankaRobotStateBroadcaster
    forward_effort_controller:
      type: forward_command_controller/ForwardCommandController
    fr3_arm_controller:  # Holds the arm between jobs. Take its gains from franka_fr3_moveit_config.
      type: joint_trajectory_controller/JointTrajectoryController

/**/forward_effort_controller:
  ros__parameters:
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

/**/franka_robot_state_broadcaster:
  ros__parameters:
    convenience_publish_rate: 1000  # Of the wrench, in releases that have this parameter.
