# Kinova Gen3 under ros2_kortex, by position commands. Never run on hardware.
# Its controllers: ../controllers/kinova.yaml. The driver has no wrench, so the sensor is yours to
# add. It exports effort interfaces, but sends the arm only positions.
# Unconfirmed: the lag.
control:
  rate: 1000
driver:
  interface: position
  delay: 0.1  # A guess. Measure it with identify.
  wrench_topic: force_torque_sensor_broadcaster/wrench
  command_topic: joint_trajectory_controller/joint_trajectory
  command_type: joint_trajectory
plant:
  arm: franka  # The nearest class. There is none for this arm.
