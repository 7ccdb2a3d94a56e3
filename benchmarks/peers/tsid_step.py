"""Times a TSID step: a pose task, a posture task and torque bounds. Runs in TSID's environment.

Each line in and out is JSON. The first in has urdf, frame, joints, limits, q and v. Each further
one lists rows of q and v, and is answered with the microseconds of a step at each.
"""

import json
import sys
from time import perf_counter_ns

import numpy as np
import pinocchio as pin
from tsid import tsid_pywrap as tsid

task = json.loads(sys.stdin.readline())
whole = pin.buildModelFromUrdf(task["urdf"])
others = [i for i in range(1, whole.njoints) if whole.names[i] not in task["joints"]]
model = pin.buildReducedModel(whole, others, pin.neutral(whole))
robot = tsid.RobotWrapper(model, tsid.FIXED_BASE_SYSTEM, False)
qs, vs, n = np.array(task["q"]), np.array(task["v"]), model.nv
problem = tsid.InverseDynamicsFormulationAccForce("peer", robot, False)
problem.computeProblemData(0.0, qs[0], vs[0])

pose, posture = (
    tsid.TaskSE3Equality("pose", robot, task["frame"]),
    tsid.TaskJointPosture("q", robot),
)
there = robot.framePosition(problem.data(), model.getFrameId(task["frame"]))
pose.setReference(tsid.TrajectorySE3Constant("pose", there).computeNext())
posture.setReference(tsid.TrajectoryEuclidianConstant("q", qs[0]).computeNext())
for motion, size, weight in ((pose, 6, 1.0), (posture, n, 1e-3)):
    motion.setKp(np.full(size, 100.0))
    motion.setKd(np.full(size, 20.0))
    problem.addMotionTask(motion, weight, 1, 0.0)
bounds = tsid.TaskActuationBounds("bounds", robot)
bounds.setBounds(-np.array(task["limits"]), np.array(task["limits"]))
problem.addActuationTask(bounds, 1.0, 0, 0.0)
solver = tsid.SolverHQuadProgFast("solver")
solver.resize(problem.nVar, problem.nEq, problem.nIn)

for line in sys.stdin:
    times, rows = [], json.loads(line)
    for q, v in zip(qs[rows], vs[rows], strict=True):
        start = perf_counter_ns()
        solution = solver.solve(problem.computeProblemData(0.0, q, v))
        problem.getActuatorForces(solution)
        times.append((perf_counter_ns() - start) / 1e3)
        if solution.status != 0:
            sys.exit(f"TSID found no solution: status {solution.status}")
    print(json.dumps(times), flush=True)
