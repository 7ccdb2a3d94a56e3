# The table lies 10 mm lower than the controller is told, and is tilted by 5°.
extends: six_joint
surface: {type: plane, point: [0.55, 0, 0.2]}
path: {type: circle, center: [0.55, 0, 0.2], radius: 0.08, speed: 0.05}
plant: {surface_offset: [0, 0, -0.01], surface_rpy: [0.0873, 0, 0]}
