"""Running a network over a pack, chunk by chunk."""

from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from splicezoo.genome.bases import Flags, Floats, Positions
from splicezoo.genome.candidates import ACCEPTOR, DONOR, MOTIF_LEAD, motif_starts
from splicezoo.prediction.evidence import EVIDENCE_COLUMNS, track_evidence
from splicezoo.prediction.pack import Pack
from splicezoo.progress import SILENT, Progress
from splicezoo.zoo.family import Dense, Junctions
from splicezoo.zoo.scoring import Scorer

CHUNK = 48_000
"""Bases scored at once. Longer chunks fall out of the cache; shorter ones spend more on their margins."""


class Candidates(NamedTuple):
    positions: Positions
    logits: Floats


@dataclass(frozen=True)
class Scan:
    pack: Pack
    candidates: dict[int, Candidates]
    """For each kind, sorted by position in the pack."""
    evidence: NDArray[np.int16] | None
    """From the tracks, a row for every `step` bases."""
    step: int
    scored: int = 0
    """Candidates, with those that were forgotten."""


class _Chunk(NamedTuple):
    """Rows of equal width, of which the columns from `first` to `last` are kept."""

    starts: Positions
    width: int
    first: int
    last: int


@dataclass(frozen=True)
class Scanner:
    scorer: Scorer
    motifs: Collection[str]
    executor: Executor
    floors: Mapping[int, float] | None = None
    """For each kind, the logit below which a candidate is forgotten at once, to save memory."""
    chunk: int = CHUNK
    progress: Progress = SILENT

    def scan(self, pack: Pack, allowed: Flags | None = None) -> Scan:
        """Score every candidate, or those whose dinucleotide starts at an `allowed` base."""
        geometry = self.scorer.design.geometry
        step = geometry.track_step or 1
        shape = (len(pack.bases) // step, EVIDENCE_COLUMNS)
        evidence = np.empty(shape, np.int16) if geometry.track_step else None
        chunks = list(_chunks(pack, geometry, self.chunk))
        parts, scored = [], 0
        results = self.executor.map(lambda chunk: self._score(pack, chunk, allowed, evidence), chunks)
        for chunk, (part, count) in zip(chunks, results, strict=True):
            parts.append(part)
            scored += count
            self.progress.advance(len(chunk.starts) * (chunk.last - chunk.first))
        candidates = {kind: _joined([part[kind] for part in parts]) for kind in (DONOR, ACCEPTOR)}
        return Scan(pack, candidates, evidence, step, scored)

    def _score(
        self, pack: Pack, chunk: _Chunk, allowed: Flags | None, evidence: NDArray[np.int16] | None
    ) -> tuple[dict[int, Candidates], int]:
        starts, width, first, last = chunk
        rows = np.lib.stride_tricks.sliding_window_view(pack.bases, width)[starts]
        junctions = {}
        for kind in (DONOR, ACCEPTOR):
            found = motif_starts(rows, kind, self.motifs)
            found[:, :first] = found[:, last:] = False
            if allowed is not None:
                found &= np.lib.stride_tricks.sliding_window_view(allowed, width)[starts]
            flat = np.flatnonzero(found)
            row = flat // width
            junctions[kind] = Junctions(row, flat - row * width + MOTIF_LEAD[kind])
        logits, tracks = self.scorer.score_stretches(rows, junctions)
        if evidence is not None and tracks is not None:
            step = width // tracks.shape[1]
            kept = track_evidence(tracks[:, first // step : last // step])
            for start, values in zip(((starts + first) // step).tolist(), kept, strict=True):
                evidence[start : start + len(values)] = values
        scored = {}
        for kind, (row, offset) in junctions.items():
            keep = np.flatnonzero(logits[kind] >= self.floors[kind]) if self.floors else slice(None)
            scored[kind] = Candidates(starts[row[keep]] + offset[keep], logits[kind][keep])
        return scored, sum(map(len, logits.values()))


def _chunks(pack: Pack, geometry: Dense, size: int) -> Iterator[_Chunk]:
    """No chunk runs past its sequence's ends, so the network sees there just what it would see unchunked."""
    margin = geometry.context
    stride = max(size // geometry.grid, 1) * geometry.grid
    order = np.argsort(pack.widths, kind="stable")
    widths, firsts = np.unique(pack.widths[order], return_index=True)
    for width, starts in zip(widths.tolist(), np.split(pack.starts[order], firsts[1:]), strict=True):
        if width <= stride + 2 * margin:
            together = max(stride // width, 1)
            for index in range(0, len(starts), together):
                yield _Chunk(starts[index : index + together], width, 0, width)
            continue
        for start in starts:
            for first in range(0, width, stride):
                left, last = max(first - margin, 0), min(first + stride, width)
                yield _Chunk(np.array([start + left]), min(last + margin, width) - left, first - left, last - left)


def _joined(parts: list[Candidates]) -> Candidates:
    positions, logits = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(positions, kind="stable")
    return Candidates(positions[order], logits[order])
