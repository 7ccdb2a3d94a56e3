# Isaac Sim's ROS 2 bridge, in real time. Never run in Isaac Sim, nor on hardware.
# Set the joint drives' stiffness and damping to zero. Publish a WrenchStamped on wrench, or set
# sensor.present: false.
# Unconfirmed: that it adds no gravity.
control:
  rate: 500  # Physics steps a second. Publish joint states on every step.
driver:
  adds_gravity: false
  command_topic: joint_command
  command_type: joint_state
plant:
  wraps_positions: true
