"""A model's genes on a sample, and the training labels that they make."""

from dataclasses import replace

import numpy as np

from splicezoo.datasets.labels import Labelled, label_frames, runs_of
from splicezoo.decoder.decoding import Decoding
from splicezoo.decoder.events import find_events
from splicezoo.decoder.evidence import Evidence, Spans
from splicezoo.genome.bases import Float64s, Positions
from splicezoo.genome.candidates import ACCEPTOR, DONOR, SPLICE_KINDS, START, STOP
from splicezoo.genome.genetic_code import GeneticCode
from splicezoo.genome.intervals import look_up
from splicezoo.genome.tracks import ANY_TRACK, track_bits
from splicezoo.scan.evidence import gene_evidence
from splicezoo.scan.scanner import Scan
from splicezoo.zoo.calibration import Calibration

MIN_CDS = 300
SURE, UNSURE = 0.6, 0.15
"""Posteriors above which a site of a long gene is a positive, and any other site is no negative."""
_MIN_TAIL = 45
_TRUSTED_LOG_ODDS = 5.0
_OUTSIDE = track_bits("intergenic", "noncoding_exon", "antisense_coding")
_INTRON = track_bits("intron", "noncoding_intron")


class Calls:
    """The decoder knows what the network does not: that an intron must keep a long reading frame open."""

    def __init__(self, scan: Scan, calibration: Calibration, code: GeneticCode, trusted: Positions) -> None:
        self.scan, self.code = scan, code
        events = find_events(_with_trusted(gene_evidence(scan, calibration, code), trusted))
        self._decoding = Decoding(events, calibration.gene_decoder, calibration.intron_lengths)
        self._genes = list(self._decoding.genes())
        self.long_genes = [gene for gene in self._genes if np.diff(gene.exons).sum() >= MIN_CDS]
        rows = [
            np.column_stack([exons[:-1, 1], exons[1:, 0], np.diff(exons)[::-1, 0].cumsum()[::-1][1:]])
            for exons, *_ in self.long_genes
        ]
        table = np.concatenate([np.empty((0, 3), np.int64), *rows])
        # A stop codon soon after it says nothing for an intron, and the decoder invents many such last exons.
        self.introns, self._unsupported = (table[(table[:, 2] >= _MIN_TAIL) == kept, :2] for kept in (True, False))
        sure = np.minimum(self._at(DONOR, self.introns[:, 0]), self._at(ACCEPTOR, self.introns[:, 1])) >= SURE
        self.positives = np.unique(np.concatenate([self.introns[sure], trusted]), axis=0)

    def labelled(self) -> list[Labelled]:
        """Whatever is in doubt is left out of both classes."""
        layout, events = self.scan.layout, self._decoding.events
        labels = np.full(len(layout.bases) + 1, _OUTSIDE, np.uint8)
        for gene in self._genes:
            labels[gene.exons[0, 0] : gene.exons[-1, 1]] = ANY_TRACK
        for donor, acceptor in self.positives.tolist():
            labels[donor:acceptor] = _INTRON
        for gene in self.long_genes:
            label_frames(labels, gene.exons, gene.phase)
        sites = {DONOR: np.unique(self.positives[:, 0]), ACCEPTOR: np.unique(self.positives[:, 1])}
        for kind, end in ((START, 0), (STOP, -1)):
            ends = np.array([gene.exons[end, end] for gene in self.long_genes], np.int64)
            sites[kind] = ends[self._at(kind, ends) >= SURE]
        unsure = {}
        for kind, true in sites.items():
            doubtful = events.positions[(events.kinds == kind) & (self._decoding.site_posteriors > UNSURE)]
            unsure[kind] = np.setdiff1d(doubtful, np.append(true, self._unsupported if kind in SPLICE_KINDS else true))
        whole = Labelled(layout.bases, self.code, self.positives, sites, unsure, *runs_of(labels))
        return [whole.cut(start, end) for start, end in layout.read]

    def _at(self, kind: int, positions: Positions) -> Float64s:
        own = self._decoding.events.kinds == kind
        return look_up(self._decoding.events.positions[own], self._decoding.site_posteriors[own], positions, 0)


def _with_trusted(evidence: Evidence, trusted: Positions) -> Evidence:
    """Support each trusted intron by what its two sites lack, so that genes are built around it."""
    ends = (look_up(*evidence.sites[kind], trusted[:, column], 0) for column, kind in enumerate(SPLICE_KINDS))
    support = sum((_TRUSTED_LOG_ODDS - log_odds).clip(0.5) for log_odds in ends)
    return replace(evidence, spans={"intron": Spans(trusted[:, 0], trusted[:, 1], np.asarray(support))})
