import pytest

from compliant_control.ros.guard.protocol import shortest_silence_ns, tolerated_states
from compliant_control.ros.guard.silence import Silence


def silence_at(rate):
    silence = Silence(tolerated_states(rate), shortest_silence_ns(rate))
    silence.command()
    return silence


@pytest.mark.parametrize(("rate", "milliseconds"), [(1000, 11), (500, 12), (250, 16)])
def test_from_the_last_command_to_the_takeover(rate, milliseconds):
    silence, period_ns = silence_at(rate), 10**9 // rate
    states = next(n for n in range(1, 100) if silence.too_long(n * period_ns))
    assert states * period_ns == milliseconds * 10**6


def test_nothing_counts_before_the_first_command():
    silence = Silence(3, 0)
    silence.sign_of_life()
    assert not any(silence.too_long(n * 10**6) for n in range(100))


@pytest.mark.parametrize("rate", [1000, 500, 250])
def test_neither_a_stall_nor_the_burst_after_it_counts(rate):
    silence = silence_at(rate)
    assert not silence.too_long(0)
    assert not any(silence.too_long(10**9 + n * 10**4) for n in range(100))
    silence.command()
    assert not any(silence.too_long(n * 10**9) for n in (2, 3, 4))


def test_a_sign_of_life_gives_a_whole_timeout():
    silence = silence_at(1000)
    assert not any(silence.too_long(n * 10**6) for n in range(10))
    silence.sign_of_life()
    assert [silence.too_long(n * 10**6) for n in range(10, 21)] == [False] * 10 + [True]
