"""The genome against which another file is read."""

from collections.abc import Mapping

import numpy as np

from splicezoo.genome.bases import Bases, N, Positions, encode, reverse_complement
from splicezoo.genome.genome import Genome
from splicezoo.genome.introns import CANONICAL

_PLUS = {tuple(encode(motif.replace("-", "")).tolist()) for motif in CANONICAL}
_MINUS = {tuple(reverse_complement(np.array(ends, np.uint8)).tolist()) for ends in _PLUS}
_SPLICED_ENDS = {"+": _PLUS, "-": _MINUS}
_BASES_PER_FETCH = 10_000
"""Reading this many bases in bulk takes about as long as one small read."""


class Reference:
    """It holds one contig of a spooled genome at a time, so ask about them in turn."""

    def __init__(self, contigs: Mapping[str, Bases]) -> None:
        self.lengths = contigs.lengths if isinstance(contigs, Genome) else {k: len(v) for k, v in contigs.items()}
        self._contigs = contigs
        self._held: dict[str, Bases] = {}

    def ends_of(self, contig: str, spans: Positions, margin: int = 0) -> Bases:
        """For each span, its first two and its last two bases, each pair with `margin` bases on either side.

        Beyond the contig's ends are Ns.
        """
        places = (spans - np.array([0, 2], np.int64)).reshape(-1, 1) + np.arange(-margin, 2 + margin)
        inside, found = (places >= 0) & (places < self.lengths[contig]), np.full(places.shape, N, np.uint8)
        if isinstance(self._contigs, Genome) and len(places) * _BASES_PER_FETCH < self.lengths[contig]:
            for row in np.flatnonzero(inside.any(axis=1)):
                wanted = places[row, inside[row]]
                found[row, inside[row]] = self._contigs.fetch(contig, int(wanted[0]), int(wanted[-1]) + 1)
        else:
            found[inside] = self._bases(contig)[places[inside]]
        return found.reshape(len(spans), -1)

    def lacks_motif(self, contig: str, start: int, end: int, strand: str) -> bool:
        """Whether a gap of two bases or more lies on the contig, and does not end as spliceosomal introns do."""
        if end > self.lengths[contig]:
            return False
        bases = self._bases(contig).data
        ends = bases[start], bases[start + 1], bases[end - 2], bases[end - 1]
        return ends not in (_SPLICED_ENDS.get(strand) or _PLUS | _MINUS)

    def _bases(self, contig: str) -> Bases:
        if contig not in self._held:
            self._held.clear()
            self._held[contig] = self._contigs[contig]
        return self._held[contig]
