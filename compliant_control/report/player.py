"""Plays a film in a viewer: a time slider, a play button, and a plot that follows them."""

import time
from typing import NoReturn

import numpy as np

from compliant_control.report.charts import BLUE, SKY
from compliant_control.report.scene import Film
from compliant_control.report.thinning import keep_peaks
from compliant_control.report.viewer import Viewer

FRAME_PERIOD = 1 / 30
"""Seconds between frames."""
PLOT_POINTS = 400
"""The most samples in the plot, which is sent again with each frame."""
SPEEDS = {"0.1 ×": 0.1, "0.5 ×": 0.5, "1 ×": 1.0, "2 ×": 2.0, "10 ×": 10.0}


class Player:
    """The browser only sets the controls. All drawing is done by `advance`, in one thread."""

    def __init__(self, viewer: Viewer, film: Film, *, playing: bool) -> None:
        self._viewer = viewer
        self._film = film
        self._playing = playing
        self._shown = -1
        self._end = max(float(np.ceil(film.times[-1] * 1e3) / 1e3), 1e-3)
        gui = viewer.server.gui
        self._slider = gui.add_slider("Time (s)", 0.0, self._end, 1e-3, 0.0)
        self._button = gui.add_button("Play")
        self._button.on_click(self._toggle)
        self._speed = gui.add_dropdown("Speed", list(SPEEDS), initial_value="1 ×")
        self._plotted = keep_peaks(film.trace, PLOT_POINTS)
        self._plot = gui.add_uplot(
            self._plot_data(0),
            ({}, {"stroke": SKY}, {"stroke": BLUE, "width": 2}),
            title=film.trace_name,
            scales={"x": {"time": False}},
            legend={"show": False},
            aspect=1.4,
        )
        viewer.say(film.caption)
        self.advance(0.0)

    def run(self) -> NoReturn:
        """Until Ctrl-C."""
        last = time.monotonic()
        while True:
            time.sleep(FRAME_PERIOD)
            now = time.monotonic()
            self.advance(now - last if self._viewer.server.get_clients() else 0.0)
            last = now

    def advance(self, seconds: float) -> None:
        """Let so much real time pass, and draw the moment that the slider then shows."""
        if self._playing and seconds:
            now = min(self._slider.value + seconds * SPEEDS[self._speed.value], self._end)
            self._slider.value = round(now, 3)
            if now >= self._end:
                self._playing = False
        self._button.label = "Pause" if self._playing else "Play"
        index = int(np.searchsorted(self._film.times[1:], self._slider.value + 1e-6))
        if index != self._shown:
            self._shown = index
            self._viewer.show(self._film.frame(index))
            self._plot.data = self._plot_data(index)

    def _toggle(self, _: object) -> None:
        if self._slider.value >= self._end:
            self._slider.value = 0.0
        self._playing = not self._playing

    def _plot_data(self, index: int) -> tuple[np.ndarray, ...]:
        kept = self._plotted
        values = np.nan_to_num(self._film.trace[kept], posinf=0.0, neginf=0.0)
        return self._film.times[kept], values, np.where(kept <= index, values, np.nan)
