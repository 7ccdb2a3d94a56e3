# The six-joint arm starts beside its work, and a post stands in the direct way there.
extends: six_joint.yaml
obstacles:
  post: {type: cylinder, center: [0.42, 0.36, 0.2], radius: 0.04, length: 0.4}
  cabinet: {type: box, center: [-0.55, 0, 0.3], size: [0.2, 0.6, 0.6]}
  lamp: {type: sphere, center: [0.9, 0.35, 0.6], radius: 0.08}
plant:
  start: [1.4, 0.83, 1.42, 0.4, 1.07, 0]
