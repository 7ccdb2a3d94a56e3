# A probe scans tissue that rises and falls by 10 mm. Its image plane stays across the scan.
extends: geared_six_joint
robot: {tool_offset: [0, 0, 0.02]}
tool: {type: ball, radius: 0.02}
part: {position: [0.55, 0, 0.2]}
surface: {type: cylinder, center: [0, 0, -0.15], axis: [0, 1, 0], radius: 0.15}
job:
  - name: look
    path: {type: point, point: [0, -0.1, 0], duration: 4, heading: [-1, 0, 0]}
    force: {target: 5}
  - name: sweep
    path: {type: line, start: [0, -0.1, 0], end: [0, 0.1, 0], speed: 0.02, heading: [-1, 0, 0]}
    force: {target: 5}
plant:
  stiffness: 1000
  friction: 0.1
  relief: {breathing: 0.005}
