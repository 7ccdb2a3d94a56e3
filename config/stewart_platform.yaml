# A six-legged platform keeps its top still while its base rides a swell of 0.1 to 1 Hz.
application:
  type: stewart_platform
  plant: {payload_scale: 1.1}
robot:
  urdf: ../urdf/platform_leg.urdf
  tool_frame: rod
  rotor_inertia: [0, 0, 30] # A motor behind a ball screw weighs on the stroke, in kg.
control: {rate: 500}
plant:
  velocity_noise: 0.0002
  joint_friction: [0, 0, 5]
  swell:
    translation: 0.04
    rotation: 0.035
    rate: 100
    position_noise: 0.0002
    orientation_noise: 0.0002
    velocity_noise: 0.001
    gyro_noise: 0.001
    accelerometer_noise: 0.02
