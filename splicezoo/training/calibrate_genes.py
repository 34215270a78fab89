"""Fitting the weights that decode whole genes, on held-out sequence."""

from collections.abc import Sequence

import numpy as np

from splicezoo.genome.bases import Float64s, Positions
from splicezoo.genome.intervals import as_intervals
from splicezoo.metrics import agreement
from splicezoo.prediction.events import START
from splicezoo.prediction.genes.structures import GeneLattice
from splicezoo.training.calibrate import HeldOut
from splicezoo.training.logistic import fit_logistic
from splicezoo.zoo.calibration import Calibration, GeneWeights, ParseWeights

_MIN_GENES = 10
_ROUND_STEPS = (1.0, 0.5)
_EXONS_A_STEP = 1.5
"""How many more exons a weight must get right to stray one step from its default."""


def calibrate_genes(
    held_out: Sequence[HeldOut],
    genes: Sequence[list[list[Positions]]],
    calibration: Calibration,
    parent: Calibration | None,
) -> GeneWeights:
    """Learn which ATGs start genes, then search the decoder's weights for the best exon F1.

    `genes` has for each part and each of its stretches the exons of its transcripts.
    """
    tracks = held_out[0].scan.evidence is not None
    usual = GeneWeights(ParseWeights(gene=-2.0)) if tracks else GeneWeights()
    prior = parent.genes if parent else usual
    parts = []
    for part, stretches in zip(held_out, genes, strict=True):
        placed = [exons + at for some, at in zip(stretches, part.scan.pack.starts, strict=True) for exons in some]
        if len(placed) >= _MIN_GENES:
            parts.append((GeneLattice(part.scan, calibration), placed))
    if not parts:
        return prior if parent or not tracks else GeneWeights(calibration.parse)

    features = np.concatenate([lattice.start_features for lattice, _ in parts], axis=1, dtype=np.float64)
    labels = [
        np.isin(lattice.events.positions[lattice.events.types == START], [exons[0, 0] for exons in placed])
        for lattice, placed in parts
    ]
    starts = fit_logistic(list(features), np.concatenate(labels), np.ones(features.shape[1]), prior.starts).weights
    truths = [_keys(placed) for _, placed in parts]

    def worth(steps: Float64s) -> float:
        total = -_EXONS_A_STEP * steps @ steps
        for (lattice, _), true in zip(parts, truths, strict=True):
            found = _keys(
                [one.exons for one in lattice.structures(GeneWeights(prior.parse.moved(steps), starts), False)]
            )
            total += agreement(int(np.isin(found, true).sum()), len(found), len(true))["f1"] * len(true)
        return float(total)

    # F1 moves in jumps, which would mislead a search that models a slope.
    steps = np.zeros(len(prior.parse))
    best = worth(steps)
    for size in _ROUND_STEPS:
        for move in size * np.concatenate([np.eye(len(steps)), -np.eye(len(steps))]):
            while min(prior.parse.moved(steps + move)[:2]) > 0 and (trial := worth(steps + move)) > best:
                best, steps = trial, steps + move
    return GeneWeights(prior.parse.moved(steps), starts)


def _keys(genes: list[Positions]) -> Positions:
    exons = np.concatenate([as_intervals([]), *genes])
    return np.unique(exons[:, 0] << 32 | exons[:, 1])
