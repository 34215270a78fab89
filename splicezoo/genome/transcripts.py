"""Annotated transcripts."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

type Span = tuple[int, int]


MIN_INTRON = 15
"""Shorter gaps between exons mend frameshifts; no spliceosome makes them."""


@dataclass(frozen=True)
class Transcript:
    seqid: str
    strand: str
    exons: list[Span]
    """Sorted and disjoint. If the file gives none, they are made of its CDS, UTR and codon rows."""
    cds: list[Span]
    phase: int
    """Bases before the first whole codon, at the 5' end of the CDS."""
    line: int
    left_out: str | None
    """Why its gaps are not splice sites, if they are not."""
    gene: str = field(default="", compare=False)
    """Its gene's name, or else the nearest thing to one."""
    name: str = field(default="", compare=False)
    genetic_code: int | None = field(default=None, compare=False)
    """NCBI's number, if the file gives a `transl_table`."""

    def gaps(self) -> Iterator[tuple[Span, str | None]]:
        """Each gap between exons, with the reason if it is no spliceosomal intron."""
        for (_, start), (end, _) in pairwise(self.exons):
            yield (start, end), self.left_out or ("tiny gap" if end - start < MIN_INTRON else None)
