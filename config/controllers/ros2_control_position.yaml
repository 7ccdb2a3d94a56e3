# ros2_control's side of the profile ros2_control_position. Never run on hardware.
# Copy it, and put in the names of your joints and your sensor. Load the position controller
# inactive, and activate the others.
/**/controller_manager:
  ros__parameters:
    update_rate: 500
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    force_torque_sensor_broadcaster:
      type: force_torque_sensor_broadcaster/ForceTorqueSensorBroadcaster
    forward_position_controller:
      type: forward_command_controller/ForwardCommandController
    joint_trajectory_controller:  # Holds the arm between jobs.
      type: joint_trajectory_controller/JointTrajectoryController

/**/forward_position_controller:
  ros__parameters:
    interface_name: position
    # From root to tool. For any other order, give the same list as driver.command_joints.
    joints: [shoulder_pan, shoulder_lift, elbow, forearm_roll, wrist_pitch, wrist_roll]

/**/joint_trajectory_controller:
  ros__parameters:
    command_interfaces: [position]
    state_interfaces: [position, velocity]
    joints: [shoulder_pan, shoulder_lift, elbow, forearm_roll, wrist_pitch, wrist_roll]

/**/force_torque_sensor_broadcaster:
  ros__parameters:
    sensor_name: tool_sensor  # As in the <ros2_control> element of the URDF.
    frame_id: tool
