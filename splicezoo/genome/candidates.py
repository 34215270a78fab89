"""Candidate sites. A site is a junction, placed by the number of bases before it on its strand."""

from collections.abc import Iterable

import numpy as np

from splicezoo.genome.bases import Bases, Flags, Positions, encode
from splicezoo.genome.orfs import STOP_CODONS, codon_starts

NONE, DONOR, ACCEPTOR, INTRON, START, STOP = range(6)
"""A start site lies before the ATG, and a stop site after the stop codon."""
CLASS_NAMES = ("none", "donor", "acceptor")
SPLICE_KINDS = (DONOR, ACCEPTOR)
SITE_KINDS = {"donor": DONOR, "acceptor": ACCEPTOR, "start": START, "stop": STOP}

MOTIF_PAIRS = (("GT", "AG"), ("GC", "AG"), ("AT", "AC"))
"""The first two and the last two bases of the introns that spliceosomes remove."""
MOTIF_KINDS = {motif: kind for pair in MOTIF_PAIRS for motif, kind in zip(pair, SPLICE_KINDS, strict=True)}
MOTIFS = ("GT", "GC", "AG")
"""The motifs that networks are trained on."""
MOTIF_LEAD = {DONOR: 0, ACCEPTOR: 2, START: 0, STOP: 3}
"""How far before the junction its dinucleotide or codon starts."""
CANDIDATES_PER_SITE = 300
"""Where nothing better is known: about what human chromosome 19 has."""

_MOTIF_CODES = {motif: encode(motif) for motif in MOTIF_KINDS}


def motif_starts(bases: Bases, kind: int, motifs: Iterable[str] = MOTIFS, stops: Iterable[str] = STOP_CODONS) -> Flags:
    """Mark the first base of each dinucleotide or codon of this kind, along the last axis."""
    if kind not in SPLICE_KINDS:
        return codon_starts(bases, ["ATG"] if kind == START else stops)
    found = np.zeros(bases.shape, np.bool_)
    for motif in motifs:
        if MOTIF_KINDS[motif] == kind:
            first, second = _MOTIF_CODES[motif]
            found[..., :-1] |= (bases[..., :-1] == first) & (bases[..., 1:] == second)
    return found


def find_candidates(
    bases: Bases, kind: int, motifs: Iterable[str] = MOTIFS, stops: Iterable[str] = STOP_CODONS
) -> Positions:
    return np.flatnonzero(motif_starts(bases, kind, motifs, stops)) + MOTIF_LEAD[kind]


def centred_on_candidate(windows: Bases, kind: int, motifs: Iterable[str] = MOTIFS) -> Flags:
    start = windows.shape[1] // 2 - MOTIF_LEAD[kind]
    return motif_starts(windows[:, start : start + 2], kind, motifs)[:, 0]
