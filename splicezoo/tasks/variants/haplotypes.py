"""Scoring the sites around changes, with and without each.

A dense network's scores depend on the phase of its grid, which an indel shifts for all that follows it. So the
changed sequence is scored twice, lined up with the reference on the left and on the right.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from splicezoo.genome.bases import Bases, Flags, Float64s, N, reverse_complement
from splicezoo.genome.candidates import ACCEPTOR, CLASS_NAMES, DONOR, MOTIF_LEAD, motif_starts
from splicezoo.genome.changes import Change
from splicezoo.genome.genome import Genome
from splicezoo.genome.intervals import look_up
from splicezoo.genome.minor_introns import minor_acceptors, minor_donors
from splicezoo.scan.scanner import CALL_BASES, Scanner
from splicezoo.zoo.calibration import Calibration
from splicezoo.zoo.dense import Junctions

NO_SITE = -50.0
_MAX_FLANK = 768
"""What a change does to the score of a network with a grid hardly depends on bases further away."""
MINOR_FLANK = 50
_OFF_FRAME = 42
"""A frameshift lasts for this many bases, so that the signal of a site at the change stays whole."""


class Query(NamedTuple):
    change: Change
    minus: bool
    first: int
    last: int
    """The junctions to score, both included, as offsets of the reference."""


@dataclass(frozen=True)
class Network:
    """A model's network, ready to score changed sequences."""

    scanner: Scanner
    calibration: Calibration

    @property
    def reads_frames(self) -> bool:
        design = self.scanner.scorer.design
        return design.family.translates and not design.frames_hidden


class _Row(NamedTuple):
    query: Query
    start: int
    only: Flags | None


