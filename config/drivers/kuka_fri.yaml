# KUKA LBR iiwa and Med under lbr_fri_ros2_stack, by position commands. Never run on hardware.
# Its controllers: ../controllers/kuka_fri.yaml. The driver's namespace is lbr by default.
# Set the thresholds of its wrench estimator to 0, or each axis reads 2 N too little.
# Unconfirmed: the lag, and the sign and the scale of the wrench, which is an estimate.
control:
  rate: 100
driver:
  interface: position
  delay: 0.1  # The driver's command filter: 0.1 s with pid_p, 0.04 s with joint_position_tau.
  wrench_topic: force_torque_broadcaster/wrench  # In lbr_link_ee: set sensor.frame.
  command_topic: forward_position_controller/commands
  controller: forward_position_controller
  holding_controller: joint_trajectory_controller
plant:
  arm: iiwa
  sensor: {filter: 10}  # external_torque_cutoff_frequency: 10, or external_torque_tau: 0.016.
  servo: {dead_time: 0.1}
