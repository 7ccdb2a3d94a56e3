# ros2_control's side of the profile xarm. Never run on hardware.
# xarm_ros2 declares both controllers, but starts no broadcaster for a real arm. Merge
# use_local_topics into its xarm6_controllers.yaml, and run
#   ros2 run controller_manager spawner joint_state_broadcaster
/**/controller_manager:
  ros__parameters:
    update_rate: 150
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    xarm6_traj_controller:
      type: joint_trajectory_controller/JointTrajectoryController

/**/joint_state_broadcaster:
  ros__parameters:
    use_local_topics: true  # The bring-up has a slower publisher on joint_states.

/**/xarm6_traj_controller:
  ros__parameters:
    command_interfaces: [position]
    state_interfaces: [position, velocity]
    joints: [joint1, joint2, joint3, joint4, joint5, joint6]
