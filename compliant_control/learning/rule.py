"""The learning rule, on blocks of a pass that overlap by half, in the frequency domain.

    w = Q (b − L e)

b is what feedback added to the correction, and e the force error that was left a lag later. w is
what the learnt correction lacks. Q is a low-pass with no phase. L is the inverse of the arm's
response from correction to force, and is measured: where two passes differ by Δv in their whole
correction and by Δe in their error,

    L = (Σ Δv Δē + λ L₀) / (Σ |Δe|² + λ)

So L is small and has the right phase at the arm's modes. The response changes along the path, so
the sums are over the last few blocks, and over this place in the passes before. λ leaves the first
guess L₀ where the passes differ too little. It mostly does so below the modes too, where passes
that differ by noise would show the feedback's gain and not the arm's. All signals are changes from
one sample to the next, so that no offset leaks into a block.
"""

import math

import numpy as np

from compliant_control.kernels import Array, Matrix

BLOCK = 1.0
"""Seconds."""
HIGHEST = 40.0
"""Hz, at which Q has fallen to a half,"""
HIGHEST_SHARE = 0.3
"""unless this share of the sample rate is lower."""
TRUSTED = 6.0
"""Hz. Above it, L₀ falls away: the arm's modes are there,"""
TRUSTED_LAG = 2.0
"""or the phase of the lag is uncertain, from so many rad on."""
LEADING = 2.0
"""Hz up to which L₀ has a lead."""
PROBE = 0.3
"""The share of the static L that L₀ keeps, so that the second pass shows the response."""
KEPT = 0.4
"""The share of the sums that goes on from one block to the next."""
RECALLED = 0.8
"""The share that goes on from one pass to the next."""
CONFIDENCE = 2.0
"""λ over Σ |Δe|², where L₀ is wholly trusted."""
DOUBT = 0.1
"""The share that counts, of the part of |Δe|² that Δv does not explain."""
NOISE_WEIGHT = 0.25
"""λ, over the sum of |Δe|² that is noise."""
SAME_SPEED = 0.06
"""The share by which two passes may differ in speed, for L to be measured between them."""


class Rule:
    """For samples that are `period` seconds apart, on an arm that answers `lag` seconds late.

    Slow changes are taken to be answered `lead` seconds later still. The path has so many `places`.
    """

    def __init__(self, period: float, lag: float, lead: float, places: int) -> None:
        self.hop = round(BLOCK / 2 / period)
        """Samples from one block to the next."""
        size = 2 * self.hop
        hertz = np.fft.rfftfreq(size, period)
        trusted = min(TRUSTED, TRUSTED_LAG / (2 * np.pi * lag))
        self._window = np.sin(np.pi * (np.arange(size) + 0.5) / size)
        self._low_pass = 1 / (1 + (hertz / min(HIGHEST, HIGHEST_SHARE / period)) ** 8)
        trust = 1 / (1 + (hertz / trusted) ** 4)
        leading = np.exp(2j * np.pi * hertz * lead / (1 + (hertz / LEADING) ** 2))
        self._guess = (PROBE + (1 - PROBE) * trust) * leading
        self._confidence = CONFIDENCE * trust**2
        self._white = 4 * np.sin(np.pi * period * np.maximum(hertz, hertz[1])) ** 2
        self._band = int(np.sum(self._low_pass > 0.5))
        self._sums = np.zeros((3, len(hertz)), complex)  # Σ Δv Δē, Σ |Δe|² and Σ |Δv|².
        self._recent = self._sums.copy()  # Their part that is of this pass.
        self.recalled = np.zeros((places, *self._sums.shape), complex)
        """Their part that is of earlier passes, for each place."""
        self._block = np.zeros((5, size))
        self._tail = np.zeros((2, self.hop))
        self._spectra = np.zeros((5, len(hertz)), complex)

    def begin(self) -> None:
        """A slide begins."""
        for memory in (self._block, self._tail, self._recent):
            memory.fill(0.0)

    def take(self, samples: Matrix, place: int) -> None:
        """A hop of rows: the changes of b, e, Δv and Δe, and then e itself."""
        self._block[:, : self.hop] = self._block[:, self.hop :]
        self._block[:, self.hop :] = samples
        self._spectra = np.fft.rfft(self._block * self._window)
        products = self._spectra[[2, 3, 2]] * self._spectra[[3, 3, 2]].conj()
        self._recent = KEPT * self._recent + products
        self._sums = self._recent + self.recalled[place]
        self.recalled[place] = RECALLED * (self.recalled[place] + products)

    def inverse(self, static: float) -> Array:
        """L, for an arm whose L is `static` at rest."""
        cross = self._sums[0]
        power, given = self._sums[1:].real
        noise = np.sort((power / self._white)[: self._band])[self._band // 4] * self._white
        weight = NOISE_WEIGHT * noise + self._confidence * power + 1e-30
        explained = np.abs(cross) ** 2 / (given + 1e-60)
        power = explained + DOUBT * (power - explained)
        inverse = (cross + weight * static * self._guess) / (power + weight)
        inverse[0] = static
        return np.asarray(inverse)

    def give(self, inverse: Array) -> Matrix:
        """For the hop before the one that was last taken: the changes of w, and Q e."""
        spectra = self._spectra[[0, 4]]
        spectra[0] -= inverse * self._spectra[1]
        block = np.fft.irfft(self._low_pass * spectra) * self._window
        done = self._tail + block[:, : self.hop]
        self._tail = block[:, self.hop :]
        return np.asarray(done)


class LastPass:
    """What the last pass did at each node, to tell how this one differs."""

    def __init__(self, nodes: int, step: float) -> None:
        self.seen = np.zeros((3, nodes))
        """The changes from sample to sample of the distance, the correction and the error."""
        self._step = step

    def differences(self, distance: Array, changes: Matrix) -> Matrix:
        """Δv and Δe, from the changes of v and e. They are zero where the speed was another."""
        middle = (distance[1:] + distance[:-1]) / 2
        nodes = np.arange(math.ceil(distance[0] / self._step), math.ceil(distance[-1] / self._step))
        if len(nodes) == 0:
            return np.zeros((2, len(middle)))
        along = nodes * self._step
        places = nodes % self.seen.shape[1]
        now = np.array([np.interp(along, middle, row) for row in (np.diff(distance), *changes)])
        differences = now - self.seen[:, places]
        self.seen[:, places] = now
        differences *= np.abs(differences[0]) < SAME_SPEED * now[0]
        return np.array([np.interp(middle, along, row) for row in differences[1:]])
