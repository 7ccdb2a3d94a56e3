# One arm carries a ball in its jaw, which passes on only 90 % of the force that it is asked for.
extends: shared_load
robot: {tool_radius: 0, tool_offset: [0, 0, 0.048]}
application:
  arms: 1
  width: 0.08
  plant: {jaw_efficiency: 0.9}
path: {center: [0.6, 0, 0.2]}
