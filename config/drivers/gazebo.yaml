# Gazebo under gz_ros2_control, at a real-time factor of 1. Never run in Gazebo, nor on hardware.
# Its controllers: ../controllers/gazebo.yaml.
# Unconfirmed: the sensor's sign, and that it reads the tool's weight (set sensor.tool_mass).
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
