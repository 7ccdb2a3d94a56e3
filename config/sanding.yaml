# A 125 mm orbital sander covers a curved panel with a hole: a firm pass, and a light one across it.
extends: geared_six_joint
robot: {tool_offset: [0, 0, 0.03]}
tool: {type: disc, radius: 0.0625}
part: {position: [0.55, 0, 0.2]}
surface: {type: mesh, file: meshes/hatch.ply, scale: 0.001}
job:
  - name: coarse
    path: {type: cover, spacing: 0.06, direction: [0, 1, 0], speed: 0.06}
    force: {target: 25}
  - name: finish
    path: {type: cover, spacing: 0.06, direction: [1, 0, 0], speed: 0.06}
    force: {target: 15}
plant:
  stiffness: 16000
  tool: {vibration: 20, frequency: 120, rim_speed: 5, switched: true}
