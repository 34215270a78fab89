"""The grammar of gene structures, as tables.

A structure is a chain of segments from one end of a stretch to the other. A segment is in one state, and the site
that closes it opens the next. While a segment is open it waits in a lane, which knows its reading frame.
"""

from typing import NamedTuple

import numpy as np

from splicezoo.genome.bases import encode
from splicezoo.genome.candidates import ACCEPTOR, DONOR, MOTIF_PAIRS, START, STOP
from splicezoo.genome.transcripts import MIN_INTRON

BEGIN, END = STOP + 1, STOP + 2
"""The ends of a stretch stand in for sites beyond it, so that a gene or an intron may be cut there."""
EVENT_ORDER = (BEGIN, STOP, DONOR, ACCEPTOR, START, END)
"""Events at one position happen in this order, so that no exon is empty."""

EXON_LANES, INTRON_LANES = (0, 1, 2), (3, 4, 5)
"""Coding exons by their frame, and coding introns by how many bases of a codon come before them."""
NONCODING_INTRON_LANE, GAP_LANE, FAR_LANE = 6, 7, 8
"""Sequence outside genes waits in the gap lane, where its length counts, and then in the far lane."""
LANES = SINK = 9
"""The last node of a stretch opens the sink."""

MAX_INTRON = 250_000
MAX_GAP = 2_000
"""Longer gaps between genes all score alike."""


class State(NamedTuple):
    name: str
    lanes: tuple[int, ...]
    opened_by: tuple[int, ...]
    closed_by: tuple[int, ...]
    shortest: int = 0


_ANY = EVENT_ORDER
STATES = (
    State("single_exon", EXON_LANES, (START,), (STOP,), 6),
    State("first_exon", EXON_LANES, (START,), (DONOR,), 3),
    State("inner_exon", EXON_LANES, (ACCEPTOR,), (DONOR,), 3),
    State("last_exon", EXON_LANES, (ACCEPTOR,), (STOP,), 3),
    State("cut_exon", EXON_LANES, _ANY, _ANY),
    State("coding_intron", INTRON_LANES, (DONOR,), (ACCEPTOR,), MIN_INTRON),
    State("cut_coding_intron", INTRON_LANES, _ANY, _ANY),
    State("noncoding_intron", (NONCODING_INTRON_LANE,), (DONOR,), (ACCEPTOR,), MIN_INTRON),
    State("cut_noncoding_intron", (NONCODING_INTRON_LANE,), _ANY, _ANY),
    State("gap", (GAP_LANE,), (STOP,), (START, DONOR)),
    State("noncoding_exon", (GAP_LANE,), (ACCEPTOR,), (START, DONOR)),
    State("far", (GAP_LANE, FAR_LANE), _ANY, _ANY),
    State("link", (), (), ()),
    State("cut_gene", (), (), ()),
)
"""The first that fits a segment is its state. A link changes lane without a site; a cut gene opens a stretch."""
STATE_NUMBERS = {state.name: number for number, state in enumerate(STATES)}

LANE_TRACKS = {
    **{lane: {"coding_track": f"frame{frame}"} for frame, lane in enumerate(EXON_LANES)},
    **{lane: {"not_exon_track": "not_exon", "coding_intron_track": "coding_intron"} for lane in INTRON_LANES},
    NONCODING_INTRON_LANE: {"not_exon_track": "not_exon", "noncoding_intron_track": "noncoding_intron"},
    **{
        lane: {"not_coding_track": "not_coding", "between_genes_track": "between_genes"}
        for lane in (GAP_LANE, FAR_LANE)
    },
}
"""For each lane, the weights that score its bases, each with its column of the evidence."""


def _transitions(place: int) -> dict[int, list[tuple[int, int]]]:
    """For an event at this position modulo 3, by kind: the lanes that it closes, each with a lane that it opens."""
    outside, exons, introns = (GAP_LANE, FAR_LANE), EXON_LANES, INTRON_LANES
    return {
        BEGIN: [(FAR_LANE, lane) for lane in (*exons, *introns, NONCODING_INTRON_LANE)],
        START: [(lane, exons[place]) for lane in outside],
        DONOR: [(exons[frame], introns[(place - frame) % 3]) for frame in range(3)]
        + [(lane, NONCODING_INTRON_LANE) for lane in outside],
        ACCEPTOR: [(introns[phase], exons[(place - phase) % 3]) for phase in range(3)]
        + [(NONCODING_INTRON_LANE, GAP_LANE)],
        STOP: [(exons[place], GAP_LANE)],
        END: [(lane, SINK) for lane in range(LANES)],
    }


# The same tables as arrays, for compiled code.
OPENS = np.zeros((END + 1, 3, LANES, LANES + 1), np.bool_)
for _place in range(3):
    for _kind, _pairs in _transitions(_place).items():
        OPENS[_kind, _place][tuple(np.transpose(_pairs))] = True
STATE_OF = np.zeros((LANES, END + 1, END + 1), np.int64)
for _number, _state in reversed(list(enumerate(STATES[: STATE_NUMBERS["link"]]))):
    STATE_OF[np.ix_(_state.lanes, _state.opened_by, _state.closed_by)] = _number
SHORTEST = np.array([state.shortest for state in STATES])
IS_MOTIF_PAIR = np.zeros((5, 5, 5, 5), np.bool_)
for _pair in MOTIF_PAIRS:
    IS_MOTIF_PAIR[tuple(encode("".join(_pair)))] = True
