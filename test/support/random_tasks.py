"""Seeded tasks for the shipped arms, of which many are beyond them in some way."""

import numpy as np

from compliant_control.scenario import changed, load_scenario

CELLS = {"default": (0.25, 1.25, 0.0, 1.0), "six_joint": (0.2, 0.9, -0.1, 0.6)}
"""The least and the greatest distance of the work from the base's axis, and then its height."""


def random_task(seed):
    random = np.random.default_rng(seed)
    name = list(CELLS)[seed % len(CELLS)]
    near, far, low, high = CELLS[name]
    bearing, away = random.uniform(-np.pi, np.pi), random.uniform(near, far)
    top = np.array([away * np.cos(bearing), away * np.sin(bearing), random.uniform(low, high)])
    normal = np.array([*random.normal(0, 0.35, 2), 1.0])
    normal /= np.linalg.norm(normal)
    settings = {
        "surface": _surface(random, top, normal),
        "path": _path(random, top, normal),
        "force.target": np.exp(random.uniform(np.log(5), np.log(120))),
        "limits.joint_speed": random.uniform(0.5, 3),
    }
    if random.random() < 0.5:
        center = top + 0.15 * normal + random.normal(0, 0.15, 3)
        settings["obstacles.ball"] = {"type": "sphere", "center": center, "radius": 0.04}
    return changed(load_scenario(name), settings)


def _surface(random, top, normal):
    if random.random() < 0.4:
        return {"type": "plane", "point": top, "normal": normal}
    radius, concave = random.uniform(0.15, 0.5), random.random() < 0.3
    center = top + (radius if concave else -radius) * normal
    return {"type": "sphere", "center": center, "radius": radius, "concave": concave}


def _path(random, top, normal):
    size, speed = random.uniform(0.03, 0.12), random.uniform(0.05, 0.4)
    if random.random() < 0.5:
        return {"type": "circle", "center": top, "normal": normal, "radius": size, "speed": speed}
    along = np.cross(normal, random.normal(size=3))
    along *= 1.5 * size / np.linalg.norm(along)
    return {"type": "line", "start": top - along, "end": top + along, "speed": speed}
