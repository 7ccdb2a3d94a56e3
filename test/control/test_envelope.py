"""The envelope bounds what no monitor sees. Each run is set against one with the bound lifted."""

import pytest
from support.mishaps import TARGET, Mishap, cell_of


def envelope_of(cell):
    return cell.controller.system.pipeline.output.envelope


def run(cell, seconds, bounded):
    envelope = envelope_of(cell)
    if not bounded:
        envelope.force = envelope.push = 1e6
    for _ in range(round(seconds / cell.plant.period)):
        if not bounded:
            envelope.tank = 1.0
        cell.step()
    return cell


@pytest.mark.parametrize("arm", ["rigid", "franka", "ur"])
def test_a_sensor_that_reads_a_third_with_its_monitor_off(arm):
    def peak(bounded):
        cell = cell_of(arm).begin(Mishap("wrench", "gain", 0.3))
        cell.controller.system.pipeline.supervisor.monitor.sensor.disagreement = 1e6
        return run(cell.until_phase("press"), 4, bounded).peak_force

    assert peak(True) < 3 * TARGET < peak(False)


@pytest.mark.parametrize("guard", [False, True], ids=["controller", "guard"])
@pytest.mark.parametrize(("arm", "seconds"), [("rigid", 0.03), ("franka", 0.06)])
def test_late_states_that_feed_a_swing_in_the_response_to_a_fault(arm, seconds, guard):
    def swing(bounded):
        late = Mishap("states", "late", seconds)
        cell = cell_of(arm, mishaps=[late]).into_slide()
        if guard:
            cell.hand_to_guard()
        else:
            cell.controller.trip("overrun")
        cell.run(0.1).forget().begin(late)
        return run(cell, 2, bounded).truth["speed"].max()

    assert swing(True) < 0.5 < swing(False)


@pytest.mark.parametrize(("arm", "delay"), [("rigid", 0.02), ("franka", 0.04)])
def test_a_driver_that_is_far_slower_than_told_is_a_runaway_and_gets_the_arm_back(arm, delay):
    cell = cell_of(arm, {"plant.delay": delay, "driver.delay": 0.002}, manager=True)
    assert cell.until(lambda: cell.handed_back, 5).command.fault == "runaway"
    cell.run(1).assert_unloaded_and_still()
