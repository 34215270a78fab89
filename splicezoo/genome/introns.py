"""Introns that come from outside, such as those of RNA-seq."""

from collections.abc import Iterable
from typing import NamedTuple

CANONICAL = ("GT-AG", "GC-AG", "AT-AC")


class Intron(NamedTuple):
    """0-based and half-open, on the genome's names."""

    seqid: str
    start: int
    end: int
    strand: str
    motif: str = ""

    @property
    def canonical(self) -> bool:
        return self.motif in CANONICAL

    def scanned_by(self, motifs: Iterable[str]) -> bool:
        return set(self.motif.split("-")) <= set(motifs)
