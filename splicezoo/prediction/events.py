"""The places along a strand where a gene structure can change state."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from splicezoo.compiled import compiled
from splicezoo.genome.bases import Bases, Flags, Positions
from splicezoo.genome.orfs import codon_starts
from splicezoo.prediction.evidence import EVIDENCE_COLUMNS, UNITS_PER_NAT
from splicezoo.prediction.scan import Scan

# Events at one position happen in this order, so that no exon is empty.
BEGIN, STOP, LEAVE, ENTER, START, END = range(6)

_PLAUSIBLE_START = np.log(0.05) * UNITS_PER_NAT
_START_LOOKAHEAD = 12


@dataclass(frozen=True)
class Events:
    """Sorted. A strand BEGINs and ENDs, a donor LEAVEs an exon and an acceptor ENTERs one."""

    bases: Bases
    positions: Positions
    types: NDArray[np.int8]
    evidence: NDArray[np.int64]
    """Summed from the event before."""
    has_frames: bool
    stops: Sequence[str]


def find_events(scan: Scan, donors: Positions, acceptors: Positions, stops: Sequence[str]) -> Events:
    pack = scan.pack
    found = {BEGIN: pack.starts, LEAVE: donors, ENTER: acceptors, END: pack.starts + pack.lengths}
    if scan.evidence is not None:
        starts = np.flatnonzero(codon_starts(pack.bases, ["ATG"]))
        ends = found[END][pack.locate(starts)[0]]
        ahead = np.minimum(starts + _START_LOOKAHEAD, ends - 1) // scan.step
        found[START] = starts[scan.evidence[ahead, starts % 3] > _PLAUSIBLE_START]
        found[STOP] = _first_stops(codon_starts(pack.bases, stops), np.append(pack.starts, acceptors), found[START])
    keys = np.sort(np.concatenate([positions << 3 | kind for kind, positions in found.items()]))
    positions = keys >> 3
    evidence = np.zeros((len(keys), EVIDENCE_COLUMNS), np.int64)
    if scan.evidence is not None:
        _sum_between(scan.evidence, (positions + scan.step // 2) // scan.step, evidence)
    return Events(pack.bases, positions, (keys & 7).astype(np.int8), evidence, scan.evidence is not None, stops)


def _first_stops(is_stop: Flags, entries: Positions, starts: Positions) -> Positions:
    """The ends of those stop codons that can close a frame: the first after each way into it."""
    found = []
    for frame in range(3):
        stops = np.flatnonzero(is_stop[frame::3].copy()) * 3 + frame
        first = np.zeros(len(stops) + 1, np.bool_)
        first[np.searchsorted(stops, np.append(entries, starts[starts % 3 == frame]))] = True
        found.append(stops[first[:-1]] + 3)
    return np.concatenate(found)


@compiled
def _sum_between(rows: NDArray[np.int16], bounds: Positions, sums: NDArray[np.int64]) -> None:
    for event in range(1, len(bounds)):
        for row in range(bounds[event - 1], bounds[event]):
            for column in range(EVIDENCE_COLUMNS):
                sums[event, column] += rows[row, column]
