"""Dividing a genome into batches of work, and placing a batch's results back on the genome."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from splicezoo.genome.bases import Bases, C, Positions, reverse_complement
from splicezoo.genome.candidates import ACCEPTOR, MOTIF_LEAD
from splicezoo.genome.features import FEATURE, INTRON, FeatureRows
from splicezoo.genome.genome import Genome
from splicezoo.genome.intervals import contain, merge
from splicezoo.genome.regions import Regions
from splicezoo.prediction.pack import Pack
from splicezoo.prediction.selection import Selected

BATCH_BASES = 8_000_000
FLANK = 50_000
"""Sequence read on each side of a region, so that the genes crossing its edges are decoded whole."""


class Piece(NamedTuple):
    contig: int
    start: int
    end: int
    wanted: Sequence[Sequence[int]]
    """The intervals of the contig to report."""


def batches(genome: Genome, regions: Regions | None, grid: int) -> Iterator[list[Piece]]:
    batch: list[Piece] = []
    size = 0
    for contig, (name, length) in enumerate(genome.lengths.items()):
        if regions is None:
            batch.append(Piece(contig, 0, length, ((0, length),)))
            size += length + grid
        elif name in regions:
            pieces = list(_around(contig, length, regions[name], grid))
            batch += pieces
            size += sum(piece.end - piece.start + grid for piece in pieces)
        if size >= BATCH_BASES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _around(contig: int, length: int, wanted: Positions, grid: int) -> Iterator[Piece]:
    """Each strand's grid counts from that strand's own start, as it does when the whole contig is scanned."""
    starts = (wanted[:, 0] - FLANK).clip(0) // grid * grid
    ends = length - (length - wanted[:, 1] - FLANK).clip(0) // grid * grid
    for span in merge(np.column_stack([starts, ends])):
        yield Piece(contig, int(span[0]), int(span[1]), wanted[contain(span[None], *wanted.T)].tolist())


@dataclass(frozen=True)
class Strand:
    """One strand of a batch's pieces."""

    minus: bool
    pack: Pack
    contigs: Positions
    origins: Positions
    """Where on its contig each sequence of the pack begins."""
    wanted: Positions
    """Intervals of the pack."""

    @classmethod
    def of(cls, pieces: list[Piece], forward: list[Bases], grid: int, minus: bool) -> "Strand":
        pack = Pack.of([reverse_complement(bases) for bases in forward] if minus else forward, grid)
        origins = np.array([piece.end if minus else piece.start for piece in pieces])
        owners = np.repeat(np.arange(len(pieces)), [len(piece.wanted) for piece in pieces])[:, None]
        wanted = np.array([interval for piece in pieces for interval in piece.wanted])
        wanted = np.sort(abs(wanted - origins[owners]), axis=1) + pack.starts[owners]
        return cls(minus, pack, np.array([piece.contig for piece in pieces]), origins, merge(wanted))

    def place(self, selected: Selected) -> list[FeatureRows]:
        donors, acceptors, probabilities = selected.introns
        introns = self._rows(INTRON, donors, acceptors - donors)
        introns["probability"], introns["alternative"] = probabilities, selected.alternative
        placed = [introns]
        for kind, sites in selected.sites.items():
            placed.append(self._rows(kind, sites.positions - MOTIF_LEAD[kind], 2))
            placed[-1]["probability"] = sites.probabilities
        return placed

    def on_contigs(self, positions: Positions, anchors: Positions) -> tuple[Positions, Positions]:
        """The contig and the forward offset of each position, which lies in the same sequence as its anchor."""
        index = self.pack.locate(anchors)[0]
        offsets = positions - self.pack.starts[index]
        return self.contigs[index], self.origins[index] + (-offsets if self.minus else offsets)

    def _rows(self, kind: int, starts: Positions, lengths: Positions | int) -> FeatureRows:
        rows = np.zeros(len(starts), FEATURE)
        rows["contig"], rows["start"] = self.on_contigs(starts + lengths if self.minus else starts, starts)
        rows["kind"], rows["minus"], rows["length"] = kind, self.minus, lengths
        rows["gc_donor"] = (self.pack.bases[starts + 1] == C) & (kind != ACCEPTOR)
        return rows
