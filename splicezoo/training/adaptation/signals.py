"""Signs of progress and of drift that need no annotation, read on sequence that is not trained on."""

from statistics import fmean
from typing import NamedTuple

import numpy as np

from splicezoo.genome.bases import Positions
from splicezoo.genome.candidates import CLASS_NAMES, SPLICE_KINDS
from splicezoo.genome.intervals import look_up
from splicezoo.metrics import agreement, ranking
from splicezoo.training.adaptation.calls import Calls
from splicezoo.zoo.calibration import Calibration, sigmoid

_MIN_TRUSTED = 30
_FITS = 0.9
_NOISE = 0.02
"""Open frames vary by this share from round to round, as single long genes come and go."""
_JUNCTION_GAIN = 0.0025
_DRIFTED = 0.7


class Signals(NamedTuple):
    introns: int
    """In genes of `MIN_CDS` coding bases or more."""
    open_frames: float
    """How many stop codons random DNA would have in those coding sequences. Longer, more complete genes raise it."""
    genes: int
    confidence: float
    """The network's own mean probability for the sites of those introns."""
    agreement: float
    """The F1 of those introns against the round before's."""
    junction_ap: float | None
    """How well the network ranks the sites of the given junctions."""

    @property
    def fits_already(self) -> bool:
        """With junctions there is better evidence than this, so a round is always tried."""
        return self.confidence >= _FITS and self.junction_ap is None

    def beats(self, best: Signals, start: Signals) -> bool:
        """Where genes have long introns, right ones replace wrong ones without longer frames. So no loss is enough."""
        frames = self.open_frames / max(best.open_frames, 1) - 1
        if self.agreement < _DRIFTED and frames < _NOISE:
            return False
        if self.junction_ap is not None and best.junction_ap is not None:
            return self.junction_ap > best.junction_ap + _JUNCTION_GAIN
        # Calls that leave a network less sure than it began hold more noise than it can learn from.
        return frames > -_NOISE and self.confidence >= start.confidence

    def __str__(self) -> str:
        figures = [
            f"{self.genes:,} long genes with {self.introns:,} introns",
            f"open frames {self.open_frames:,.0f}",
            f"confidence {self.confidence:.2f}",
            f"agreement {self.agreement:.2f}",
        ]
        return ", ".join(figures if self.junction_ap is None else [*figures, f"junction AP {self.junction_ap:.3f}"])


def read_signals(calls: Calls, before: Calls, calibration: Calibration, trusted: Positions) -> Signals:
    scan, introns = calls.scan, calls.introns
    probabilities, precisions = [], []
    for column, kind in enumerate(SPLICE_KINDS):
        (positions, logits), odds = scan.candidates[kind], calibration.odds[CLASS_NAMES[kind]]
        probabilities.append(sigmoid(odds.log_odds(look_up(positions, logits, introns[:, column], 0))))
        if len(trusted) >= _MIN_TRUSTED:
            precisions.append(ranking(np.isin(positions, trusted[:, column]), logits)[0])
    shared = len(set(map(tuple, introns.tolist())) & set(map(tuple, before.introns.tolist())))
    return Signals(
        len(introns),
        float(calls.open_frames().sum()),
        len(calls.long_genes),
        float(np.sum(probabilities) / max(2 * len(introns), 1)),
        agreement(shared, len(introns), len(before.introns))["f1"],
        fmean(precisions) if precisions else None,
    )
