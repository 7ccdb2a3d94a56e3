# The geared six-joint arm finds a housing that lies 8 mm and 4° off, and then wipes its top.
extends: geared_six_joint
part: {position: [0.55, 0, 0.15], rpy: [0, 0, 1.5708]}
surface: {type: mesh, file: meshes/housing.ply, scale: 0.001}
job:
  - name: locate
    path: {type: touch_off}
    force: {target: 10}
  - name: wipe
    path: {type: raster, center: [0, 0, 0.05], length: 0.17, width: 0.09, spacing: 0.03, speed: 0.05}
    force: {target: 15}
plant:
  surface_offset: [0.005, -0.0048, 0.004]
  surface_rpy: [0.03, -0.03, 0.0555]
