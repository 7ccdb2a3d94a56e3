# The six-joint arm wipes a cylinder that stands still, from a deck that sways on six axes.
extends: six_joint.yaml
robot: {base_moves: true}
plant:
  mass_scale: 1.1
  force_noise: 0.1
  velocity_noise: 0.0005
  swell: {translation: 0.02, rotation: 0.02, lowest: 0.1, highest: 1, rate: 200}
