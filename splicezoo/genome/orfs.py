"""Open reading frames."""

from collections.abc import Iterable

import numpy as np

from splicezoo.genome.bases import Bases, Flags, Positions, encode

STOP_CODONS = ("TAA", "TAG", "TGA")
MIN_ORF = 150


def codon_starts(bases: Bases, codons: Iterable[str]) -> Flags:
    """Mark the first base of each of these codons, along the last axis."""
    number = bases[..., :-2] * 25 + bases[..., 1:-1] * 5 + bases[..., 2:]
    found = np.zeros(bases.shape, np.bool_)
    for codon in codons:
        first, second, third = encode(codon)
        found[..., :-2] |= number == first * 25 + second * 5 + third
    return found


def codon_table(codons: Iterable[str]) -> Flags:
    """Indexed by three base codes: whether they make one of these codons."""
    table = np.zeros((5, 5, 5), np.bool_)
    for codon in codons:
        table[tuple(encode(codon))] = True
    return table


def find_orfs(bases: Bases, min_length: int = MIN_ORF, stops: Iterable[str] = STOP_CODONS) -> Positions:
    """Rows of (start, end): from the first ATG after a stop codon to the end of the next stop codon."""
    is_start, is_stop = codon_starts(bases, ["ATG"]), codon_starts(bases, stops)
    found = []
    for frame in range(3):
        starts = np.flatnonzero(is_start[frame::3]) * 3 + frame
        ends = np.flatnonzero(is_stop[frame::3]) * 3 + frame + 3
        closing, first = np.unique(np.searchsorted(ends, starts, side="right"), return_index=True)
        closed = closing < len(ends)
        found.append(np.column_stack([starts[first[closed]], ends[closing[closed]]]))
    orfs = np.concatenate(found)
    orfs = orfs[orfs[:, 1] - orfs[:, 0] >= min_length]
    return orfs[np.argsort(orfs[:, 0])]
