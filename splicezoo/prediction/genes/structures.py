"""The best gene structures of a scanned strand."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from splicezoo.genome.bases import Float64s, N, Positions
from splicezoo.genome.orfs import STOP_CODONS
from splicezoo.prediction.events import BEGIN, END, ENTER, LEAVE, START, STOP
from splicezoo.prediction.genes.evidence import start_features, with_open_frames
from splicezoo.prediction.lattice import Lattice
from splicezoo.prediction.pack import Pack
from splicezoo.prediction.parse import OUTSIDE, best_structure, parse
from splicezoo.prediction.scan import Scan
from splicezoo.prediction.segments import SEGMENT, Segment, cut, segments
from splicezoo.zoo.calibration import MAX_INTRON, Calibration, GeneWeights

MIN_GAP = 10
"""A run of this many Ns is an assembly gap."""


class Structure(NamedTuple):
    exons: Positions
    """Rows of (start, end) in the pack."""
    phase: int
    has_start: bool
    has_stop: bool
    score: float
    """The mean over its exons of the posterior of the less certain end."""


class GeneLattice:
    """The events of a scan with frames, ready to be parsed into genes under any `GeneWeights`."""

    def __init__(self, scan: Scan, calibration: Calibration, stops: Sequence[str] = STOP_CODONS) -> None:
        scan = with_open_frames(scan, stops) if scan.evidence is None else scan
        scan = replace(scan, pack=_split_at_gaps(scan.pack))
        lattice = Lattice(scan, calibration, stops)
        self.events, self._log_odds, self._lengths = lattice.events, lattice.log_odds, calibration.intron_lengths
        self.start_features = start_features(scan, self.events)

    def posterior(self, weights: GeneWeights) -> Float64s:
        """Of each event."""
        return parse(self.events, self._scores(weights), weights.parse, self._lengths).events

    def structures(self, weights: GeneWeights, scored: bool = True) -> Iterator[Structure]:
        types, positions = self.events.types, self.events.positions
        used, states = best_structure(self.events, self._scores(weights), weights.parse, self._lengths)
        certainty = self.posterior(weights) if scored else np.ones(len(types))
        bounds = (types == BEGIN) | (types == END)
        certainty[bounds] = 1
        steps = np.flatnonzero(used | bounds)
        opens, closes = steps[:-1], steps[1:]
        is_exon = (states[closes] < OUTSIDE) & (positions[opens] < positions[closes]) & (types[closes] != BEGIN)
        opens, closes = opens[is_exon], closes[is_exon]
        new_sequence = np.diff(np.cumsum(types == BEGIN)[opens], prepend=0) > 0
        borders = [*np.flatnonzero((types[opens] != ENTER) | new_sequence).tolist(), len(opens)]
        exons = np.column_stack([positions[opens], positions[closes]])
        sure = np.minimum(certainty[opens], certainty[closes]).clip(0, 1)
        for first, after in pairwise(borders):
            phase = int(states[closes[first]] - exons[first, 0]) % 3
            ends = bool(types[opens[first]] == START), bool(types[closes[after - 1]] == STOP)
            yield Structure(exons[first:after], phase, *ends, float(sure[first:after].mean()))

    def _scores(self, weights: GeneWeights) -> Float64s:
        types, positions, scores = self.events.types, self.events.positions, self._log_odds.copy()
        terms = (row * weight for row, weight in zip(self.start_features, weights.starts, strict=False))
        unmade = np.isin(positions[types == START] + 2, positions[types == LEAVE])  # by an intron after its AT
        scores[types == START] = sum(terms, weights.starts[-1]) - 1e3 * unmade
        return scores


def find_structures(
    scan: Scan, calibration: Calibration, stops: Sequence[str], executor: Executor, size: int = SEGMENT
) -> list[Structure]:
    parts = executor.map(partial(_in_segment, scan, calibration, stops), segments(scan, size))
    return [structure for part in parts for structure in part]


def _in_segment(whole: Scan, calibration: Calibration, stops: Sequence[str], segment: Segment) -> list[Structure]:
    """The genes that begin in it. If one is still open where the segment ends, it is read further."""
    low, first, last, high = segment
    sequence = np.searchsorted(whole.pack.starts, high) - 1
    limit = whole.pack.starts[sequence] + whole.pack.widths[sequence]
    while (whole.pack.bases[low:high] != N).any():
        found = GeneLattice(cut(whole, low, high), calibration, stops).structures(calibration.genes)
        own = [one._replace(exons=one.exons + low) for one in found if first <= one.exons[0, 0] + low < last]
        if high == limit or not own or own[-1].has_stop or own[-1].exons[-1, 1] < high - MAX_INTRON:
            return own
        high = min(high + 2 * (high - last), limit)
    return []


def _split_at_gaps(pack: Pack) -> Pack:
    """A gap ends genes just as the end of a contig does."""
    edges = np.flatnonzero(np.diff(pack.bases == N, prepend=False, append=False)).reshape(-1, 2)
    gaps = edges[edges[:, 1] - edges[:, 0] >= MIN_GAP]
    ends = np.sort(np.concatenate([gaps[:, 0], pack.starts + pack.lengths]))
    starts = np.sort(np.concatenate([gaps[:, 1], pack.starts]))
    starts, ends = starts[starts < ends], ends[starts < ends]  # the others lie where a gap runs into the padding
    return Pack(pack.bases, starts, ends - starts, np.diff(starts, append=len(pack.bases)))
