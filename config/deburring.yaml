# A 12 mm cutter follows the outline of a plate from G-code, upright, and presses sideways.
extends: geared_six_joint
robot: {tool_offset: [0, 0, 0.03]}
tool: {type: cylinder, radius: 0.006, length: 0.03, starts: approach}
part: {position: [0.55, 0, 0.2]}
surface: {type: mesh, file: meshes/plate.ply, scale: 0.001}
path: {type: polyline, file: meshes/plate.nc}
force: {target: 15, tolerance: 6}
plant:
  stiffness: 50000
  tool: {vibration: 2, frequency: 200, rim_speed: 7.5, switched: true}
