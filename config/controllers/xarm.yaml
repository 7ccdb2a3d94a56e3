# The ros2_control controllers of the profile xarm. Never run on hardware.
# The commands that load them are in docs/driver_profiles.md.
# The spawner reads a type only from the controller's own section, so it is repeated there.
/**/controller_manager:
  ros__parameters:
    update_rate: 150
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    xarm6_traj_controller:
      type: joint_trajectory_controller/JointTrajectoryController

/**/joint_state_broadcaster:
  ros__parameters:
    type: joint_state_broadcaster/JointStateBroadcaster
    use_local_topics: true  # The bring-up has a slower publisher on joint_states.

/**/xarm6_traj_controller:
  ros__parameters:
    command_interfaces: [position, velocity]
    state_interfaces: [position, velocity]
    joints: [joint1, joint2, joint3, joint4, joint5, joint6]
