# The dissertation's example 2: joint 2 rests on a rigid stop with 0.02 N·m, while joints 1 and 3
# turn at 0.02 and 0.01 rad/s for 20 s. Points are joint positions, and forces are torques.
robot: {urdf: ../urdf/three_joint_arm.urdf, tool_frame: tool, coordinates: joints}
surface: {type: plane, point: [0, 0, 0], normal: [0, 1, 0]}
path: {type: line, start: [0, 0, 0], end: [0.4, 0, 0.2], speed: 0.02236068, acceleration: 0.1}
force: {target: 0.02}
control: {clearance: 0.005, approach_speed: 0.0001}
plant: {contact: rigid, friction: 0, start: [0.1, 0.01, 0.1]}
