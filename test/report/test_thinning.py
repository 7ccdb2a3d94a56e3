import numpy as np
import pytest

from compliant_control.report.thinning import keep_peaks


@pytest.mark.parametrize("length", [101, 1000, 99_991])
def test_single_samples_that_stand_out_are_kept(length):
    values = np.random.default_rng(length).normal(size=length)
    peaks = [3, length // 3, length // 2, length - 2]
    values[peaks] = [50, -40, 30, -20]
    kept = keep_peaks(values, 100)
    assert len(kept) <= 100
    assert (np.diff(kept) > 0).all()
    assert {0, *peaks, length - 1} <= set(kept)


def test_a_short_series_is_left_whole():
    assert keep_peaks(np.zeros(5), 5).tolist() == [0, 1, 2, 3, 4]


def test_a_gap_stays_a_gap_and_hides_no_peak():
    values = np.ones(10_000)
    values[4010:6000], values[4005] = np.nan, 9
    kept = keep_peaks(values, 100)
    assert 4005 in kept
    assert np.isnan(values[kept]).any()
