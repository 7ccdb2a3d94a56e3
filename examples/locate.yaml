# Finds the height and the tilt of the cell's table.
path: {type: touch_off, region: [[-0.06, -0.08, 0], [0.06, 0.08, 0]], count: 4, range: 0.008}
force: {target: 10}
