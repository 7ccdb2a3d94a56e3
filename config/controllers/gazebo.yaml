# ros2_control's side of the profile gazebo, for the <parameters> of the gz_ros2_control plugin.
# Never run in Gazebo. Copy it, and put in the names of your joints and your sensor.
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
    sensor_name: tool_sensor  # As in <ros2_control>, and in the force_torque <sensor>.
    frame_id: tool
