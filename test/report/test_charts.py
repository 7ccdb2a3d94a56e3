"""Plots in space open with their content in view."""

import numpy as np
import pytest

from compliant_control.report.charts import chart_3d, xyz


@pytest.mark.parametrize("height", [0.0, 0.001, 0.3])
def test_a_part_fits_the_picture_to_scale_however_flat_it_is(height):
    corners = np.array([[0.4, -0.1, 0.2], [0.7, 0.1, 0.2 + height]])
    scene = chart_3d([xyz(corners)], 600, np.array([0.0, 0, 1]))["layout"]["scene"]
    box, eye = (np.array([*v.values()]) for v in (scene["aspectratio"], scene["camera"]["eye"]))
    low, high = np.array([scene[f"{name}axis"]["range"] for name in "xyz"]).T
    assert np.all((low < corners) & (corners < high))
    assert box / box[0] == pytest.approx((high - low) / (high - low)[0])
    assert np.linalg.norm(box) / 2 < np.sin(np.radians(45 / 2)) * np.linalg.norm(eye)
