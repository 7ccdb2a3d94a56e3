# Franka arms under franka_ros2. Never run on hardware.
# Its controllers: ../controllers/franka.yaml. Raise the robot's collision thresholds first, as
# docs/driver_profiles.md shows, or pressing on the surface trips its collision reflex.
# Unconfirmed: the delay, and how much the robot's own filter slows its wrench estimate.
control:
  rate: 1000
driver:
  adds_gravity: true
  state_topic: franka/joint_states  # The stock joint_states comes at only 30 Hz.
  wrench_topic: franka_robot_state_broadcaster/external_wrench_in_stiffness_frame
  command_topic: forward_effort_controller/commands
  controller: forward_effort_controller
  holding_controller: fr3_arm_controller  # That of its MoveIt configuration.
limits:
  torque_rate: 900  # The robot allows 1000 N·m/s.
sensor:
  # The wrench is in the stiffness frame. If that is not robot.tool_frame, set sensor.frame.
  sign: by_tool
plant:
  arm: franka
  sensor: {filter: 10}  # The estimate is about this wide.
  best_effort: true
  sensor_blind_below: 0.02  # The estimate is zero near singularities. This bound is a guess.
