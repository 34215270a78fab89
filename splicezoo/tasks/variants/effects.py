"""The greatest gain and loss of each kind of site near a change."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from splicezoo.genome.bases import Float64s, Positions
from splicezoo.genome.candidates import ACCEPTOR, DONOR
from splicezoo.genome.changes import Change
from splicezoo.tasks.variants.haplotypes import Query

_NEGLIGIBLE = 1e-12


class Effect(NamedTuple):
    """Of acceptor gain, acceptor loss, donor gain and donor loss."""

    scores: list[float]
    positions: list[int]
    """The exon base at each junction, counted from 1 on the reference."""


def query_for(change: Change, minus: bool, distance: int) -> Query:
    """An insertion's own junctions take columns after its start, beyond those of the reference."""
    return Query(change, minus, change.start - distance - 1, change.start + change.size + distance + 1)


def effect_of(
    query: Query, probabilities: Float64s, distance: int, length: int, annotated: Mapping[int, Positions] | None
) -> Effect:
    """`length` is the contig's. With `annotated` sites, gains there and losses elsewhere count as zero."""
    change, offsets = query.change, np.arange(query.first, query.last + 1)
    low, high = min(change.start + 1, change.end) - distance, change.end + change.slack + distance
    low, high = max(low, 1), min(max(high, 1), length)
    scores, positions = [], []
    for kind in (ACCEPTOR, DONOR):
        rows = probabilities[:, kind - DONOR]
        if change.growth or change.moved:
            gains, losses, copies = _matched(change, rows, query.first)
        else:
            gains, losses, copies = rows[1] - rows[0], rows[0] - rows[1], np.zeros(len(offsets))
        if annotated is not None:
            is_annotated = np.isin(offsets, annotated[kind])
            gains, losses = gains * ~is_annotated, losses * is_annotated
        bases = offsets + ((kind == ACCEPTOR) != query.minus)
        reach = slice(max(low - bases[0], 0), high - bases[0] + 1)
        # A second copy of an annotated site is a new site, so the mask spares it.
        for values in (np.maximum(gains, copies), losses):
            counted = np.maximum(values[reach], 0) if len(bases[reach]) else np.zeros(1)
            scores.append(abs(float(counted[best := counted.argmax()])))
            positions.append(int(bases[reach.start + best]))
    return Effect(scores, positions)


def _matched(change: Change, rows: Float64s, first: int) -> tuple[Float64s, Float64s, Float64s]:
    """Gains, losses and extra copies of a site, by column.

    Each site of the reference is paired with at most one of the changed sequence.
    In a repeat a site has two possible partners, so the pairs that explain the most probability go first.
    """
    ref, left, right = rows[0], rows[1], rows[-1]
    start, end, growth = change.start - first, change.end - first, change.growth
    same_until = start + change.slack
    before = {int(at): float(ref[at]) for at in np.flatnonzero(ref > _NEGLIGIBLE)}
    after = {int(at) + growth: float(right[at]) for at in np.flatnonzero(right > _NEGLIGIBLE) if at >= end}
    after |= {
        int(at): float(left[at]) for at in np.flatnonzero(left > _NEGLIGIBLE) if at <= same_until or at < end + growth
    }
    pairs = []
    for at in before:
        partners = {at + shift: left for low, high, shift in change.moved if low <= at - start <= high}
        if at <= same_until or at < end:
            partners[at] = left
        if at > same_until or at >= end:
            partners[at + growth] = right
        pairs += [
            (at, to, row[at if row is right and to == at + growth else to])
            for to, row in partners.items()
            if to in after
        ]
    gains, losses, copies = np.zeros((3, len(ref)))
    for at, to, probability in sorted(pairs, key=lambda pair: -min(before[pair[0]], pair[2])):
        if at in before and to in after:
            losses[at] = before.pop(at) - probability
            gains[at] = -losses[at]
            del after[to]
    losses[list(before)] = list(before.values())
    for to, probability in after.items():
        at = to - growth if to > same_until and to >= end + growth else min(to, max(same_until, end))
        column = copies if ref[at] > _NEGLIGIBLE and at not in before else gains
        column[at] = max(column[at], probability)
    return gains, losses, copies
