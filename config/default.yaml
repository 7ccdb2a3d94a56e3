# The dissertation's three-joint arm traces a circle on a dome.
robot:
  urdf: ../urdf/three_joint_arm.urdf
  tool_frame: tool
  tool_radius: 0.01
surface: {type: sphere, center: [0.8, 0, 0.2], radius: 0.3}
path: {type: circle, center: [0.8, 0, 0.483], radius: 0.1, speed: 0.1, laps: 1}
force: {target: 20}
