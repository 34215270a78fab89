"""Candidate sites. A site is a junction, placed by the number of bases before it on its strand."""

from collections.abc import Iterable

import numpy as np

from splicezoo.genome.bases import Bases, Flags, Positions, encode

NONE, DONOR, ACCEPTOR = range(3)
CLASS_NAMES = ("none", "donor", "acceptor")
MOTIF_KINDS = {"GT": DONOR, "GC": DONOR, "AG": ACCEPTOR}
MOTIFS = tuple(MOTIF_KINDS)
MOTIF_LEAD = {DONOR: 0, ACCEPTOR: 2}
"""How far before the junction its dinucleotide starts."""
CANDIDATES_PER_SITE = 300
"""Where nothing better is known: about what human chromosome 19 has."""

_MOTIF_CODES = {motif: encode(motif) for motif in MOTIFS}


def motif_starts(bases: Bases, kind: int, motifs: Iterable[str] = MOTIFS) -> Flags:
    """Mark the first base of each dinucleotide of this kind, along the last axis."""
    found = np.zeros(bases.shape, np.bool_)
    for motif in motifs:
        if MOTIF_KINDS[motif] == kind:
            first, second = _MOTIF_CODES[motif]
            found[..., :-1] |= (bases[..., :-1] == first) & (bases[..., 1:] == second)
    return found


def find_candidates(bases: Bases, kind: int, motifs: Iterable[str] = MOTIFS) -> Positions:
    return np.flatnonzero(motif_starts(bases, kind, motifs)) + MOTIF_LEAD[kind]


def centred_on_candidate(windows: Bases, kind: int, motifs: Iterable[str] = MOTIFS) -> Flags:
    start = windows.shape[1] // 2 - MOTIF_LEAD[kind]
    return motif_starts(windows[:, start : start + 2], kind, motifs)[:, 0]
