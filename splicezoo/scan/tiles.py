"""Cutting stretches into tiles for the network, at places that the sequence itself chooses.

A dense network's scores depend on the phase of its grid. If the grid counted from a contig's start, one added base
would change the scores of all that follows. So each base takes its grid from an anchor: the 16-mer with the lowest
hash within `ANCHOR_REACH`. The bases that share an anchor form a tile, and an edit moves only the tiles near it.
"""

from typing import NamedTuple

import numpy as np

from splicezoo.compiled import compiled
from splicezoo.genome.bases import Bases, Positions
from splicezoo.scan.layout import Layout
from splicezoo.zoo.dense import Dense

ANCHOR_REACH = 48_000
"""Tiles are this long on average, and at most twice as long."""
_WORD = 16


class Tiles(NamedTuple):
    """Positions in a layout, in order. The network reads from `lows` to `highs`, and answers for `starts` to `ends`."""

    stretches: Positions
    lows: Positions
    starts: Positions
    ends: Positions
    highs: Positions

    def select(self, rows: Positions) -> Tiles:
        return Tiles(*(column[rows] for column in self))


def cut_tiles(layout: Layout, geometry: Dense) -> Tiles:
    found = np.empty((len(layout.bases) // _WORD + len(layout.read), 3), np.int64)
    while (count := _find_anchors(layout.bases, layout.read, found)) > len(found):
        found = np.empty((count, 3), np.int64)
    stretches, starts, anchors = found[:count].T
    ends = np.minimum(np.append(starts[1:], len(layout.bases)), layout.decoded[stretches, 1])
    starts = np.maximum(starts, layout.decoded[stretches, 0])
    # A row ends on the grid just past its stretch, so that the last junction lies inside it.
    lows = np.maximum(starts - geometry.context, layout.read[stretches, 0])
    highs = np.minimum(ends + geometry.context + 3, layout.read[stretches, 1] + 1)
    lows, highs = lows - (lows - anchors) % geometry.grid, highs + (anchors - highs) % geometry.grid
    return Tiles(stretches, lows, starts, ends, highs).select(np.flatnonzero(starts < ends))


@compiled
def _hash(word: int) -> int:
    mixed = ((word ^ word >> 15) + 0x2545F491) * 0x1E3779B1 & 0xFFFFFFFF
    return (mixed ^ mixed >> 13) * 0x45D9F3B & 0xFFFFFFFF


@compiled
def _find_anchors(bases: Bases, stretches: Positions, found: Positions) -> int:
    """Fill rows of a stretch, a tile's start and its anchor, and return how many there are.

    In a tandem repeat many words tie. An anchor then stays while it is in reach, and gives way to the last of them.
    """
    count = 0
    for stretch in range(len(stretches)):
        first, last = stretches[stretch]
        anchor, lowest, word, reported = first, 1 << 32, 0, -1
        for ahead in range(first, last + ANCHOR_REACH if last - first > ANCHOR_REACH else last):
            if ahead < last:
                word = (word << 2 | bases[ahead] & 3) & 0xFFFFFFFF
                if _hash(word) < lowest and ahead >= first + _WORD - 1:
                    anchor, lowest = ahead, _hash(word)
            if anchor < ahead - 2 * ANCHOR_REACH:
                lowest, earlier = 1 << 32, 0
                for at in range(anchor + 2 - _WORD, min(ahead + 1, last)):
                    earlier = (earlier << 2 | bases[at] & 3) & 0xFFFFFFFF
                    if _hash(earlier) <= lowest and at >= ahead - 2 * ANCHOR_REACH:
                        anchor, lowest = at, _hash(earlier)
            if anchor != reported and ahead >= min(first + ANCHOR_REACH, last - 1):
                if count < len(found):
                    found[count, 0], found[count, 1], found[count, 2] = (
                        stretch,
                        max(ahead - ANCHOR_REACH, first),
                        anchor,
                    )
                count, reported = count + 1, anchor
    return count
