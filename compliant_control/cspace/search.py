"""A short chain of straight legs between two poses, by OMPL's RRT-Connect."""

from collections.abc import Callable
from typing import Any

import numpy as np

from compliant_control.kernels import Array

STEP = 0.02
"""rad or m between the poses of a leg that are tested."""
STRIDE = 0.6
"""rad or m, the longest edge that RRT-Connect adds to its trees."""
MOST_TESTS = 15_000
"""A search ends by this count and not by a clock, so that it ends alike on every run."""


def search(
    start: Array, goal: Array, bounds: tuple[Array, Array], free: Callable[[Array], bool], seed: int
) -> list[Array] | None:
    """The waypoints from `start` to `goal`, both included. Raises ImportError without OMPL."""
    from ompl import base, geometric, util

    util.setLogLevel(util.LOG_NONE)
    util.RNG.setSeed(seed)
    tests = 0

    def pose(state: Any) -> Array:
        return np.array([state[i] for i in range(len(start))])

    def valid(state: Any) -> bool:
        nonlocal tests
        tests += 1
        return free(pose(state))

    space = base.RealVectorStateSpace(len(start))
    box = base.RealVectorBounds(len(start))
    ends = space.allocState(), space.allocState()
    for i in range(len(start)):
        box.setLow(i, bounds[0][i])
        box.setHigh(i, bounds[1][i])
        ends[0][i] = start[i]
        ends[1][i] = goal[i]
    space.setBounds(box)
    information = base.SpaceInformation(space)
    information.setStateValidityChecker(valid)
    information.setStateValidityCheckingResolution(STEP / space.getMaximumExtent())
    information.setup()
    problem = base.ProblemDefinition(information)
    problem.setStartAndGoalStates(*ends)
    planner = geometric.RRTConnect(information)
    planner.setRange(STRIDE)
    planner.setProblemDefinition(problem)
    planner.setup()
    if not (free(start) and free(goal)):
        return None
    planner.solve(base.PlannerTerminationCondition(lambda: tests > MOST_TESTS))
    if not problem.hasExactSolution():
        return None
    path = problem.getSolutionPath()
    simplifier = geometric.PathSimplifier(information)
    for _ in range(3):
        simplifier.reduceVertices(path)
        simplifier.partialShortcutPath(path, 20, 20)
    return _pruned([pose(path.getState(i)) for i in range(path.getStateCount())], free)


def _pruned(waypoints: list[Array], free: Callable[[Array], bool]) -> list[Array]:
    """From each waypoint, go on to the last one in sight."""

    def in_sight(a: Array, b: Array) -> bool:
        return all(map(free, np.linspace(a, b, int(np.linalg.norm(b - a) / STEP) + 2)))

    kept = [0]
    while (at := kept[-1]) < len(waypoints) - 1:
        later = range(len(waypoints) - 1, at + 1, -1)
        kept.append(next((i for i in later if in_sight(waypoints[at], waypoints[i])), at + 1))
    return [waypoints[i] for i in kept]
