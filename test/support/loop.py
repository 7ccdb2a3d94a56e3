"""A closed loop whose measurements and commands a test can meddle with."""

import numpy as np
from support.arms import arm_scenario

from compliant_control import Controller
from compliant_control.control.phases import PHASES
from compliant_control.control.telemetry import row_dtype
from compliant_control.model.arm import Arm
from compliant_control.plant.plant import Plant
from compliant_control.plant.truth import TRUTH_DTYPE
from compliant_control.scenario import changed

ROUGH = {
    "plant.mass_scale": 1.2,
    "plant.joint_friction": 1.0,
    "plant.delay": 0.002,
    "plant.force_noise": 0.1,
    "plant.velocity_noise": 0.0005,
    "plant.surface_offset": [0, 0, 0.002],
}


def rough(arm, overrides=None):
    """An arm on its sphere, under the benchmark's rough condition."""
    scenario = arm_scenario(arm, overrides=ROUGH)
    if arm != "three_joint":
        friction = 0.005 * Arm(scenario).torque_limit
        scenario = changed(scenario, {"plant.joint_friction": friction.tolist()})
    return changed(scenario, overrides or {})


class Loop:
    """`meddle` maps (time, positions, velocities, wrench) to what the controller is given, and
    `measure` does the same for the motion of the base.

    `push` is a torque on the joints from outside. `truth` is the plant's scenario, if it differs.
    """

    def __init__(self, scenario, truth=None, **options):
        self.controller = Controller(scenario, **options)
        self.plant = Plant(truth or scenario)
        self.meddle, self.push = None, 0.0
        self.measure = lambda motion: motion
        self.command = None
        self._rows, self._truths = [], []

    def step(self):
        plant = self.plant
        inputs = plant.time, plant.positions.copy(), plant.velocities.copy(), plant.wrench.copy()
        self.controller.note_motion(self.measure(plant.motion.copy()))
        self.command = self.controller.step(*(self.meddle(*inputs) if self.meddle else inputs))
        self._rows.append(self.controller.telemetry.copy())
        self._truths.append(plant.truth.copy())
        plant.advance(self.command.sent + self.push)

    def run(self, seconds):
        for _ in range(round(seconds / self.plant.period)):
            self.step()
        return self

    def until(self, condition, seconds=60):
        for _ in range(round(seconds / self.plant.period)):
            self.step()
            if condition():
                return self
        raise AssertionError(f"Not within {seconds} s: {self.command}")

    def until_phase(self, phase):
        self.until(lambda: self.command.phase in (phase, "fault"))
        assert self.command.phase == phase, self.controller.fault_message
        return self

    def into_slide(self):
        return self.until_phase("slide").run(1.0)

    def until_rest(self, seconds=60):
        return self.until(lambda: self.controller.at_rest, seconds)

    def until_fault(self):
        """The fault's name, once its response has unloaded the tool and stopped the arm."""
        self.until(lambda: self.command.fault or self.controller.completed).until_rest(5)
        self.assert_unloaded_and_still()
        return self.command.fault

    def worst_until_fault(self, seconds=1200):
        """The peak force, with the fault's response, and how far the tool has climbed before it.

        The path must be level. It keeps few rows, so the run may be long.
        """
        start = self.truth["position"][-1, 2]
        force = 0.0
        climb = 0.0
        while not self.command.fault and self.plant.time < seconds:
            truth = self.forget().run(5).truth
            sound = self.telemetry["phase"] != PHASES.index("fault")
            force = max(force, truth["peak_force"].max())
            climb = np.max(truth["position"][sound, 2] - start, initial=climb)
        return max(force, self.forget().run(2).peak_force), climb

    def hand_to_guard(self):
        """Replace the controller by a guard that has watched the run so far."""
        guard = Controller(self.controller.scenario, autostart=False)
        guard.stand_by()
        for row in self.telemetry:
            guard.step(row["time"], row["positions"], row["velocities"], row["wrench"])
            guard.note_applied(row["torque"])
        guard.take_over()
        self.controller = guard
        return self

    def forget(self):
        self._rows, self._truths = [], []
        return self

    @property
    def telemetry(self):
        return np.array(self._rows).view(row_dtype(len(self.controller.joint_names)))[:, 0]

    @property
    def truth(self):
        return np.array(self._truths).view(TRUTH_DTYPE)[:, 0]

    @property
    def peak_force(self):
        return self.truth["peak_force"].max()

    @property
    def phases(self):
        """In order, each stay once."""
        codes = self.telemetry["phase"].astype(int)
        return [PHASES[code] for code in codes[np.append(True, np.diff(codes) != 0)]]

    def force_error(self):
        """RMS, of the true force while sliding."""
        rows = self.telemetry
        error = (self.truth["force"] - rows["force_target"])[rows["phase"] == PHASES.index("slide")]
        return np.sqrt(np.mean(error**2))

    def assert_unloaded_and_still(self):
        last = self.run(0.5).truth[-100:]
        assert last["peak_force"].max() == 0
        assert last["speed"].max() < 0.002
