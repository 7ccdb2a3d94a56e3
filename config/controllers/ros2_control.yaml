# The ros2_control controllers of the profile ros2_control. Never run on hardware.
# The commands that load them are in docs/driver_profiles.md.
# Copy it, and put in the names of your joints and your sensor.
# The spawner reads a type only from the controller's own section, so it is repeated there.
/**/controller_manager:
  ros__parameters:
    update_rate: 1000
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    force_torque_sensor_broadcaster:
      type: force_torque_sensor_broadcaster/ForceTorqueSensorBroadcaster
    forward_effort_controller:
      type: forward_command_controller/ForwardCommandController
    joint_trajectory_controller:
      type: joint_trajectory_controller/JointTrajectoryController

/**/forward_effort_controller:
  ros__parameters:
    type: forward_command_controller/ForwardCommandController
    interface_name: effort
    # From root to tool. For any other order, give the same list as driver.command_joints.
    joints:
      - shoulder_pan
      - shoulder_lift
      - elbow
      - forearm_roll
      - wrist_pitch
      - wrist_roll

# Holds the arm between jobs. Activate this one, and load the effort controller inactive.
/**/joint_trajectory_controller:
  ros__parameters:
    type: joint_trajectory_controller/JointTrajectoryController
    command_interfaces: [position]
    state_interfaces: [position, velocity]
    joints:
      - shoulder_pan
      - shoulder_lift
      - elbow
      - forearm_roll
      - wrist_pitch
      - wrist_roll

/**/force_torque_sensor_broadcaster:
  ros__parameters:
    type: force_torque_sensor_broadcaster/ForceTorqueSensorBroadcaster
    sensor_name: tool_sensor  # As in the <ros2_control> element of the URDF.
    frame_id: tool

/**/joint_state_broadcaster:
  ros__parameters:
    type: joint_state_broadcaster/JointStateBroadcaster
