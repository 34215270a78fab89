"""Dividing a genome, or regions of it, into batches of stretches."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np

from splicezoo.decoder.states import MAX_INTRON
from splicezoo.genome.bases import Positions
from splicezoo.genome.intervals import merge
from splicezoo.genome.regions import Regions
from splicezoo.scan.layout import Stretch
from splicezoo.scan.tiles import ANCHOR_REACH

BATCH_BASES = 2_000_000
"""Short stretches are gathered until a batch has this many bases."""
MAX_STRETCH = 5_000_000
"""A longer one is cut into stretches that overlap by the longest intron, so that memory is bounded."""
FLANK = 50_000
"""Sequence decoded on each side of a region, so that the genes crossing its edges are decoded whole."""


def batches(lengths: Mapping[str, int], regions: Regions | None) -> Iterator[list[Stretch]]:
    batch: list[Stretch] = []
    size = 0
    for contig, (name, length) in enumerate(lengths.items()):
        if regions is None and length <= MAX_STRETCH:
            stretches = [Stretch.plain(contig, 0, length)]
        elif regions is None or name in regions:
            stretches = list(stretches_around(contig, length, regions[name] if regions else _whole(length)))
        else:
            continue
        for stretch in stretches:
            batch.append(stretch)
            if (size := size + stretch.read[1] - stretch.read[0]) >= BATCH_BASES:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


def stretches_around(contig: int, length: int, wanted: Positions) -> Iterator[Stretch]:
    """Cover these sorted regions of a contig, each with its flanks."""
    for start, end in merge(np.add(wanted, (-FLANK, FLANK)).clip(0, length)).tolist():
        cuts = np.linspace(start, end, (end - start - 1) // MAX_STRETCH + 2).astype(np.int64).tolist()
        for first, last in pairwise(cuts):
            decoded = max(first - MAX_INTRON, start), min(last + MAX_INTRON, end)
            yield _stretch(contig, length, decoded, (first, last), wanted)


def lengthened(stretch: Stretch, length: int, wanted: Positions | None) -> Stretch:
    """The same stretch, decoded four times as far beyond its own part."""
    low, high = stretch.decoded
    high = min(high + 3 * (high - stretch.owned[1]), length)
    return _stretch(stretch.contig, length, (low, high), stretch.owned, _whole(length) if wanted is None else wanted)


def _stretch(contig: int, length: int, decoded: tuple[int, int], owned: tuple[int, int], wanted: Positions) -> Stretch:
    """It reads far enough beyond what it decodes to find the same anchors as a scan of the whole contig."""
    (low, high), reach = decoded, ANCHOR_REACH + 100
    inside = wanted[np.searchsorted(wanted[:, 1], low, "right") : np.searchsorted(wanted[:, 0], high)]
    read = max(low - reach, 0), min(high + reach, length)
    return Stretch(contig, read, decoded, owned, inside.clip(low, high).tolist())


def _whole(length: int) -> Positions:
    return np.array([[0, length]])
