"""Controller and guard together on DDS, against a plant that keeps the last torque for good."""

import signal

import numpy as np
from support.guarded import TARGET, guarded_arm

TASK = {"path.laps": 1000, "control.approach_speed": 0.02, "plant.mass_scale": 1.1}
PATIENT = {"takeover_after": 0.04}
"""Harder on the force than the default, and easier on a loaded machine."""


def peak_force(arm, stamp_ns):
    return arm.since("plant_node", stamp_ns)["row"]["peak_force"].max()


def check_hand_back(arm):
    """The controller goes on from the guard's last torque, and the arm stays where it is."""
    began_ns, heard = arm.now_ns, len(arm.said)
    while not arm.ask("clear_fault"):
        arm.run_for(0.1)
    arm.until(lambda: False in arm.said[heard:])
    arm.run_for(0.3)
    guard, ours = arm.since("guard_node", began_ns), arm.telemetry()
    steps = np.flatnonzero(np.diff(guard["stamp_ns"]) > 0.1e9)
    last = guard[steps[0] if len(steps) else -1]
    after = ours[ours["stamp_ns"] > last["stamp_ns"]]["row"][:20]
    assert np.abs(after["torque"] - last["row"]["torque"]).max() < 0.2
    assert not after["fault"].any()
    position = arm.since("plant_node", began_ns)["row"]["position"]
    assert np.ptp(position, axis=0).max() < 2e-4


def test_a_killed_controller_is_replaced_and_a_new_one_gets_the_arm_back(tmp_path):
    # At 1 kHz, the three nodes fill the one core of a slow machine.
    with guarded_arm(tmp_path, TASK | {"control.rate": 500}, PATIENT) as arm:
        arm.until(lambda: arm.said)
        arm.run_for(0.1)
        assert arm.said == [False] and arm.trace("guard_node") is None
        arm.start_controller()
        arm.slide()
        assert arm.switched[-1]
        killed_ns = arm.hit(signal.SIGKILL)
        arm.come_to_rest()
        assert not arm.switched[-1]
        assert TARGET * 0.9 < peak_force(arm, killed_ns) < 2 * TARGET

        arm.start_controller(autostart=True)
        arm.run_for(0.3)
        assert arm.engaged and arm.status == ("fault", "guard_takeover")
        check_hand_back(arm)


def test_a_frozen_controller_wakes_without_a_fight_and_ctrl_c_ends_at_rest(tmp_path):
    with guarded_arm(tmp_path, TASK | {"control.rate": 250}, PATIENT) as arm:
        arm.start_controller()
        arm.slide()
        frozen_ns = arm.hit(signal.SIGSTOP)
        arm.come_to_rest()
        assert TARGET * 0.9 < peak_force(arm, frozen_ns) < 2 * TARGET

        writers = arm.listen_to_commands()
        woken_ns = arm.hit(signal.SIGCONT)
        arm.run_for(0.5)
        commands = writers()
        guards = {tuple(t) for t in arm.trace("guard_node")["row"]["torque"]}
        assert len(commands) > 50
        # One command may have been on its way out when the process froze.
        assert sum(command not in guards for command in commands) <= 1
        assert arm.engaged and arm.status == ("fault", "guard_takeover")
        assert peak_force(arm, woken_ns) == 0
        check_hand_back(arm)

        arm.slide(0.1)
        interrupted_ns = arm.hit(signal.SIGINT)
        arm.guard.process.send_signal(signal.SIGINT)
        arm.until(lambda: not (arm.guard.running or arm.controller.running))
        assert arm.guard.process.returncode == 0
        assert "Leaving the arm at rest" in arm.guard.output.read_text()
        end_ns = arm.trace("guard_node", last=1)["stamp_ns"][0]
        truth = arm.since("plant_node", interrupted_ns)
        truth = truth[truth["stamp_ns"] <= end_ns]["row"]
        assert truth["peak_force"].max() < 2 * TARGET
        assert truth["force"][-1] == 0 and truth["speed"][-1] < 1e-3
