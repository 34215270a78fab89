"""The decoder's parameters. A structure's score is linear in all of them, which is how they are fitted."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from splicezoo.decoder.lengths import Curve
from splicezoo.decoder.states import MAX_GAP
from splicezoo.genome.bases import Float64s


class Weight(NamedTuple):
    default: float
    spread: float
    """How far it is expected to stray from its default, or from a parent model's value."""
    least: float = -np.inf


WEIGHTS = {
    # Of each kind of site's log odds, and of the log probability of an intron's length.
    "donor": Weight(0.9, 0.2, 0.1),
    "acceptor": Weight(0.9, 0.2, 0.1),
    "start": Weight(0.8, 0.2, 0.0),
    "stop": Weight(0.4, 0.2, 0.0),
    "intron_length": Weight(0.4, 0.2, 0.05),
    # Added for each gene, for each that a stretch begins in, and for each intron.
    "gene": Weight(-1.0, 1.5),
    "cut_gene": Weight(-4.0, 0.5),
    "coding_intron": Weight(2.0, 1.0),
    "noncoding_intron": Weight(-1.0, 1.5),
    # Of the tracks' log probabilities at each base. They are small because a network's errors run for many bases.
    "coding_track": Weight(0.005, 0.003, 0.0),
    "not_coding_track": Weight(0.0043, 0.003, 0.0),
    "not_exon_track": Weight(0.0043, 0.003, 0.0),
    "between_genes_track": Weight(0.0007, 0.0006, 0.0),
    "coding_intron_track": Weight(0.0007, 0.0006, 0.0),
    "noncoding_intron_track": Weight(0.0007, 0.0006, 0.0),
}
CURVE_KNOTS = {
    "single_exon": (60, 150, 300, 600, 1500, 4000),
    "first_exon": (3, 12, 50, 200, 1000),
    "inner_exon": (6, 20, 50, 130, 400, 1500),
    "last_exon": (3, 12, 50, 200, 1000),
    "coding_intron": (60, 300, 2000, 20_000),
    "gap": (10, 60, 200, 600, MAX_GAP),
    "noncoding_exon": (3, 15, 60, 300, MAX_GAP),
}
"""The states whose length has a score of its own, with the lengths at which it is fitted."""
_CURVE_SPREAD = 1.0


@dataclass(frozen=True)
class Parameters:
    weights: Mapping[str, float] = field(default_factory=lambda: {k: one.default for k, one in WEIGHTS.items()})
    curves: Mapping[str, Curve] = field(
        default_factory=lambda: {name: Curve(list(knots), [0.0] * len(knots)) for name, knots in CURVE_KNOTS.items()}
    )

    def with_weights(self, **changes: float) -> Self:
        return replace(self, weights={**self.weights, **changes})

    def vector(self) -> Float64s:
        return np.concatenate([list(self.weights.values()), *(curve.values for curve in self.curves.values())])

    def with_vector(self, vector: Float64s) -> Parameters:
        values = iter(vector.tolist())
        weights = {name: next(values) for name in self.weights}
        curves = {k: Curve(one.lengths, [next(values) for _ in one.lengths]) for k, one in self.curves.items()}
        return Parameters(weights, curves)

    def priors(self) -> list[Weight]:
        """For each element of `vector`. A gap's curve ends where it is, since all longer gaps score alike."""
        knots = [(name, length) for name, curve in self.curves.items() for length in curve.lengths]
        fixed = {("gap", MAX_GAP), ("noncoding_exon", MAX_GAP)}
        return [WEIGHTS[name] for name in self.weights] + [Weight(0, _CURVE_SPREAD * (k not in fixed)) for k in knots]
