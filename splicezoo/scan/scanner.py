"""Running a network over a layout, tile by tile."""

from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from splicezoo.decoder.evidence import COLUMNS, UNITS_PER_NAT, Tracks
from splicezoo.genome.bases import Bases, Flags, Floats, N, Positions
from splicezoo.genome.genetic_code import GeneticCode
from splicezoo.genome.tracks import ALL_TRACKS, track_membership
from splicezoo.progress import SILENT, Progress
from splicezoo.scan.candidates import candidates_in, motif_table
from splicezoo.scan.few_widths import least_width, with_few_widths
from splicezoo.scan.layout import Layout
from splicezoo.scan.shifted import mean_scores
from splicezoo.scan.tiles import Tiles, cut_tiles
from splicezoo.zoo.dense import Dense
from splicezoo.zoo.scoring import Scorer

CALL_BASES = 48_000
"""Short tiles are scored together, up to this many bases in a call of the network."""
_TRACK_FLOOR = 1e-3
"""No single row of the tracks can rule a state out."""


class Candidates(NamedTuple):
    positions: Positions
    logits: Floats


@dataclass(frozen=True)
class Scan:
    """What a network says of a layout, before any calibration."""

    layout: Layout
    candidates: dict[int, Candidates]
    """For each kind, sorted by position."""
    tracks: Tracks | None
    scored: dict[int, int]
    """The number of candidates of each kind, with those that were forgotten."""


@dataclass(frozen=True)
class Scanner:
    scorer: Scorer
    motifs: Collection[str]
    executor: Executor
    progress: Progress = SILENT
    scans: int = 1
    """How many times each tile is scored, with the grid shifted, for a mean."""

    def with_code(self, code: GeneticCode) -> Scanner:
        return replace(self, scorer=self.scorer.with_design(genetic_code=code.number))

    def scan(self, layout: Layout, floors: Mapping[int, float] | None = None, allowed: Flags | None = None) -> Scan:
        """Score every candidate, or those whose motif starts at an `allowed` base.

        Those below their kind's logit in `floors` are forgotten at once, to save memory.
        """
        geometry = self.scorer.design.geometry
        tiles, table = cut_tiles(layout, geometry), motif_table(self.scorer.design, tuple(self.motifs))
        if self.scorer.few_shapes and self.scorer.design.dense:
            tiles = with_few_widths(tiles, geometry)
        tracks, first_rows = _empty_tracks(tiles, geometry.track_step) if geometry.track_step else (None, tiles.lows)

        def score(numbers: Positions) -> tuple[dict[int, Candidates], list[int]]:
            some = tiles.select(numbers)
            junctions = candidates_in(rows := _rows(layout, some), some, table, allowed)
            scorer = self.scorer.on_cpu() if rows.shape[1] < least_width(geometry) else self.scorer
            logits, probabilities = mean_scores(scorer, rows, junctions, self.scans)
            if tracks and probabilities is not None:
                _fill_tracks(tracks, first_rows[numbers], some, probabilities, geometry)
            found = {}
            for kind, (row, offset) in junctions.items():
                kept = np.flatnonzero(logits[kind] >= floors[kind]) if floors else slice(None)
                found[kind] = Candidates(some.lows[row[kept]] + offset[kept], logits[kind][kept])
            return found, [len(values) for values in logits.values()]

        calls, parts, counts = list(_calls(tiles)), [], np.zeros(len(geometry.kinds), np.int64)
        for numbers, (part, scored) in zip(calls, self.executor.map(score, calls), strict=True):
            parts.append(part)
            counts += scored
            self.progress.advance(int((tiles.ends[numbers] - tiles.starts[numbers]).sum()))
        candidates = {kind: _joined([part[kind] for part in parts]) for kind in geometry.kinds}
        return Scan(layout, candidates, tracks, dict(zip(geometry.kinds, counts.tolist(), strict=True)))


def _calls(tiles: Tiles) -> Iterator[Positions]:
    """The tiles of one call have one width."""
    order = np.argsort(widths := tiles.highs - tiles.lows, kind="stable")[::-1]
    for alike in np.split(order, np.flatnonzero(np.diff(widths[order])) + 1) if len(order) else ():
        together = max(CALL_BASES // int(widths[alike[0]]), 1)
        yield from (alike[at : at + together] for at in range(0, len(alike), together))


def _rows(layout: Layout, tiles: Tiles) -> Bases:
    """Beyond its own stretch a row has Ns, so that a contig scores the same whatever its neighbours."""
    rows = np.full((len(tiles.lows), tiles.highs[0] - tiles.lows[0]), N, np.uint8)
    spans = layout.read[tiles.stretches].clip(tiles.lows[:, None], tiles.highs[:, None])
    for row, low, (start, end) in zip(rows, tiles.lows.tolist(), spans.tolist(), strict=True):
        row[start - low : end - low] = layout.bases[start:end]
    return rows


def _track_rows(tiles: Tiles, step: int) -> tuple[Positions, Positions]:
    """The first row of the network's tracks that each tile needs, and how many."""
    first = (tiles.starts - tiles.lows) // step
    return first, -((tiles.lows - tiles.ends) // step) - first


def _empty_tracks(tiles: Tiles, step: int) -> tuple[Tracks, Positions]:
    counts = _track_rows(tiles, step)[1]
    tracks = Tracks(np.empty(counts.sum(), np.int32), np.empty((counts.sum(), len(COLUMNS)), np.int16))
    return tracks, np.cumsum(counts) - counts


def _fill_tracks(tracks: Tracks, first_rows: Positions, tiles: Tiles, probabilities: Floats, geometry: Dense) -> None:
    step = geometry.track_step
    assert step
    scores = track_scores(probabilities, tiles.lows, geometry)
    places = np.column_stack([first_rows, *_track_rows(tiles, step), tiles.lows, tiles.starts])
    for own, (at, first, count, low, start) in zip(scores, places.tolist(), strict=True):
        tracks.scores[at : at + count] = own[first : first + count]
        tracks.starts[at : at + count] = np.arange(low + first * step, low + (first + count) * step, step)
        tracks.starts[at] = start


def track_scores(probabilities: Floats, row_starts: Positions, geometry: Dense) -> Floats:
    """The network counts frames from the start of its row, and the evidence from the start of the layout."""
    scores = probabilities @ _track_columns(geometry.tracks)[row_starts % 3]
    scores += _TRACK_FLOOR
    np.log(scores, out=scores)
    scores *= UNITS_PER_NAT
    return scores


@cache
def _track_columns(tracks: tuple[str, ...]) -> Floats:
    """For each shift of the frames, a matrix that sums these tracks into the columns of the evidence."""
    groups = np.array([[track in group for track in ALL_TRACKS] for group in COLUMNS.values()], np.float32)
    membership = (groups @ track_membership(tracks)).clip(max=1).T
    return np.stack([np.hstack([np.roll(membership[:, :3], shift, axis=1), membership[:, 3:]]) for shift in range(3)])


def _joined(parts: list[Candidates]) -> Candidates:
    nothing = Candidates(np.empty(0, np.int64), np.empty(0, np.float32))
    positions, logits = map(np.concatenate, zip(nothing, *parts, strict=True))
    order = np.argsort(positions, kind="stable")
    return Candidates(positions[order], logits[order])
