# KUKA arms with RSI under kuka_rsi_driver, by position commands. Never run on hardware.
# Its controllers: ../controllers/kuka_rsi.yaml. The driver has no wrench, so the sensor is yours
# to add. Set its cycle_time to 4 ms: 12 ms is under the least control.rate.
# Unconfirmed: the lag.
control:
  rate: 250
driver:
  interface: position
  delay: 0.1  # A guess. Measure it with identify.
  wrench_topic: force_torque_sensor_broadcaster/wrench
  command_topic: joint_trajectory_controller/joint_trajectory
  command_type: joint_trajectory
plant:
  arm: ur  # The nearest class. There is none for this arm.
  encoders: {velocities: none}
