# The six-joint arm follows points from a spreadsheet over a freeform panel, drawn in millimetres.
extends: six_joint
surface: {type: mesh, file: meshes/panel.ply, scale: 0.001, position: [0.55, 0, 0.2]}
path: {type: spline, file: meshes/panel_path.csv, closed: true, speed: 0.05}
