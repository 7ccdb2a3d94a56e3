import numpy as np
import pytest
from support.bags import EPOCH, MS

from compliant_control.recording.stamps import TimeLine, Times

TICKS = np.arange(200)
EVEN = EPOCH + TICKS * MS
LATE = EVEN + np.random.default_rng(0).integers(0, MS // 2, len(TICKS))


def with_values(**changes):
    stamps = EVEN.copy()
    for index, value in changes.items():
        stamps[int(index[1:])] = value
    return stamps


STAMPS = {
    "sound": EVEN,
    "from zero": TICKS * MS,
    "some zero": with_values(_0=0, _50=0, _51=0, _199=0),
    "repeated": EPOCH + TICKS // 10 * 10 * MS,
    "one early": with_values(_70=EVEN[20]),
    "one far ahead": with_values(_70=2 * EPOCH),
    "swapped": with_values(_70=EVEN[71], _71=EVEN[70]),
    "looping": EPOCH + TICKS % 80 * MS,
    "clock set ahead": EVEN + (TICKS > 90) * 3600 * 10**9,
}


@pytest.mark.parametrize("stamps", STAMPS.values(), ids=STAMPS)
def test_bad_stamps_give_the_true_times_and_keep_a_slower_topic_aligned(stamps):
    line = TimeLine(Times(stamps, LATE), 1.0)
    assert line.time == pytest.approx(TICKS / 1000, abs=1e-9)
    placed = line.place(Times(stamps[::4], LATE[::4] + MS // 10))
    assert placed == pytest.approx(
        TICKS[::4] / 1000, abs=2.1e-3 if stamps is STAMPS["repeated"] else 3e-4
    )


@pytest.mark.parametrize("stamp", [0, EPOCH])
def test_stamps_that_never_advance_give_way_to_the_recorded_times(stamp):
    line = TimeLine(Times(0 * TICKS + stamp, LATE), 1.0)
    assert line.time == pytest.approx((LATE - LATE[0]) * 1e-9)


def test_with_no_times_at_all_the_period_is_used():
    assert TimeLine(Times(0 * TICKS, 0 * TICKS), 0.002).time == pytest.approx(TICKS * 0.002)


def test_a_real_gap_stays():
    stamps = EVEN + (TICKS >= 100) * 5 * 10**9
    assert np.diff(TimeLine(Times(stamps, stamps), 1.0).time).max() == pytest.approx(5.001)


def test_a_late_topic_is_placed_by_stamp_and_one_on_another_clock_by_arrival():
    line = TimeLine(Times(EVEN, EVEN), 1.0)
    assert line.place(Times(EVEN, EVEN + 30 * MS)) == pytest.approx(TICKS / 1000)
    assert line.place(Times(EVEN, EVEN + 9000 * MS)) == pytest.approx(TICKS / 1000)
    assert line.place(Times(TICKS * MS + 5, EVEN)) == pytest.approx(TICKS / 1000)