def log_odds_around(
    genome: Genome,
    queries: Sequence[Query],
    network: Network,
    shifts: Sequence[int] = (0,),
    only: Sequence[Flags] | None = None,
) -> list[Float64s]:
    """For each, an array by sequence, kind and junction, with `NO_SITE` where there is no motif.

    The sequences are the reference and the changed one, which for an indel comes lined up on the left and the right.
    The log odds are a mean over these `shifts` of the grid. `only` marks the junctions to score, in the same shape.
    """
    design = network.scanner.scorer.design
    geometry, dense = design.geometry, design.dense is not None
    flank = min(geometry.context, _MAX_FLANK) if geometry.grid > 1 else geometry.context
    by_shape: dict[int, list[tuple[int, _Row]]] = defaultdict(list)
    for number, query in enumerate(queries):
        width = geometry.round_up(query.last - query.first + 2 * flank + 6 + max(shifts))
        # The grid counts from the change, so that its effect does not depend on where the contig starts.
        start, wanted = query.first - flank - 3, only[number] if only else None
        by_shape[width] += [(number, _Row(query, start - shift, wanted)) for shift in shifts]
    calls = [
        (width, rows[at : at + size])
        for width, rows in by_shape.items()
        for size in [max(CALL_BASES // (2 * width), 1) if dense else 256]
        for at in range(0, len(rows), size)
    ]
    answers = [np.zeros((3 if q.change.growth else 2, 2, q.last - q.first + 1)) for q in queries]
    # The genome is read here, as its file serves one thread.
    laid_out = [
        [_sequences(genome, row.query.change, row.start, width, network.reads_frames) for _, row in rows]
        for width, rows in calls
    ]
    asked = ([row for _, row in rows] for _, rows in calls)
    scored = network.scanner.executor.map(partial(_score, network), asked, laid_out)
    for (_, rows), some in zip(calls, scored, strict=True):
        for (number, _), values in zip(rows, some, strict=True):
            answers[number] += values / len(shifts)
    return answers


def minor_signals(genome: Genome, query: Query, kind: int, offset: int) -> Float64s:
    """For each sequence, the log likelihood ratio of an AT-AC site at this junction, which no network scores."""
    signals = []
    for row in _sequences(genome, query.change, offset - MINOR_FLANK, 2 * MINOR_FLANK):
        bases = reverse_complement(row) if query.minus else row
        found = minor_donors(bases) if kind == DONOR else minor_acceptors(bases, 0, len(bases))
        signals.append(look_up(*found, np.array([MINOR_FLANK]), NO_SITE))
    return np.concatenate(signals)


def _sequences(genome: Genome, change: Change, start: int, width: int, keep_frame: bool = False) -> list[Bases]:
    """With `keep_frame`, a frameshift is undone a little way off, on the side whose sites the sequence is not for."""
    margin = abs(change.growth) + 1
    low, high = start - margin, start + width + margin
    bases, at = genome.padded(change.seqid, low, high), change.start - low
    left = right = np.concatenate([bases[:at], np.frombuffer(change.inserted, np.uint8), bases[change.end - low :]])
    if keep_frame and change.growth % 3:
        places = np.clip([at + len(change.inserted) + change.slack + _OFF_FRAME, at - _OFF_FRAME], 0, len(left) - 1)
        left, right = (np.delete(left, at) if change.growth % 3 == 1 else np.insert(left, at, N) for at in places)
    rows = [bases[margin : margin + width], left[margin : margin + width], right[-margin - width : -margin]]
    return rows if change.growth else rows[:2]


def _score(network: Network, asked: list[_Row], sequences: list[list[Bases]]) -> list[Float64s]:
    scanner, calibration = network.scanner, network.calibration
    width, counts = len(sequences[0][0]), list(map(len, sequences))
    rows = np.stack(
        [
            reverse_complement(row) if one.query.minus else row
            for one, some in zip(asked, sequences, strict=True)
            for row in some
        ]
    )
    spans = [
        (width + at - q.last, width + at - q.first) if q.minus else (q.first - at, q.last - at) for q, at, _ in asked
    ]
    firsts, lasts = np.repeat(spans, counts, axis=0).T
    shape = len(rows), 2, (lasts - firsts).max() + 1
    table, wanted = np.full(shape, NO_SITE), np.zeros(shape, np.bool_)
    for one, part in zip(asked, _by_query(wanted, asked, counts), strict=True):
        part[...] = True if one.only is None else one.only
    # Outside weights that classify every base were trained on all of them, and their authors report any.
    anywhere = calibration.is_raw and scanner.scorer.design.geometry.per_base
    low, high, junctions = firsts.min() - 2, lasts.max() + 2, {}
    for kind in (DONOR, ACCEPTOR):
        row, column = np.nonzero(wanted[:, kind - DONOR])
        offsets = firsts[row] + column
        has_motif = motif_starts(rows[:, low:high], kind, scanner.motifs)[row, offsets - MOTIF_LEAD[kind] - low]
        junctions[kind] = Junctions(row[has_motif | anywhere], offsets[has_motif | anywhere])
    references = rows[np.repeat(np.cumsum(counts) - counts, counts)] if network.reads_frames else None
    # Changes at one place share their reference.
    keys = [row.tobytes() for row in (rows if references is None else np.hstack([rows, references]))]
    same = {key: number for number, key in enumerate(keys)}
    distinct, places = np.unique([same[key] for key in keys], return_inverse=True)
    shared = {kind: Junctions(places[row], offsets) for kind, (row, offsets) in junctions.items()}
    frames_from = None if references is None else references[distinct]
    logits = scanner.scorer.score_stretches(rows[distinct], shared, frames_from).logits
    for kind, (row, offsets) in junctions.items():
        table[row, kind - DONOR, offsets - firsts[row]] = calibration.odds[CLASS_NAMES[kind]].log_odds(logits[kind])
    return _by_query(table, asked, counts)


def _by_query(table: NDArray[Any], asked: list[_Row], counts: list[int]) -> list[NDArray[Any]]:
    """Views of each query's rows of the table, with its junctions in the genome's order."""
    return [
        part[..., : q.last - q.first + 1][..., :: -1 if q.minus else 1]
        for (q, _, _), part in zip(asked, np.split(table, np.cumsum(counts)[:-1]), strict=True)
    ]
