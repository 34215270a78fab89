"""The scanner's inputs: bases, amino acids, and how far each reading frame stays open."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from splicezoo.plugin import RESIDUES, Arrays, Bases, Floats, Junctions, Positions, Translation, one_hot

CELL = 6
"""Bases in one position of the trunk's finest level. A multiple of 3, so that frames keep their channels."""
WINDOWS = {"donor": (8, 16), "acceptor": (40, 6), "start": (20, 10), "stop": (6, 6)}
"""For each head, the bases before and after the junction that it reads directly."""
FRAME_FEATURES = 9
MAX_CODONS = 200

_NEAR_CODONS = {"donor": -5, "acceptor": 0, "start": 0, "stop": -6}
"""A head sees the frames of the three codons that start this far from its junction, on the exon's side."""
_STOP = RESIDUES.index("*")
_MARGIN = 48
_PHASES = np.eye(CELL, dtype=np.float32)


def encode(stretches: Bases, *junctions: Junctions, translation: Translation) -> Arrays:
    features = Features(stretches, translation)
    inputs = [features.bases, features.frames, translation.sense.astype(np.int32)]
    for head, (rows, offsets) in zip(WINDOWS, junctions, strict=True):
        # The trunk has a summary of each cell for each frame, and a head reads that of its junction's frame.
        inputs += [
            *features.near(head, rows, offsets),
            3 * features.cells(rows, offsets) + offsets.astype(np.int32) % 3,
        ]
    return inputs


class Features:
    def __init__(self, stretches: Bases, translation: Translation) -> None:
        rows, self._length = stretches.shape
        self._padded = one_hot(np.pad(stretches, ((0, 0), (_MARGIN, _MARGIN)), constant_values=4))
        self._openness = _openness(translation)
        self.bases = self._padded[:, _MARGIN:-_MARGIN]
        self.frames = self._openness[..., :: CELL // 3].transpose(1, 3, 2, 0).reshape(rows, -1, FRAME_FEATURES)

    def near(self, head: str, rows: Positions, offsets: Positions) -> Arrays:
        """For each junction: the bases around it, and its place in its cell with the frames next to it."""
        length, (before, after) = self._length, WINDOWS[head]
        windows = sliding_window_view(self._padded.ravel(), (before + after) * 4)[::4]
        extras = np.empty((len(offsets), CELL + FRAME_FEATURES), np.float32)
        extras[:, :CELL] = _PHASES.take(offsets % CELL, axis=0)
        start = np.clip(offsets + (_NEAR_CODONS[head] + np.arange(3))[:, None], 0, length - 1)
        codon = start // 3
        place = rows * length + (start - 3 * codon) * (length // 3) + codon
        extras[:, CELL:] = self._openness.reshape(3, -1).take(place, axis=1).reshape(FRAME_FEATURES, -1).T
        return [windows[rows * self._padded.shape[1] + offsets + (_MARGIN - before)], extras]

    def cells(self, rows: Positions, offsets: Positions) -> np.ndarray:
        return np.asarray((rows * self._length + np.minimum(offsets, self._length - 1)) // CELL, np.int32)


def _openness(translation: Translation) -> Floats:
    """Log codon counts, indexed by measure, row, frame and codon.

    The measures are back to the last stop, on to the next stop, and between stops on the other strand.
    """
    rows, length = translation.sense.shape
    counts = np.empty((3, rows * length), np.float32)
    stops, runs = _open_runs(translation.sense)
    counts[0] = np.arange(rows * length, dtype=np.int32) - stops.repeat(runs)
    np.subtract(runs.astype(np.float32).repeat(runs), counts[0], out=counts[1])
    _, runs = _open_runs(translation.antisense)
    counts[2] = runs.astype(np.float32).repeat(runs)
    np.clip(counts, 0, MAX_CODONS, out=counts)
    counts += 2
    counts *= 1 / 15  # puts the logarithm of a typical count near zero
    return np.log(counts, out=counts).reshape(3, rows, 3, -1)


def _open_runs(residues: Bases) -> Arrays:
    """With each frame's codons laid end to end: where the stops are, and how many codons each leads."""
    is_stop = (residues == _STOP).reshape(len(residues), -1, 3).transpose(0, 2, 1).copy()
    is_stop[..., 0] = True
    stops = np.flatnonzero(is_stop)
    return [stops.astype(np.int32), np.diff(stops, append=is_stop.size)]
