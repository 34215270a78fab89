"""The places along a strand where a gene structure can change state."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from splicezoo.compiled import compiled
from splicezoo.decoder.evidence import COLUMNS, MIN_LOG_ODDS, Evidence, Sites, Spans
from splicezoo.decoder.states import BEGIN, END, EVENT_ORDER, EXON_LANES, INTRON_LANES, NONCODING_INTRON_LANE
from splicezoo.genome.bases import Bases, Flags, Float64s, Positions
from splicezoo.genome.candidates import ACCEPTOR, DONOR, START, STOP
from splicezoo.genome.intervals import look_up
from splicezoo.genome.orfs import codon_starts, codon_table

_SPAN_LANES = {"intron": (*INTRON_LANES, NONCODING_INTRON_LANE), "coding_intron": INTRON_LANES}
_WEAKEST_STOP = MIN_LOG_ODDS - 1
_COLUMN_COUNT = len(COLUMNS)


class Events(NamedTuple):
    """Sorted by position."""

    positions: Positions
    kinds: Positions
    log_odds: Float64s
    track_sums: NDArray[np.int64]
    """For each column of the evidence, from the start of the stretch."""
    codon_sums: Float64s
    """For each frame, the support for its codons so far. It has no rows if there is none."""
    in_span: Flags
    spans: Positions
    """Rows of the closing event, the opening event and a lane, sorted."""
    span_scores: Float64s
    bases: Bases
    is_stop: Flags
    has_genes: bool
    has_stop_scores: bool


def find_events(evidence: Evidence) -> Events:
    bounds = {BEGIN: evidence.starts, END: evidence.ends}
    found = {kind: Sites(positions, np.zeros(len(positions))) for kind, positions in bounds.items()}
    span_ends = np.concatenate([[-1], *(np.append(spans.starts, spans.ends) for spans in evidence.spans.values())])
    for kind in evidence.sites.keys() - {STOP}:
        positions, log_odds = evidence.sites[kind]
        chosen = log_odds >= MIN_LOG_ODDS
        if evidence.spans:
            chosen |= np.isin(positions, span_ends)
        found[kind] = Sites(positions[chosen], log_odds[chosen])
    if START in found:
        found[STOP] = _first_stops(evidence, np.append(evidence.starts, found[ACCEPTOR][0]), found[START][0])

    keys = np.concatenate([sites.positions << 3 | EVENT_ORDER.index(kind) for kind, sites in found.items()])
    order = np.argsort(keys, kind="stable")
    positions, kinds = keys[order] >> 3, np.array(EVENT_ORDER)[keys[order] & 7]
    inside = (np.cumsum(kinds == BEGIN) > np.cumsum(kinds == END)) | (kinds == END)
    positions, kinds, order = positions[inside], kinds[inside], order[inside]
    sums = np.zeros((len(kinds), len(COLUMNS)), np.int64)
    if evidence.tracks:
        _sum_tracks(*evidence.tracks, positions, kinds == BEGIN, sums)
    spans, span_scores = _spans(evidence, keys[order], np.cumsum(kinds == BEGIN))
    in_span = np.zeros(len(kinds), np.bool_)
    in_span[spans[:, :2]] = True
    log_odds = np.concatenate([sites.log_odds for sites in found.values()])[order]
    bases, is_stop = evidence.bases, codon_table(evidence.code.stops)
    scored = START in evidence.sites, STOP in evidence.sites
    codons = _codon_sums(evidence.codons, positions) if evidence.codons else np.empty((0, len(EXON_LANES)))
    return Events(positions, kinds, log_odds, sums, codons, in_span, spans, span_scores, bases, is_stop, *scored)


def _first_stops(evidence: Evidence, entries: Positions, starts: Positions) -> Sites:
    """The stop codons that can close a frame: the first after each way into it."""
    is_stop, found = codon_starts(evidence.bases, evidence.code.stops), []
    for frame in range(3):
        stops = np.flatnonzero(is_stop[frame::3].copy()) * 3 + frame
        first = np.zeros(len(stops) + 1, np.bool_)
        first[np.searchsorted(stops, np.append(entries, starts[starts % 3 == frame]))] = True
        found.append(stops[first[:-1]] + 3)
    positions = np.concatenate(found)
    if STOP not in evidence.sites:
        return Sites(positions, np.zeros(len(positions)))
    log_odds = look_up(*evidence.sites[STOP], positions, _WEAKEST_STOP)
    return Sites(positions, np.where(log_odds < MIN_LOG_ODDS, _WEAKEST_STOP, log_odds))


def _spans(evidence: Evidence, keys: Positions, stretches: Positions) -> tuple[Positions, Float64s]:
    rows, scores = [np.empty((0, 3), np.int64)], [np.empty(0)]
    for name, spans in evidence.spans.items():
        openers, closers = (
            look_up(keys, np.arange(len(keys)), at << 3 | EVENT_ORDER.index(kind), -1)
            for at, kind in zip(spans[:2], (DONOR, ACCEPTOR), strict=True)
        )
        # An assembly gap may lie between the two ends.
        found = (openers >= 0) & (closers >= 0) & (stretches[openers] == stretches[closers])
        lanes = _SPAN_LANES[name]
        rows += [np.column_stack([closers, openers, np.full(len(found), lane)])[found] for lane in lanes]
        scores += [spans.scores[found]] * len(lanes)
    table, joined = np.concatenate(rows), np.concatenate(scores)
    order = np.argsort(-joined)
    table, greatest = np.unique(table[order], axis=0, return_index=True)
    return table, joined[order][greatest]


def _codon_sums(codons: Spans, positions: Positions) -> Float64s:
    """Where runs of one frame overlap, the greatest score counts."""
    sums = np.zeros((len(positions), len(EXON_LANES)))
    for frame in EXON_LANES:
        starts, ends, scores = (values[codons.starts % 3 == frame] for values in codons)
        edges = np.unique(np.concatenate([[0], starts, ends]))
        firsts, lasts, levels = np.searchsorted(edges, starts), np.searchsorted(edges, ends), np.zeros(len(edges) - 1)
        for run in np.argsort(scores).tolist():
            levels[firsts[run] : lasts[run]] = scores[run]
        sums[:, frame] = np.interp(positions, edges, np.append(0, np.cumsum(levels * np.diff(edges))))
    return sums


@compiled
def _sum_tracks(
    starts: NDArray[np.int32], scores: NDArray[np.int16], positions: Positions, resets: Flags, sums: NDArray[np.int64]
) -> None:
    row = 0
    for event in range(1, len(positions)):
        if resets[event]:
            continue
        at = positions[event - 1]
        for column in range(_COLUMN_COUNT):
            sums[event, column] = sums[event - 1, column]
        while at < positions[event]:
            while row + 1 < len(starts) and starts[row + 1] <= at:
                row += 1
            until = min(starts[row + 1], positions[event]) if row + 1 < len(starts) else positions[event]
            for column in range(_COLUMN_COUNT):
                sums[event, column] += scores[row, column] * (until - at)
            at = until
