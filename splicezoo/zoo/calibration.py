"""What turns a network's logits into probabilities at a genome's prevalence of sites."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from splicezoo.genome.bases import Float64s, Positions
from splicezoo.genome.candidates import DONOR
from splicezoo.genome.transcripts import MIN_INTRON

MAX_INTRON = 250_000
_KNOTS = np.linspace(np.log(MIN_INTRON), np.log(MAX_INTRON), 160)
_EPSILON, _MAX_WEIGHT = 1e-4, 1e6
START_FEATURES = 63
NEIGHBOURHOODS = (60, 500, 3_000, 15_000)
"""Distances within which other likely sites speak for a site, or compete with it."""


def sigmoid(logits: Float64s) -> Float64s:
    return np.asarray(1 / (1 + np.exp(-logits.clip(-500))))


@dataclass(frozen=True)
class IntronLengths:
    """A smoothed distribution: the log density of log length, at evenly spaced knots."""

    log_density: Sequence[float]

    @classmethod
    def learn(cls, lengths: Positions, weights: Float64s | None = None) -> Self:
        step = _KNOTS[1] - _KNOTS[0]
        edges = np.append(_KNOTS, _KNOTS[-1] + step) - step / 2
        shares = np.histogram(np.log(lengths), edges, weights=weights)[0].astype(np.float64)
        shares /= max(shares.sum(), 1e-9)
        density = np.full(len(_KNOTS), 1e-4 / len(_KNOTS))
        # A narrow kernel keeps the sharp peak of short introns; a wide one fills the sparse tail.
        for share, width in ((0.9, 0.5 * max(len(lengths), 1) ** -0.2), (0.1, 0.5)):
            kernel = np.exp(-0.5 * ((_KNOTS[:, None] - _KNOTS) / width) ** 2)
            density += share * (kernel / kernel.sum(axis=0)) @ shares
        return cls(np.log(density / density.sum() / step).round(3).tolist())

    @cached_property
    def probabilities(self) -> Float64s:
        """Indexed by length."""
        lengths = np.arange(MIN_INTRON, MAX_INTRON + 1)
        density = np.exp(np.interp(np.log(lengths), _KNOTS, self.log_density)) / lengths
        return np.append(np.zeros(MIN_INTRON), density / density.sum())

    @cached_property
    def scores(self) -> Float64s:
        """By length, two rows: its log probability less the mean one, and the log chance of a longer intron."""
        logs = np.log(self.probabilities + 1e-300)
        longer = np.cumsum(self.probabilities[::-1])[::-1]
        return np.stack([logs - self.probabilities @ logs, np.log(longer)])

    def quantile(self, share: float) -> int:
        return int(np.searchsorted(np.cumsum(self.probabilities), share))


class ParseWeights(NamedTuple):
    """How much each kind of evidence counts when the decoder weighs gene structures against each other."""

    site: float = 0.9
    length: float = 0.8
    coding_intron: float = 2.0
    other_intron: float = -1.0
    gene: float = -5.0
    exon_track: float = 0.03
    intron_track: float = 0.004

    def moved(self, steps: Float64s) -> "ParseWeights":
        """For a search, in units of how far each weight is expected to stray. The tracks' move as logarithms."""
        moves, own = steps * (0.3, 0.3, 1.5, 2.5, 2.0, 0.7, 1.0), np.array(self)
        return ParseWeights(*np.append(own[:-2] + moves[:-2], own[-2:] * np.exp(moves[-2:])).tolist())


class GeneWeights(NamedTuple):
    """For decoding whole genes. The defaults suit a model without tracks, whose evidence is open frames."""

    parse: ParseWeights = ParseWeights(1.0, 1.0, 1.5, 0.0, -8.0, 1.0, 0.0)
    starts: Sequence[float] = (0.0,) * (START_FEATURES + 1)
    """Of a logistic model of which ATGs start a gene. The last is the intercept."""


