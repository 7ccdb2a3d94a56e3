from threading import Event, Thread

import numpy as np
import pytest

from compliant_control.ros.runtime.ring import Ring


def test_rows_come_once_in_order_and_an_overflow_loses_the_oldest():
    source = np.zeros(2)
    ring = Ring(source, np.dtype([("x", float, 2)]), capacity=8)

    def through(numbers):
        for number in numbers:
            source[:] = number
            ring.push(number, 0.0, 0.0, 0)
        cycles = ring.drain()
        assert cycles["row"]["x"][:, 1].tolist() == cycles["stamp_ns"].tolist()
        return cycles["stamp_ns"].tolist()

    assert through(range(5)) + through([]) + through(range(5, 11)) == [*range(11)]
    assert (through(range(11, 31)), ring.lost) == ([*range(24, 31)], 13)


def test_a_reader_is_woken_by_the_row_that_fills_a_batch():
    ring = Ring(np.zeros(1), np.dtype(float))
    ring.batch, woken = 3, []
    for number in range(8):
        ring.push(number, 0.0, 0.0, 0)
        if ring.wait(0):
            woken.append(ring.drain()["stamp_ns"].tolist())
    assert woken == [[0, 1, 2], [3, 4, 5]]


@pytest.mark.parametrize(("periods", "waits"), [(0.1, False), (0.9, True), (3, False)])
def test_a_reader_waits_only_for_a_writer_that_is_soon_due(periods, waits):
    ring = Ring(np.zeros(1), np.dtype(float))
    ring.period_ns, done = 100 * 10**9, Event()

    def write():
        while not done.wait(0.001):
            ring.push(0, 0.0, 100 * periods, 0)

    ring.push(0, 0.0, 100 * periods, 0)
    writer = Thread(target=write)
    writer.start()
    waited = ring.give_way()
    done.set()
    writer.join()
    assert waited == waits
