"""A controller notices that its guard has died, in lockstep on DDS."""

from diagnostic_msgs.msg import DiagnosticStatus
from support.guarded import guarded_arm_in_lockstep

GONE = "The guard has gone"


def kill_the_guard(arm):
    arm.until(lambda: arm.health("guard_node").message == "Watching")
    arm.guard.process.kill()
    arm.until(lambda: GONE in arm.health().message and f"[WARN] {GONE}" in arm.log)


def test_a_required_guard_that_dies_stops_the_job_until_there_is_one_other(tmp_path):
    with guarded_arm_in_lockstep(tmp_path, {}) as arm:
        arm.start_controller()
        arm.slide()
        kill_the_guard(arm)
        arm.until(lambda: arm.status == ("fault", "guard_lost"))
        arm.until(lambda: arm.ask("clear_fault"))
        arm.until(lambda: arm.status == ("hold", None))
        assert arm.bench.newest("plant_node")["force"] == 0
        answer = arm.bench.ask("start")
        assert not answer.success and GONE in answer.message

        arm.start_guard(trace="")
        arm.until(lambda: GONE not in arm.health().message)
        assert arm.ask("start")

        guard = arm.guard
        arm.start_guard(trace="", claim_after=30)
        arm.until(lambda: not arm.guard.running)
        assert f"process {guard.process.pid} on" in arm.guard.refusal
        assert guard.running and arm.status[1] is None


def test_a_guard_that_is_not_required_is_missed_with_a_warning(tmp_path):
    with guarded_arm_in_lockstep(tmp_path, {}) as arm:
        arm.until(lambda: arm.health("guard_node"))
        arm.start_controller(require_guard=False)
        arm.slide()
        kill_the_guard(arm)
        arm.run_for(0.2)
        assert arm.health().level == DiagnosticStatus.WARN
        assert arm.status == ("slide", None)
