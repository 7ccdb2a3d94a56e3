# Universal Robots under ur_robot_driver, with PolyScope 5.25.1, 10.12.1 or later. Never run on
# hardware, and URSim ignores torques. Its controllers: ../controllers/universal_robots.yaml.
# The robot compensates most of its joint friction itself: see docs/driver_profiles.md.
# Unconfirmed: the sensor's sign, and the delay.
control:
  rate: 500
driver:
  adds_gravity: true
  wrench_topic: force_torque_sensor_broadcaster/wrench
  command_topic: forward_effort_controller/commands
  controller: forward_effort_controller
  holding_controller: scaled_joint_trajectory_controller  # From Lyrical on, without scaled_.
sensor:
  # The wrench is in tool0_controller: the pendant's TCP, which is not in the URDF. If that is not
  # robot.tool_frame, set sensor.frame: it is tool0 where the TCP is zero.
  sign: on_tool
plant:
  arm: ur
