# The six-joint arm is told only which way to look. It finds a wavy surface by touch and follows it.
extends: six_joint
surface: {type: unknown, approach: [0, 0, -1], range: 0.03}
path: {type: line, start: [0.55, -0.1, 0.2], end: [0.55, 0.1, 0.2], speed: 0.05}
plant:
  surface: {type: waves, point: [0.55, -0.1, 0.2], wavelength: 0.2, slope: 0.5236}
