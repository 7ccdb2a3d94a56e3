# A six-joint arm bounces a ball, raises it, and catches it. The restitution is 10 % off.
robot:
  urdf: ../urdf/six_joint_arm.urdf
  tool_frame: tool
  tool_offset: [0, 0, 0.012]
  rotor_inertia: [0.6, 0.6, 0.3, 0.05, 0.05, 0.02]
  posture: [0, 0.3, 1.3, 0, -1.6, 0]
application:
  type: juggling
  center: [0.55, 0, 0.85]
  height: 0.25
  changes: [[14, 0.35]]
  bounces: 26
  restitution: 0.8
  plant: {restitution: 0.72}
control: {rate: 500}
limits: {speed: 2}
