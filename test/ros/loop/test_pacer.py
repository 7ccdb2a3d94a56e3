import pytest

from compliant_control.ros.loop.pacer import Pacer

MS = 1_000_000


def offer(pacer, stamps):
    used = []
    for stamp in stamps:
        if pacer.wants(stamp):
            pacer.used(stamp, stamp)
            used.append(stamp)
    return used


@pytest.mark.parametrize("factor", [1, 2, 4, 8])
def test_faster_states_are_used_one_a_period(factor):
    pacer = Pacer(MS, 50 * MS)
    used = offer(pacer, range(0, 1000 * MS, MS // factor))
    assert (sum(stamp >= 500 * MS for stamp in used), pacer.missed) == (500, 0)


def test_jitter_drops_nothing_and_repeats_are_ignored():
    stamps = [k * MS + k % 2 * MS // 3 for k in range(100)]
    assert offer(Pacer(MS, 50 * MS), sorted(stamps * 2)) == stamps


def test_a_missed_period_counts_once_and_a_clock_jump_is_not_a_million_misses():
    pacer = Pacer(MS, 50 * MS)
    pacer.used(0, 0)
    pacer.expired(pacer.deadline_ns)
    pacer.used(5 * MS, 5 * MS)
    assert pacer.missed == 4
    pacer.used(10**6 * MS, 6 * MS)
    assert pacer.missed <= 5


def test_input_is_stale_by_deadlines_not_by_time():
    pacer = Pacer(MS, 3 * MS)
    pacer.used(0, 0)
    pacer.expired(1000 * MS)
    assert (pacer.stale, pacer.deadline_ns) == (False, 1001 * MS)
    pacer.expired(1001 * MS)
    pacer.expired(1002 * MS)
    assert pacer.stale
