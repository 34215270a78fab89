"""Scoring introns that someone else found."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from splicezoo.genome.bases import Float64s, Positions
from splicezoo.genome.candidates import ACCEPTOR, DONOR
from splicezoo.genome.intervals import look_up
from splicezoo.genome.introns import Intron
from splicezoo.scan.evidence import site_evidence
from splicezoo.scan.layout import Layout
from splicezoo.scan.scanner import Scan, Scanner
from splicezoo.scan.sweep import Sweep
from splicezoo.tasks.probabilities import rate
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


def junction_scores(sweep: Sweep, introns: Sequence[Intron]) -> dict[Intron, JunctionScores | None]:
    """An end without a scanned motif scores 0. An intron of a real kind that the model does not scan gets None."""
    numbers = {name: number for number, name in enumerate(sweep.names)}
    spans: dict[str, dict[int, list[tuple[int, ...]]]] = defaultdict(lambda: defaultdict(list))
    for row, (seqid, start, end, strand, *_) in enumerate(introns):
        # Each end is also looked up alone, as a long intron may end in another stretch.
        left, right = (0, 1) if strand == "+" else (1, 0)
        spans[strand][numbers[seqid]] += [
            (start, start + 2, row, left),
            (end - 2, end, row, right),
            (start, end, row, 2),
        ]
    plus, minus = ({contig: np.array(sorted(rows)) for contig, rows in spans[on].items()} for on in "+-")
    scores = np.zeros((len(introns), 3))
    for strands in sweep.run(_ScoreSpans(plus, minus)):
        for (rows, columns), values in strands:
            scores[rows, columns] = values
    motifs = sweep.model.card.motifs
    return {
        intron: None if intron.canonical and not intron.scanned_by(motifs) else JunctionScores(*row)
        for intron, row in zip(introns, scores.tolist(), strict=True)
    }


@dataclass(frozen=True)
class _ScoreSpans:
    plus: dict[int, Positions]
    minus: dict[int, Positions]
    """For each contig, rows of a start, an end, and the row and column of the score that is wanted."""

    def scan(self, layout: Layout, model: Model, scanner: Scanner) -> Scan:
        return scanner.scan(layout if len(self._placed(layout)) else Layout.of_sequences([layout.bases[:0]]))

    def decode(self, scan: Scan, model: Model) -> tuple[Positions, Float64s]:
        calibration = model.card.calibration
        rated = rate(site_evidence(scan, calibration, model.design.code), calibration)
        starts, ends, *places = self._placed(scan.layout).T
        pairs = rated.introns.acceptors << 32 | rated.introns.donors
        choices = [
            look_up(*rated.sites[DONOR], starts, 0),
            look_up(*rated.sites[ACCEPTOR], ends, 0),
            look_up(pairs, rated.introns.probabilities, ends << 32 | starts, 0),
        ]
        return np.array(places), np.choose(places[1], choices)

    def _placed(self, layout: Layout) -> Positions:
        return layout.place_spans(self.minus if layout.minus else self.plus).reshape(-1, 4)
