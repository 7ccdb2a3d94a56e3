"""What the stages that carry a load pass on."""

from dataclasses import dataclass

from compliant_control.applications.estimator import ApplicationEstimate
from compliant_control.applications.shared_load.grasp import Grasp
from compliant_control.applications.shared_load.law import Goal
from compliant_control.control.supervision.latch import ALL_WELL, Finding
from compliant_control.kernels import Array, Matrix

MASS, FRICTION_USED = range(2)
"""In the telemetry's `extra`, as estimated."""


class LoadEstimate(ApplicationEstimate):
    """The arms and the load as one system, and how well it is gripped."""

    grasp: Grasp
    inertia: Matrix  # M, with the load.
    bias: Array  # h, likewise.
    disturbance: Array  # r
    trusted_v: Array  # v, or zero if a stop has no fresh reading to go by.
    mass: float  # Of the load.
    squeeze: float = 0.0
    friction_used: float = 0.0
    has_load: bool = True
    empty: bool = False  # The gap between the fingers is not the load's.
    dropped: bool = False  # That has just been found.
    listens: bool = True  # The sensor is believed, and there is a load for it to sense.
    doubt: Finding = ALL_WELL  # What has just put the sensor in doubt.


@dataclass
class LoadReference:
    """Where the load should be, and how hard to squeeze it."""

    goal: Goal
    squeeze: float
    speed: float = 0.0
    progress: float = 0.0
    arrived: bool = False
