"""When the guard gives the arm back to its driver."""

from compliant_control.ros.driver.handover import NEEDS_DRIVER, Handover
from compliant_control.ros.driver.manager import Manager
from compliant_control.ros.guard.loop import GuardLoop
from compliant_control.ros.runtime.process import Process

BLIND = 0.5
"""Seconds without joint states. A controller that lives has handed the arm back by then."""


class GuardCustody(Handover):
    """The guard's handover. It never takes the arm, and does nothing before the first command."""

    def __init__(self, process: Process, loop: GuardLoop) -> None:
        controller = loop.controller
        super().__init__(process, controller.scenario.driver, controller.joint_names, loop.topic)
        self._loop = loop

    def _changed(self, manager: Manager) -> None:
        self._loop.obeyed = self.obeyed

    def _decide(self) -> None:
        loop = self._loop
        if not loop.silence.armed:
            return
        if self._leaving:
            self.try_to_give_back("the guard is ending", at_once=True)
            self.left.set()
        elif loop.pacer.silent * loop.pacer.period_ns > BLIND * 1e9:
            self.try_to_give_back("its joint states are lost")
        elif loop.engaged and loop.controller.needs_driver:  # Else the controller sees to it.
            self.try_to_give_back(NEEDS_DRIVER)
        elif loop.rests:
            self.try_to_give_back("the guard has brought it to rest")
