# ABB arms with EGM under abb_ros2, by position commands. Never run on hardware.
# Its controllers: ../controllers/abb.yaml. The driver has no wrench, so the sensor is yours to add.
# Unconfirmed: the lag, which users report as 40 to 80 ms, and how often a state comes twice.
control:
  rate: 250
driver:
  interface: position
  delay: 0.08
  wrench_topic: force_torque_sensor_broadcaster/wrench
  command_topic: forward_command_controller_position/commands
  controller: forward_command_controller_position
  holding_controller: joint_trajectory_controller
plant:
  arm: ur  # The nearest class. There is none for this arm.
  servo: {repeats: 0.05}
