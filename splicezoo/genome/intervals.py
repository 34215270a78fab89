"""Arithmetic on half-open intervals, held as rows of (start, end)."""

from collections.abc import Sequence

import numpy as np

from splicezoo.genome.bases import Flags, Positions


def as_intervals(rows: Sequence[Sequence[int]] | Positions) -> Positions:
    return np.asarray(rows, np.int64).reshape(-1, 2)


def merge(intervals: Positions) -> Positions:
    """Sort, and join intervals that overlap or touch."""
    if not len(intervals):
        return intervals
    starts, ends = intervals[np.argsort(intervals[:, 0])].T
    reach = np.maximum.accumulate(ends)
    opens = np.append(True, starts[1:] > reach[:-1])
    return np.column_stack([starts[opens], reach[np.append(opens[1:], True)]])


def complement(merged: Positions, length: int) -> Positions:
    gaps = np.concatenate([[0], merged.ravel(), [length]]).reshape(-1, 2)
    return gaps[gaps[:, 0] < gaps[:, 1]]


def contain(merged: Positions, starts: Positions, ends: Positions) -> Flags:
    """Whether each [start, end) lies wholly in one of the merged intervals."""
    reach = np.append(-1, merged[:, 1])
    return ends <= reach[np.searchsorted(merged[:, 0], starts, side="right")]
