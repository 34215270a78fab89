"""Introns that come from outside, such as those of RNA-seq."""

from collections.abc import Iterable
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from splicezoo.genome.bases import Bases, Flags

CANONICAL = ("GT-AG", "GC-AG", "AT-AC")
_PLACES = np.array([125, 25, 5, 1])
_PLUS_NAMES = [f"{a}{b}-{c}{d}" for a, b, c, d in product("ACGTN", repeat=4)]
_NAMES = np.array([_PLUS_NAMES, [name[::-1].translate(str.maketrans("ACGT", "TGCA")) for name in _PLUS_NAMES]], object)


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


def motif_names(ends: Bases, minus: Flags) -> list[str]:
    """Such as GT-AG, for each row of an intron's first two and last two bases on the forward strand."""
    return list(_NAMES[minus.astype(np.intp), ends @ _PLACES])


def has_motif(ends: Bases, motifs: Iterable[str] = CANONICAL) -> Flags:
    """For such rows, whether they read as one of the motifs: on the plus strand, and on the minus strand."""
    return np.asarray(_is_among(tuple(motifs))[:, ends @ _PLACES])


@cache
def _is_among(motifs: tuple[str, ...]) -> Flags:
    return np.isin(_NAMES, motifs)
