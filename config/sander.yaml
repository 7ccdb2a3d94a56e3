# The geared six-joint arm carries an orbital sander. The controller is not told of it.
extends: geared_six_joint
force: {target: 20}
plant:
  stiffness: 16000
  tool: {vibration: 20, frequency: 120, rim_speed: 5}
