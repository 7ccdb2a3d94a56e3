# KUKA LBR iiwa and Med under lbr_fri_ros2_stack, by position commands. Never run on hardware.
# Its controllers: ../controllers/kuka_fri.yaml. Its namespace is the robot's name: lbr by default.
# Set the thresholds of its estimated_ft_sensor to 0, or each axis reads 2 N too little.
# Unconfirmed: the lag, and the sign and the scale of the wrench, which is an estimate.
control:
  rate: 100
driver:
  interface: position
  delay: 0.1  # With pid_p: 0.1, the driver closes a tenth of the gap in each cycle.
  wrench_topic: force_torque_broadcaster/wrench  # In lbr_link_ee: set sensor.frame.
  command_topic: forward_position_controller/commands
  controller: forward_position_controller
  holding_controller: joint_trajectory_controller
plant:
  arm: iiwa
  sensor: {filter: 10}  # The driver's external_torque_cutoff_frequency.
  servo: {dead_time: 0.1}
