"""What speaks for coding sequence, and for a start codon."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from splicezoo.genome.bases import Floats, Positions, one_hot
from splicezoo.genome.orfs import codon_starts
from splicezoo.prediction.events import START, Events
from splicezoo.prediction.evidence import EVIDENCE_COLUMNS, UNITS_PER_NAT
from splicezoo.prediction.scan import Scan

_ORF_STEP = 6
_MEAN_CDS = 1500
_CODING_OFFSETS = (-60, -24, -9, -3, 3, 9, 24, 60)
_LEADER_OFFSETS = (-90, -12)
_CONTEXT_OFFSETS = (-6, -5, -4, -3, -2, -1, 3, 4, 5)


def with_open_frames(scan: Scan, stops: Sequence[str]) -> Scan:
    """Evidence for a model without tracks: a frame gains from every stop codon that it is spared.

    The stops of the other two frames tell how many to expect, whatever the GC content.
    """
    counts = codon_starts(scan.pack.bases, stops).reshape(-1, _ORF_STEP // 3, 3).sum(axis=1, dtype=np.int16)
    evidence = np.zeros((len(counts), EVIDENCE_COLUMNS), np.int16)
    evidence[:, :3] = (counts.sum(axis=1, keepdims=True) - counts) * (UNITS_PER_NAT // 2)
    evidence[:, :3] -= UNITS_PER_NAT * _ORF_STEP // _MEAN_CDS
    return replace(scan, evidence=evidence, step=_ORF_STEP)


def start_features(scan: Scan, events: Events) -> Floats:
    """A row for each of `START_FEATURES`, and a column for each start event.

    They are the bases around the ATG, its place among the ATGs and stops of its frame, and the tracks near it.
    """
    assert scan.evidence is not None
    bases, evidence, starts = scan.pack.bases, scan.evidence, events.positions[events.types == START]
    sequence = scan.pack.locate(starts)[0]
    first, end = scan.pack.starts[sequence], (scan.pack.starts + scan.pack.lengths)[sequence]

    def near(offset: int) -> Positions:
        return np.asarray((starts + offset).clip(first, end - 1))

    is_start, is_stop = codon_starts(bases, ["ATG"]), codon_starts(bases, events.stops)
    earlier, opened, following = np.zeros((3, len(starts)))
    for frame in range(3):
        own = np.flatnonzero(starts % 3 == frame)
        atgs, stops = (np.flatnonzero(marks[frame::3]) * 3 + frame for marks in (is_start, is_stop))
        closed = np.maximum(np.append(0, stops)[np.searchsorted(stops, starts[own])], first[own])
        rank = np.searchsorted(atgs, starts[own])
        earlier[own], opened[own] = rank - np.searchsorted(atgs, closed), starts[own] - closed
        following[own] = np.minimum(np.append(atgs, len(bases))[rank + 1], end[own]) - starts[own]
    atgs = np.flatnonzero(is_start)
    previous = starts - np.maximum(np.append(0, atgs)[np.searchsorted(atgs, starts)], first)
    coding = np.array([evidence[near(offset) // scan.step, starts % 3] for offset in _CODING_OFFSETS]) / UNITS_PER_NAT
    others = [evidence[near(offset) // scan.step, 4:].T / UNITS_PER_NAT / 2 for offset in _LEADER_OFFSETS]
    return np.vstack(
        [
            earlier == 0,
            np.log1p(earlier),
            np.log(np.array([opened, following, previous]).clip(3, 1000)) / 2,
            coding / 2,
            np.exp(coding),
            *others,
            *(one_hot(bases[near(offset)]).T for offset in _CONTEXT_OFFSETS),
        ],
        dtype=np.float32,
    )
