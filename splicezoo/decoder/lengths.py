"""Scores that depend on a segment's length."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from splicezoo.decoder.states import MAX_INTRON
from splicezoo.genome.bases import Float64s, Positions
from splicezoo.genome.transcripts import MIN_INTRON

INTRON_KNOTS = np.geomspace(MIN_INTRON, MAX_INTRON, 160).round(2)
BIN_LENGTHS = np.unique(np.append(0, np.geomspace(1, MAX_INTRON, 2500).round().astype(np.int64)))
"""The decoder looks its scores up at these lengths: every short one, and then in steps of half a per cent."""
LENGTH_BINS = np.arange(len(BIN_LENGTHS), dtype=np.int16).repeat(np.diff(BIN_LENGTHS, append=MAX_INTRON + 1))


@dataclass(frozen=True)
class Curve:
    """Straight lines between knots on a logarithmic scale of length, and level beyond them."""

    lengths: Sequence[float]
    values: Sequence[float]

    def at(self, lengths: Positions) -> Float64s:
        return np.asarray(np.interp(np.log(lengths.clip(1)), np.log(self.lengths), self.values))


class IntronLengths(Curve):
    """A smoothed distribution. Its values are the log density of log length."""

    @classmethod
    def learn(cls, lengths: Positions, weights: Float64s | None = None) -> Self:
        knots = np.log(INTRON_KNOTS)
        step = (knots[-1] - knots[0]) / (len(knots) - 1)
        edges = np.append(knots, knots[-1] + step) - step / 2
        shares = np.histogram(np.log(lengths), edges, weights=weights)[0].astype(np.float64)
        shares /= max(shares.sum(), 1e-9)
        density = np.full(len(knots), 1e-4 / len(knots))
        # A narrow kernel keeps the sharp peak of short introns; a wide one fills the sparse tail.
        for share, width in ((0.9, 0.5 * max(len(lengths), 1) ** -0.2), (0.1, 0.5)):
            kernel = np.exp(-0.5 * ((knots[:, None] - knots) / width) ** 2)
            density += share * (kernel / kernel.sum(axis=0)) @ shares
        return cls(INTRON_KNOTS.tolist(), np.log(density / density.sum() / step).round(3).tolist())

    @cached_property
    def probabilities(self) -> Float64s:
        """Indexed by length."""
        lengths = np.arange(MIN_INTRON, MAX_INTRON + 1)
        density = np.exp(self.at(lengths).clip(-300, 300)) / lengths
        return np.append(np.zeros(MIN_INTRON), density / density.sum())

    @cached_property
    def scores(self) -> Float64s:
        """Two rows over `BIN_LENGTHS`: the log probability less the mean one, and the log chance of a longer intron."""
        logs = np.log(self.probabilities + 1e-300)
        longer = np.cumsum(self.probabilities[::-1])[::-1]
        return np.stack([logs - self.probabilities @ logs, np.log(longer + 1e-300)])[:, BIN_LENGTHS]

    def quantile(self, share: float) -> int:
        return int(np.searchsorted(np.cumsum(self.probabilities), share))
