"""Signs of progress and of drift that need no annotation, read on sequence that is not trained on."""

from statistics import fmean
from typing import NamedTuple

import numpy as np

from splicezoo.genome.bases import Positions
from splicezoo.genome.candidates import CLASS_NAMES, SPLICE_KINDS
from splicezoo.genome.orfs import codon_starts
from splicezoo.metrics import agreement, ranking
from splicezoo.training.adaptation.calls import Calls
from splicezoo.zoo.calibration import Calibration, sigmoid

_MIN_TRUSTED = 30
_NEARLY_FITS, _FITS = 0.8, 0.9
_GAIN, _CLEAR_GAIN = 0.005, 0.012
_FIRST_GAIN = 0.018
"""In open frames. A model that knows the species gains up to 1.2 % from its own calls, and a stranger 2.5 % or more."""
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

    def beats(self, best: "Signals", first: bool) -> bool:
        """Leaving the starting model takes clearer evidence than going on for another round."""
        frames, introns = self.open_frames / max(best.open_frames, 1) - 1, self.introns / max(best.introns, 1) - 1
        if self.agreement < _DRIFTED and frames < _CLEAR_GAIN:
            return False
        if self.junction_ap is not None and best.junction_ap is not None:
            return self.junction_ap > best.junction_ap + _GAIN * (2 if first else 0.5)
        if not first:
            return frames > -_GAIN and (frames > _GAIN or introns > _CLEAR_GAIN)
        # A model that nearly fits finds more open frames by drifting into transposons, and loses introns meanwhile.
        return frames > _FIRST_GAIN and (best.confidence < _NEARLY_FITS or introns > 2 * _CLEAR_GAIN)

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
    stops = np.flatnonzero(codon_starts(scan.layout.bases, calls.code.stops))
    spared = sum(int(np.diff(np.searchsorted(stops, gene.exons)).sum()) for gene in calls.long_genes)
    probabilities, precisions = [], []
    for column, kind in enumerate(SPLICE_KINDS):
        (positions, logits), odds = scan.candidates[kind], calibration.odds[CLASS_NAMES[kind]]
        probabilities.append(sigmoid(odds.log_odds(logits[np.searchsorted(positions, introns[:, column])])))
        if len(trusted) >= _MIN_TRUSTED:
            precisions.append(ranking(np.isin(positions, trusted[:, column]), logits)[0])
    shared = len(set(map(tuple, introns.tolist())) & set(map(tuple, before.introns.tolist())))
    return Signals(
        len(introns),
        spared / 2,
        len(calls.long_genes),
        float(np.sum(probabilities) / max(2 * len(introns), 1)),
        agreement(shared, len(introns), len(before.introns))["f1"],
        fmean(precisions) if precisions else None,
    )
