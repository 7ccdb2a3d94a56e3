# FANUC arms under fanuc_driver, by position commands. Never run on hardware.
# Its controllers: ../controllers/fanuc.yaml.
# Unconfirmed: the lag, the sensor's sign, and whether its reading has the tool's weight in it.
control:
  rate: 500
driver:
  interface: position
  delay: 0.05  # A guess. The driver's buffer of 8 commands alone is 16 ms.
  wrench_topic: force_torque_sensor_broadcaster/wrench  # In fanuc_flange: set sensor.frame.
  command_topic: forward_position_controller/commands
  controller: forward_position_controller
  holding_controller: joint_trajectory_controller
plant:
  arm: ur  # The nearest class. There is none for this arm.
