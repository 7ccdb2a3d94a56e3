# An operator steers a probe over breathing tissue by twists on ~/steer. See docs/steering.md.
extends: ultrasound
job:
  - name: scan
    path:
      type: steer
      point: [0, 0, 0]
      region: [[-0.05, -0.1, 0], [0.05, 0.1, 0]]
      speed: 0.05
      heading: [-1, 0, 0]
    force: {target: 5}
