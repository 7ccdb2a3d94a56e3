"""The spectra of the strokes in which the arm was shaken, and its measured frequency response."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.signal import detrend, get_window

from compliant_control.identification.log import Log
from compliant_control.kernels import Array, Matrix

WINDOW = 0.9
"""Seconds. Over more, the arm's inertia changes too much."""
SHAKEN = 0.4
"""The share of the strongest stroke's shaking from which a stroke counts as shaken."""
CONTRAST = 2.5
"""The least ratio of that shaking to the calmest stroke's."""


@dataclass(frozen=True)
class Spectra:
    """Each is complex, by window, frequency and joint."""

    hertz: Array
    command: Any
    q: Any
    v: Any
    """As reported, or NaN."""
    poses: Matrix
    """The middle of each window."""
    shift: float
    """Seconds by which the commands' windows are earlier, so that a long lag does not leak."""

    @property
    def s(self) -> Any:
        """The Laplace variable at each frequency."""
        return 2j * np.pi * self.hertz

    def response(self, windows: slice = slice(None)) -> Any:
        """From the commands to the positions, by frequency: the H₁ estimate over three lines."""

        def density(signal: Any) -> Any:
            lines = np.einsum("wfi,wfj->fij", signal[windows], self.command[windows].conj())
            padded = np.pad(lines, [(1, 1), (0, 0), (0, 0)])
            return padded[:-2] / 4 + lines + padded[2:] / 4

        aligned = density(self.q) @ np.linalg.pinv(density(self.command), 1e-12)
        return aligned * np.exp(-self.s * self.shift)[:, None, None]

    def velocity_lag(self) -> float | None:
        """Seconds by which the reported velocities lag the positions, if there are any."""
        low = self.hertz < 25
        cross = np.sum(self.v * (self.s[:, None] * self.q).conj(), axis=(0, 2))[low]
        if not (np.isfinite(cross).all() and cross.any()):
            return None
        return max(float(np.median(-np.angle(cross) / self.s.imag[low])), 0.0)


def shaken_strokes(log: Log, strokes: list[slice], lowest: float) -> list[slice]:
    """Those whose commands hold much more above `lowest` Hz than the others'."""
    if not strokes:
        return []
    rough = log.command - log.smooth(log.command, 3 * lowest)
    sizes = np.array([rough[stroke].std(axis=0) for stroke in strokes]) + 1e-15
    levels = np.median(sizes / sizes.max(axis=0), axis=1)
    if levels.max() < CONTRAST * levels.min():
        return []
    long_enough = [(stroke.stop - stroke.start) * log.period >= WINDOW for stroke in strokes]
    return [strokes[i] for i in np.flatnonzero((levels > SHAKEN * levels.max()) & long_enough)]


def take_spectra(log: Log, strokes: list[slice], band: tuple[float, float], lag: float) -> Spectra:
    """In windows that overlap by about half, between two frequencies in Hz."""
    length = int(WINDOW / log.period)
    starts = [
        np.linspace(s.start, s.stop - length, round(2 * (s.stop - s.start) / length) - 1, dtype=int)
        for s in strokes
    ]
    rows = np.concatenate(starts)[:, None] + np.arange(length)
    hertz = np.fft.rfftfreq(length, log.period)
    lines = (hertz > band[0]) & (hertz < band[1])
    window = get_window("hann", length)[:, None]

    def spectrum(signal: Matrix) -> Any:
        if not np.isfinite(signal[rows]).all():
            return np.full((len(rows), lines.sum(), signal.shape[1]), np.nan)
        return np.fft.rfft(window * detrend(signal[rows], axis=1), axis=1)[:, lines]

    cycles = round(lag / log.period)
    command, q, v = map(spectrum, (np.roll(log.command, cycles, axis=0), log.q, log.v))
    poses = log.q[rows].mean(axis=1)
    return Spectra(hertz[lines].astype(float), command, q, v, poses, cycles * log.period)
