# UFACTORY xArm 6 under xarm_ros2, by position commands. Never run on hardware.
# Its controllers: ../controllers/xarm.yaml. Launch the driver with report_type:=dev.
# Unconfirmed: the lag, the sensor's sign, and how much the arm filters the wrench.
control:
  rate: 150
driver:
  interface: position
  delay: 0.1  # A guess. Measure it with identify.
  state_topic: joint_state_broadcaster/joint_states  # The driver's own come at 100 Hz at most.
  wrench_topic: xarm/uf_ftsensor_ext_states  # 100 Hz, without the load that the arm was told of.
  command_topic: xarm6_traj_controller/joint_trajectory  # Or xarm5_, xarm7_.
  command_type: joint_trajectory
plant:
  arm: ur  # The nearest class. There is none for this arm.
  sensor: {rate: 75}
  servo: {dead_band: 0.0001}
