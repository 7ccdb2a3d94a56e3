# The geared six-joint arm scans soft tissue, which rises and falls by 10 mm.
extends: geared_six_joint
surface: {type: plane, point: [0.55, 0, 0.2]}
path: {type: line, start: [0.55, -0.08, 0.2], end: [0.55, 0.08, 0.2], speed: 0.02}
force: {target: 8}
plant:
  stiffness: 2000
  friction: 0.1
  relief: {breathing: 0.01}
