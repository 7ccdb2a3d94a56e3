# The geared six-joint arm at a table that lies 3 mm and 1° off, behind a controller manager.
# examples/cell.py runs it. See docs/cell.md.
extends: geared_six_joint
driver:
  controller: forward_effort_controller
  holding_controller: joint_trajectory_controller
part: {position: [0.55, 0, 0.2]}
surface: {type: plane, point: [0, 0, 0]}
path: {type: line, start: [0, -0.06, 0], end: [0, 0.06, 0], speed: 0.03}
plant:
  surface_offset: [0, 0, 0.003]
  surface_rpy: [0.012, -0.012, 0]
