"""A model's genes on a sample, and the training labels that they make."""

from dataclasses import replace

import numpy as np

from splicezoo.datasets.labels import Labelled, coding_frames, runs_of
from splicezoo.genome.bases import Float64s, Positions
from splicezoo.genome.candidates import ACCEPTOR, DONOR
from splicezoo.prediction.events import ENTER, LEAVE
from splicezoo.prediction.genes.structures import GeneLattice
from splicezoo.prediction.scan import Candidates, Scan
from splicezoo.zoo.calibration import Calibration
from splicezoo.zoo.family import FRAME0, INTERGENIC, INTRON, NONCODING_EXON, TRACKS

MIN_CDS = 300
SURE, UNSURE = 0.6, 0.15
"""Posteriors above which a site of a sound gene is a positive, and any other site is no negative."""
_MIN_TAIL = 45
_TRUSTED_LOG_ODDS = 5.0
_UNKNOWN = (1 << len(TRACKS)) - 1


class Calls:
    """The decoder knows what the network does not: that an intron must keep a long reading frame open."""

    def __init__(self, scan: Scan, calibration: Calibration, trusted: Positions) -> None:
        self.scan = scan
        lattice = GeneLattice(_favouring(scan, calibration, trusted), calibration)
        self._events, self._posterior = lattice.events, lattice.posterior(calibration.genes)
        self._genes = list(lattice.structures(calibration.genes, scored=False))
        self.sound = [gene for gene in self._genes if np.diff(gene.exons).sum() >= MIN_CDS]
        rows = [
            np.column_stack([exons[:-1, 1], exons[1:, 0], np.diff(exons)[::-1, 0].cumsum()[::-1][1:]])
            for exons, *_ in self.sound
        ]
        table = np.concatenate([np.empty((0, 3), np.int64), *rows])
        # A stop codon soon after it says nothing for an intron, and the decoder invents many such last exons.
        self.introns, self._unsupported = (table[(table[:, 2] >= _MIN_TAIL) == kept, :2] for kept in (True, False))
        sure = np.minimum(self._at(LEAVE, self.introns[:, 0]), self._at(ENTER, self.introns[:, 1])) >= SURE
        self.positives = np.unique(np.concatenate([self.introns[sure], trusted]), axis=0)

    def labelled(self) -> list[Labelled]:
        """Whatever is in doubt is left out of both classes."""
        pack, events = self.scan.pack, self._events
        states = np.full(len(pack.bases) + 1, 1 << INTERGENIC | 1 << NONCODING_EXON, np.uint8)
        for gene in self._genes:
            states[gene.exons[0, 0] : gene.exons[-1, 1]] = _UNKNOWN
        for donor, acceptor in self.positives.tolist():
            states[donor:acceptor] = 1 << INTRON
        for gene in self.sound:
            for start, end, frame in coding_frames(gene.exons.tolist(), gene.phase):
                states[start:end] = 1 << FRAME0 + frame
        doubtful = events.positions[np.isin(events.types, [LEAVE, ENTER]) & (self._posterior > UNSURE)]
        unsure = np.setdiff1d(doubtful, np.concatenate([self.positives, self._unsupported]))
        sites = {DONOR: np.unique(self.positives[:, 0]), ACCEPTOR: np.unique(self.positives[:, 1])}
        whole = Labelled(pack.bases, self.positives, sites, unsure, *runs_of(states))
        return [whole.cut(start, start + length) for start, length in zip(pack.starts, pack.lengths, strict=True)]

    def _at(self, kind: int, positions: Positions) -> Float64s:
        own = self._events.types == kind
        return np.asarray(self._posterior[own][np.searchsorted(self._events.positions[own], positions)])


def _favouring(scan: Scan, calibration: Calibration, trusted: Positions) -> Scan:
    """Raise the odds of trusted sites, so that genes are built around them."""
    candidates = {}
    for (kind, (positions, logits)), ends in zip(scan.candidates.items(), trusted.T, strict=True):
        least = np.float32(calibration.logit(kind, _TRUSTED_LOG_ODDS))
        candidates[kind] = Candidates(positions, np.where(np.isin(positions, ends), np.maximum(logits, least), logits))
    return replace(scan, candidates=candidates)
