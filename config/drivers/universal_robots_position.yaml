# Universal Robots under ur_robot_driver, by position commands. Never run on hardware.
# Its controllers: ../controllers/universal_robots_position.yaml.
# Unconfirmed: the sensor's sign, and the lag, which is what users of the driver report.
control:
  rate: 500  # 125 on a CB3.
driver:
  interface: position
  delay: 0.035  # Most of it is the driver's servoj_lookahead_time, 0.03.
  wrench_topic: force_torque_sensor_broadcaster/wrench
  command_topic: forward_position_controller/commands
  speed_topic: speed_scaling_state_broadcaster/speed_scaling  # In percent.
  controller: forward_position_controller
  holding_controller: scaled_joint_trajectory_controller  # From Lyrical on, without scaled_.
sensor:
  # The wrench is in tool0_controller: the pendant's TCP, which is not in the URDF. If that is not
  # robot.tool_frame, set sensor.frame: it is tool0 where the TCP is zero.
  sign: on_tool
plant:
  arm: ur
