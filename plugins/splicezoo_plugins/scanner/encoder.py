"""The scanner's inputs: bases, and how far each reading frame stays open."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from splicezoo.plugin import STOP_CODONS, Arrays, Bases, Floats, Junctions, codon_starts, one_hot

CELL = 6
"""Bases in one position of the trunk's finest level. A multiple of 3, so that frames keep their channels."""
DONOR_WINDOW = (8, 16)
ACCEPTOR_WINDOW = (40, 6)
"""Bases before and after the junction that a head reads directly."""
FRAME_FEATURES = 9
MAX_CODONS = 200

_ANTISENSE_STOPS = ("TTA", "CTA", "TCA")
_MARGIN = 48
_PHASES = np.eye(CELL, dtype=np.float32)


def encode(stretches: Bases, donors: Junctions, acceptors: Junctions) -> Arrays:
    rows, length = stretches.shape
    padded = np.full((rows, length + 2 * _MARGIN), 4, np.uint8)
    padded[:, _MARGIN:-_MARGIN] = stretches
    bases = one_hot(padded)
    openness = _openness(stretches)
    frames = openness[..., :: CELL // 3].transpose(1, 3, 2, 0).reshape(rows, -1, FRAME_FEATURES)

    inputs: Arrays = [bases[:, _MARGIN:-_MARGIN], frames]
    # A head sees the frames of the three codons that start next to its junction, on the exon's side.
    for junctions, (before, after), exon in ((donors, DONOR_WINDOW, -5), (acceptors, ACCEPTOR_WINDOW, 0)):
        row, offset = junctions
        windows = sliding_window_view(bases.ravel(), (before + after) * 4)[::4]
        extras = np.empty((len(offset), CELL + FRAME_FEATURES), np.float32)
        extras[:, :CELL] = _PHASES.take(offset % CELL, axis=0)
        start = np.clip(offset + np.arange(exon, exon + 3)[:, None], 0, length - 1)
        codon = start // 3
        place = row * length + (start - 3 * codon) * (length // 3) + codon
        extras[:, CELL:] = openness.reshape(3, -1).take(place, axis=1).reshape(FRAME_FEATURES, -1).T
        cell = (row * length + np.minimum(offset, length - 1)) // CELL
        inputs += [
            windows[row * padded.shape[1] + offset + (_MARGIN - before)],
            extras,
            cell.astype(np.int32),
        ]
    return inputs


def _openness(stretches: Bases) -> Floats:
    """Log codon counts, indexed by measure, row, frame and codon.

    The measures are back to the last stop, on to the next stop, and between stops on the other strand.
    """
    rows, length = stretches.shape
    counts = np.empty((3, rows * length), np.float32)
    stops, runs = _open_runs(stretches, STOP_CODONS)
    counts[0] = np.arange(rows * length, dtype=np.int32) - stops.repeat(runs)
    np.subtract(runs.astype(np.float32).repeat(runs), counts[0], out=counts[1])
    _, runs = _open_runs(stretches, _ANTISENSE_STOPS)
    counts[2] = runs.astype(np.float32).repeat(runs)
    np.clip(counts, 0, MAX_CODONS, out=counts)
    counts += 2
    counts *= 1 / 15  # puts the logarithm of a typical count near zero
    return np.log(counts, out=counts).reshape(3, rows, 3, -1)


def _open_runs(stretches: Bases, codons: tuple[str, ...]) -> Arrays:
    """With each frame's codons laid end to end: where the stops are, and how many codons each leads."""
    is_stop = codon_starts(stretches, codons).reshape(len(stretches), -1, 3).transpose(0, 2, 1).copy()
    is_stop[..., 0] = True
    stops = np.flatnonzero(is_stop)
    return [stops.astype(np.int32), np.diff(stops, append=is_stop.size)]
