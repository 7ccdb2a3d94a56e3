"""For each kind of problem, a change to the default scenario that plants one."""

POST = {"type": "cylinder", "center": [0.7, 0, 0.6], "radius": 0.01, "length": 0.3}
TABLE = {"type": "plane", "point": [0, 0, 0.5]}
GROOVE = {"type": "cylinder", "center": [0.8, 0, 0.505], "axis": [0, 1, 0], "radius": 0.005}


def line(start, end):
    return {"type": "line", "start": start, "end": end}


PLANTED = {
    "reach": {"surface": TABLE, "path": line([0.8, 0, 0.5], [1.4, 0, 0.5])},
    "joint_limit": {"surface": TABLE, "path": line([-0.8, 0.3, 0.5], [-0.8, -0.3, 0.5])},
    "speed": {"limits.joint_speed": 0.1},
    "torque": {"force.target": 600},
    "singularity": {
        "surface": {"type": "plane", "point": [0, 0, 1.6], "normal": [0, 0, -1]},
        "path": line([0.2, 0, 1.6], [-0.2, 0, 1.6]),
    },
    "curvature": {
        "surface": {**GROOVE, "concave": True},
        "path": line([0.8, -0.05, 0.5], [0.8, 0.05, 0.5]),
    },
    "collision": {"obstacles.post": POST},
}
