# Universal Robots under ur_robot_driver, with PolyScope 5.23, 10.10 or later. Never run on
# hardware, and URSim ignores torques. Its controllers: ../controllers/universal_robots.yaml.
# Unconfirmed: the sensor's sign, the delay, and the wrench's topic, which some set-ups call ft_data.
control:
  rate: 500
driver:
  adds_gravity: true
  wrench_topic: force_torque_sensor_broadcaster/wrench
  command_topic: forward_effort_controller/commands
  controller: forward_effort_controller
  holding_controller: scaled_joint_trajectory_controller  # Newer drivers drop the scaled_.
sensor:
  # The wrench is in tool0_controller: the pendant's TCP, which is not in the URDF. If that is not
  # robot.tool_frame, set sensor.frame: it is tool0 where the TCP is zero.
  sign: on_tool
plant:
  arm: ur
