"""Cutting a scan into segments that are decoded apart, so that the decoder's memory is bounded."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from splicezoo.prediction.pack import Pack
from splicezoo.prediction.scan import Candidates, Scan
from splicezoo.zoo.calibration import MAX_INTRON

SEGMENT = 4_000_000


class Segment(NamedTuple):
    """Positions in the pack. It reads from `low` to `high`, and answers for what lies from `first` to `last`."""

    low: int
    first: int
    last: int
    high: int


def segments(scan: Scan, size: int) -> Iterator[Segment]:
    """Short sequences go in groups. A long one is cut, with room for the longest intron on either side."""
    starts, ends = scan.pack.starts, scan.pack.starts + scan.pack.widths
    unit = 6 * scan.step  # keeps the reading frames, and the rows of any evidence, in place
    stride, margin = size // unit * unit, (MAX_INTRON // unit + 1) * unit
    is_long = scan.pack.widths > stride
    opens = np.append(True, (np.diff(starts // (size // 4)) > 0) | is_long[1:])
    for start, end, long in zip(starts[opens], ends[np.append(opens[1:], True)], is_long[opens], strict=True):
        for first in range(start, end, stride if long else end):
            last = min(first + stride, end) if long else end
            yield Segment(max(first - margin, start), first, last, min(last + margin, end))


def cut(scan: Scan, low: int, high: int) -> Scan:
    """The scan of part of a pack, counted from `low`."""
    pack = scan.pack
    rows = slice(np.searchsorted(pack.starts, low, side="right") - 1, np.searchsorted(pack.starts, high))
    starts, ends, limits = (
        (pack.starts[rows] + reach).clip(low, high) - low for reach in (0, pack.lengths[rows], pack.widths[rows])
    )
    candidates = {}
    for kind, (positions, logits) in scan.candidates.items():
        inside = slice(*np.searchsorted(positions, [low, high]))
        candidates[kind] = Candidates(positions[inside] - low, logits[inside])
    evidence = None if scan.evidence is None else scan.evidence[low // scan.step : high // scan.step]
    return Scan(Pack(pack.bases[low:high], starts, ends - starts, limits - starts), candidates, evidence, scan.step)
