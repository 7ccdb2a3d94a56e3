# Any arm with position interfaces under ros2_control. Never run on hardware.
# Its controllers: ../controllers/ros2_control_position.yaml.
# Unconfirmed, as they depend on the hardware: the lag, and the sensor's sign.
control:
  rate: 500  # The controller manager's update_rate.
driver:
  interface: position
  delay: 0.1  # A guess. Measure it with identify.
  wrench_topic: force_torque_sensor_broadcaster/wrench
  command_topic: forward_position_controller/commands
  controller: forward_position_controller
  holding_controller: joint_trajectory_controller
plant:
  arm: ur
