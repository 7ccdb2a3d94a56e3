"""A law, a tool, a source and an output from outside the package, with no change inside it."""

import logging
from pathlib import Path

import numpy as np
import pytest
from support import viscous_law
from support.loop import Loop, rough
from support.viscous_law import Viscous

from compliant_control import CompliantControlError, Controller, load_scenario
from compliant_control.control.arm_pipeline import make_arm_pipeline
from compliant_control.control.pipeline import Pipeline, act, sense
from compliant_control.kernels import ZERO
from compliant_control.model.arm import Arm
from compliant_control.plant.plant import Plant
from compliant_control.task.described import make_surface
from compliant_control.task.tool import RoundTool


@pytest.mark.parametrize(
    "scenario", [rough("three_joint"), load_scenario("geared")], ids=["rigid", "geared"]
)
def test_a_law_from_one_file_is_compiled_and_does_the_task(scenario, caplog):
    with caplog.at_level(logging.WARNING):
        loop = Loop(scenario, law=Viscous(damping=20.0, integral=5.0))
    assert "NumPy" not in caplog.text
    loop.until(lambda: loop.controller.completed or loop.command.fault)
    assert loop.controller.completed, loop.controller.fault_message
    assert loop.force_error() < 0.15 * scenario.force.peak


def test_that_law_takes_over_at_the_touchdown():
    def force_torque(damping):
        loop = Loop(rough("three_joint"), law=Viscous(damping=damping, integral=0.0))
        return loop.until_phase("press").telemetry["force_torque"]

    soft, hard = force_torque(20.0), force_torque(40.0)
    assert np.array_equal(soft[:-1], hard[:-1])
    assert np.abs(soft[-1] - hard[-1]).max() > 0.1


def test_a_law_that_gives_no_number_is_a_fault_that_leaves_the_command_finite():
    law = Viscous(damping=20.0, integral=5.0)
    loop = Loop(rough("three_joint"), law=law).into_slide()
    law.damping = np.nan
    assert loop.run(0.002).command.fault == "internal_error"
    loop.until_rest(5).assert_unloaded_and_still()
    assert np.all(np.abs(loop.telemetry["torque"]) <= loop.controller.arm.torque_limit)


def test_the_manual_shows_that_law():
    manual = Path(__file__).parents[2].joinpath("docs/architecture.md").read_text("utf-8")
    assert Path(viscous_law.__file__).read_text("utf-8").split('"""')[-1].strip() in manual


def test_an_application_takes_no_law():
    with pytest.raises(CompliantControlError, match="law of its own"):
        Controller(load_scenario("juggling"), law=Viscous(damping=20.0, integral=5.0))


class Rod:
    """It reaches 3 cm along its axis."""

    def extent(self, axis, normal):
        return 0.03 * abs(np.dot(axis, normal))

    def feeler(self, axis, normal):
        return ZERO


class Halfway:
    def move(self, mode, estimate, reference):
        reference.job_progress = 0.5


class Positions:
    """It sends where the joints should be."""

    def send(self, mode, estimate, demand, command):
        command.sent[:] = estimate.q[estimate.order]


def test_a_tool_a_source_and_an_output_are_each_one_small_class():
    scenario = load_scenario("six_joint")
    arm, plant = Arm(scenario), Plant(scenario)

    def one_cycle(tool):
        p, evaluate = make_arm_pipeline(
            scenario, arm, make_surface(scenario), tool, Halfway(), None, False
        )
        p = Pipeline(
            **{name: getattr(p, name) for name in Pipeline.__annotations__}
            | {"output": Positions()}
        )
        p.measurement.positions[:] = plant.positions
        sense(p)
        evaluate()
        act(p)
        return p

    point, rod = one_cycle(RoundTool(radius=0.0)), one_cycle(Rod())
    pointing = abs(rod.estimate.dynamics.rotation[:, 2] @ np.array(rod.estimate.contact.normal))
    assert pointing > 0.5
    assert point.estimate.contact.gap - rod.estimate.contact.gap == pytest.approx(0.03 * pointing)
    assert rod.telemetry.named["progress"] == 0.5
    assert rod.command.sent.tolist() == plant.positions.tolist()
