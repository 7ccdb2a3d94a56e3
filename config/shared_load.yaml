# Two six-joint arms carry a ball round a tilted circle. It is 10 % heavier than they are told.
robot:
  urdf: ../urdf/six_joint_arm.urdf
  tool_frame: tool
  tool_radius: 0.01
  rotor_inertia: [0.6, 0.6, 0.3, 0.05, 0.05, 0.02]
application:
  type: shared_load
  mass: 2
  width: 0.16
  second_base: [1.5, 0, 0]
  plant: {mass_scale: 1.1}
path: {type: circle, center: [0.75, 0, 0.5], normal: [1, 0, 1], radius: 0.1, speed: 0.15}
force: {target: 40}
control: {rate: 500}
plant: {force_noise: 0.1, velocity_noise: 0.001}
