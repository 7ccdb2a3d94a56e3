"""A small scenario as a user writes it, for tests to vary."""

TASK = """\
robot:
  urdf: arm.urdf  # Größe: ±1
  tool_frame: tool
surface: {type: sphere, center: [0.8, 0, 0.2], radius: 0.3}
path: {type: circle, center: [0.8, 0, 0.483], radius: 0.1, speed: 0.1}
force: {target: 20}
"""
