# A six-joint arm wipes a cylinder in strokes, with its tool along the normal.
robot:
  urdf: ../urdf/six_joint_arm.urdf
  tool_frame: tool
  tool_radius: 0.01
  rotor_inertia: [0.6, 0.6, 0.3, 0.05, 0.05, 0.02]
surface: {type: cylinder, center: [0.55, 0, 0], axis: [1, 0, 0], radius: 0.2}
path:
  type: raster
  center: [0.55, 0, 0.2]
  direction: [0, 1, 0]
  length: 0.16
  width: 0.09
  spacing: 0.03
  speed: 0.1
force: {target: 15}
