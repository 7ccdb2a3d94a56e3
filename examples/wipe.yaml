# Wipes the part, wherever the controller has it.
path: {type: raster, center: [0, 0, 0], length: 0.1, width: 0.06, spacing: 0.03, speed: 0.03}
force: {target: 15, tolerance: 6}
