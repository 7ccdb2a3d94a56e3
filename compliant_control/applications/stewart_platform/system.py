"""The platform's pipeline."""

import numpy as np

from compliant_control.applications.estimator import estimate_fields
from compliant_control.applications.stewart_platform import stages
from compliant_control.applications.stewart_platform.base_filter import BaseFilter
from compliant_control.applications.stewart_platform.dynamics import PlatformDynamics
from compliant_control.applications.stewart_platform.laws import Law, Reference
from compliant_control.applications.stewart_platform.mechanism import (
    JOINT_NAMES,
    STROKE,
    Mechanism,
    settings_of,
)
from compliant_control.applications.stewart_platform.stopping import StrokeGuard
from compliant_control.applications.system import ApplicationSystem
from compliant_control.control.gains import latency
from compliant_control.control.output.effort import make_effort, torque_rate
from compliant_control.control.signals import Mode
from compliant_control.scenario import Scenario


class System(ApplicationSystem):
    """`arm` is one leg."""

    def __init__(self, scenario: Scenario, shadow: bool) -> None:
        settings = settings_of(scenario)
        dynamics = PlatformDynamics(scenario)
        self.arm = leg = dynamics.mechanism.leg
        law = stopper = Law(scenario, dynamics, uses_dynamics=True)
        if settings.law == "inverse_kinematics":
            law = Law(scenario, dynamics, uses_dynamics=False)
        estimate = stages.PlatformEstimate(
            mechanism=dynamics.mechanism, **estimate_fields(scenario, np.arange(6))
        )
        estimate.gravity[:] = law.weight
        limit, rate, speed = (
            np.full(6, each[STROKE])
            for each in (leg.torque_limit, torque_rate(scenario, leg), leg.speed_limit)
        )
        super().__init__(
            scenario,
            JOINT_NAMES,
            make_effort(scenario, limit, rate),
            estimator=stages.PlatformEstimator(
                BaseFilter(np.array(scenario.robot.gravity)), scenario.limits.timeout
            ),
            estimate=estimate,
            supervisor=stages.PlatformSupervisor(StrokeGuard(law, latency(scenario)), speed),
            mode=Mode(shadow=shadow),
            generator=stages.PlatformGenerator(Mechanism(scenario), settings.duration),
            reference=stages.PlatformReference(np.zeros((2, 6)), Reference(*np.zeros((3, 6)))),
            law=stages.PlatformLaw(law, stopper),
            recorder=stages.PlatformRecorder(),
        )

    @property
    def longest_run(self) -> float:
        return settings_of(self.scenario).duration + 10.0
