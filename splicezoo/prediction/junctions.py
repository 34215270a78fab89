"""Scoring introns that someone else found."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from splicezoo.genome.bases import Float64s, Positions
from splicezoo.genome.candidates import ACCEPTOR, DONOR
from splicezoo.genome.introns import Intron
from splicezoo.prediction.decode import decode
from splicezoo.prediction.pieces import Strand
from splicezoo.prediction.scan import Scanner
from splicezoo.prediction.sweep import Sweep
from splicezoo.zoo.model import Model

JUNCTION_COLUMNS = ("seqid", "start", "end", "strand", "motif", "donor", "acceptor", "intron", "score")


class JunctionScores(NamedTuple):
    donor: float
    acceptor: float
    intron: float
    """Of this very pair in a gene's main isoform."""

    @property
    def score(self) -> float:
        """A rare isoform's intron is real too, so only its two ends count."""
        return min(self.donor, self.acceptor)


def junction_scores(sweep: Sweep, junctions: Sequence[Intron]) -> dict[Intron, JunctionScores | None]:
    """An end without a scanned motif scores 0. An intron of a real kind that the model does not scan gets None."""
    numbers, spans = {name: number for number, name in enumerate(sweep.names)}, defaultdict(list)
    for row, junction in enumerate(junctions):
        spans[numbers[junction.seqid], junction.strand].append((junction.start, junction.end, row))
    scores = np.zeros((len(junctions), 3))
    for strands in sweep.run(partial(_score, {key: np.array(sorted(rows)) for key, rows in spans.items()})):
        for rows, values in strands:
            scores[rows] = values
    motifs = sweep.model.card.motifs
    return {
        junction: None if junction.canonical and not junction.scanned_by(motifs) else JunctionScores(*row)
        for junction, row in zip(junctions, scores.tolist(), strict=True)
    }


def _score(
    spans: dict[tuple[int, str], Positions], strand: Strand, model: Model, scanner: Scanner
) -> tuple[Positions, Float64s]:
    donors, acceptors, rows = np.concatenate([np.empty((0, 3), np.int64), *_in_pack(spans, strand)]).T
    if not len(rows):
        return rows, np.empty((0, 3))
    decoded = decode(scanner.scan(strand.pack), model.card.calibration, scanner.executor)
    pairs = decoded.introns.acceptors << 32 | decoded.introns.donors
    order = np.argsort(pairs)
    columns = [
        _look_up(*decoded.sites[DONOR], donors),
        _look_up(*decoded.sites[ACCEPTOR], acceptors),
        _look_up(pairs[order], decoded.introns.probabilities[order], acceptors << 32 | donors),
    ]
    return rows, np.column_stack(columns)


def _in_pack(spans: dict[tuple[int, str], Positions], strand: Strand) -> Iterator[Positions]:
    for contig, origin, at, length in zip(
        strand.contigs, strand.origins, strand.pack.starts, strand.pack.lengths, strict=True
    ):
        if (own := spans.get((contig, "+-"[strand.minus]))) is not None:
            left = origin - length * strand.minus
            inside = own[slice(*np.searchsorted(own[:, 0], [left, left + length]))]
            yield np.column_stack([np.sort(abs(inside[:, :2] - origin), axis=1) + at, inside[:, 2]])


def _look_up(keys: Positions, values: Float64s, wanted: Positions) -> Float64s:
    index = np.searchsorted(keys, wanted)
    return np.where(np.append(keys, -1)[index] == wanted, np.append(values, 0)[index], 0)
