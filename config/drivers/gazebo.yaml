# Gazebo under gz_ros2_control, at a real-time factor of 1. Never run in Gazebo, nor on hardware.
# Its controllers: ../controllers/gazebo.yaml. The force sensor needs a gz_ros2_control from
# mid-2025 or later (Humble: 0.7.16). It reads the tool's weight too, so set sensor.tool_mass.
# Unconfirmed: the sensor's sign in versions other than Gazebo 8.10.
control:
  rate: 1000  # The controller manager's update_rate. The physics step must be 1 ms or less.
driver:
  adds_gravity: false
  wrench_topic: force_torque_sensor_broadcaster/wrench
  command_topic: forward_effort_controller/commands
  controller: forward_effort_controller
  holding_controller: joint_trajectory_controller
sensor:
  sign: on_tool  # For the default measure_direction, child_to_parent, with the tool as the child.