@dataclass(frozen=True)
class Calibration:
    """The defaults leave site probabilities to the network, and intron probabilities to the decoder."""

    method: str
    slopes: Sequence[float]
    intercepts: Sequence[float]
    """Of the donor's and the acceptor's log odds, from the network's logit alone."""
    intron_lengths: IntronLengths
    parse: ParseWeights = field(default_factory=ParseWeights)
    site_weights: Sequence[float] = (1.0, 0.0, 0.0, *[0.0] * len(NEIGHBOURHOODS), 0.0)
    intron_weights: Sequence[float] = (1.0, -1.0, 0.0, 0.0, 0.0)
    genes: GeneWeights = field(default_factory=GeneWeights)

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> Self:
        """The inverse of `dataclasses.asdict`, after a trip through JSON."""

        def numbers(values: Sequence[float], count: int) -> list[float]:
            if not (abs(array := np.array(values, np.float64).reshape(count)) < _MAX_WEIGHT).all():
                raise ValueError("its calibration has a value that is no number, or is huge")
            return list(array.tolist())

        if min(fields["slopes"]) <= 0:
            raise ValueError("a calibration slope is not positive")
        return cls(
            str(fields["method"]),
            numbers(fields["slopes"], 2),
            numbers(fields["intercepts"], 2),
            IntronLengths(numbers(fields["intron_lengths"]["log_density"], len(_KNOTS))),
            ParseWeights(*numbers(fields["parse"], len(ParseWeights()))),
            numbers(fields["site_weights"], len(cls.site_weights)),
            numbers(fields["intron_weights"], len(cls.intron_weights)),
            GeneWeights(
                ParseWeights(*numbers(fields["genes"][0], len(ParseWeights()))),
                numbers(fields["genes"][1], START_FEATURES + 1),
            ),
        )

    def log_odds(self, kind: int, logits: NDArray[np.float32]) -> Float64s:
        return logits.astype(np.float64) * self.slopes[kind - DONOR] + self.intercepts[kind - DONOR]

    def logit(self, kind: int, log_odds: float) -> float:
        return (log_odds - self.intercepts[kind - DONOR]) / self.slopes[kind - DONOR]

    def site_probabilities(self, log_odds: Float64s, posterior: Float64s, neighbours: Float64s) -> Float64s:
        return _logistic(site_features(log_odds, posterior, neighbours), self.site_weights)

    def lone_site_probabilities(self, log_odds: Float64s) -> Float64s:
        """For candidates too weak to take part in gene structures."""
        return self.site_probabilities(log_odds, np.zeros(1), np.zeros((len(NEIGHBOURHOODS), 1)))

    def intron_probabilities(self, posterior: Float64s, donor: Float64s, acceptor: Float64s) -> Float64s:
        """An intron is never more probable than either of its ends."""
        fitted = _logistic(intron_features(posterior, donor, acceptor), self.intron_weights)
        return np.asarray(np.minimum(fitted, np.minimum(donor, acceptor)))


def site_features(log_odds: Float64s, posterior: Float64s, neighbours: Float64s) -> list[Float64s]:
    """The network's own odds, the share of gene structures that use the site, and the likely sites around it."""
    return [log_odds, *_log_shares(posterior), *np.log1p(10 * neighbours)]


def intron_features(posterior: Float64s, donor: Float64s, acceptor: Float64s) -> list[Float64s]:
    return [*_log_shares(posterior), *np.add(_log_shares(donor), _log_shares(acceptor))]


def _log_shares(probability: Float64s) -> tuple[Float64s, Float64s]:
    return np.log(probability + _EPSILON), np.log((1 - probability).clip(0) + _EPSILON)


def _logistic(features: list[Float64s], weights: Sequence[float]) -> Float64s:
    """The last weight is the intercept."""
    return sigmoid(np.asarray(sum((x * w for x, w in zip(features, weights[:-1], strict=True)), weights[-1])))
