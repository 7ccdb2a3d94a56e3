# Any arm with effort interfaces under ros2_control. Never run on hardware.
# Its controllers: ../controllers/ros2_control.yaml.
# Unconfirmed, as they depend on the hardware: that it adds no gravity, and the sensor's sign.
control:
  rate: 1000  # The controller manager's update_rate.
driver:
  adds_gravity: false
  wrench_topic: force_torque_sensor_broadcaster/wrench
  command_topic: forward_effort_controller/commands
  controller: forward_effort_controller
  holding_controller: joint_trajectory_controller
plant:
  arm: iiwa  # The hardest class. Choose the one nearest to your arm.
