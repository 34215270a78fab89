"""The graph of plausible gene structures. A node is an event that opens a lane, and an edge is a segment.

It is built in one pass, as a beam search: each lane keeps a bounded number of open segments, so time is linear.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from splicezoo.compiled import compiled, inlined
from splicezoo.decoder.events import Events
from splicezoo.decoder.scores import LINK, Scores, segment_score
from splicezoo.decoder.states import (
    BEGIN,
    END,
    FAR_LANE,
    GAP_LANE,
    INTRON_LANES,
    IS_MOTIF_PAIR,
    LANES,
    MAX_GAP,
    MAX_INTRON,
    NONCODING_INTRON_LANE,
    OPENS,
    SHORTEST,
    STATE_NUMBERS,
    STATE_OF,
)
from splicezoo.genome.bases import Flags, Float64s, Positions
from splicezoo.genome.candidates import STOP

_FIRST_INTRON_LANE = INTRON_LANES[0]
_CUT_GENE, _CODING_INTRON, _NONCODING_INTRON = (
    STATE_NUMBERS[name] for name in ("cut_gene", "coding_intron", "noncoding_intron")
)
_NEVER = -1e30


class Beam(NamedTuple):
    """How much of the graph is kept."""

    lane_size: int
    behind: float
    """A segment is dropped when it falls this far behind the best structure."""
    outweighed: float
    """An edge is dropped when it is this far behind the best edge into its node."""


NARROW, WIDE = Beam(8, 16.0, 7.0), Beam(24, 25.0, 9.0)
"""Without scores for the ends of genes, a true gene starts further behind and has more rivals."""


class Graph(NamedTuple):
    """Nodes are in order along the strand. A node without edges is the first of a stretch."""

    events: NDArray[np.int32]
    lanes: NDArray[np.int8]
    """For each node."""
    first_edges: Positions
    """The edges into a node run from its entry to the next node's."""
    sources: NDArray[np.int32]
    states: NDArray[np.int8]
    scores: Float64s
    """For each edge."""

    def targets(self, edges: Positions) -> Positions:
        return np.searchsorted(self.first_edges, edges, side="right") - 1

    def paths_through(self, chosen: Flags) -> tuple[Graph, Flags]:
        """The graph of the whole paths that use only these edges, and which edges it keeps."""
        kept, reached = chosen.copy(), np.diff(self.first_edges) == 0
        _keep_reachable(self.first_edges, self.sources, kept, reached)
        counts = np.diff(np.append(0, np.cumsum(kept))[self.first_edges])
        sources = (np.cumsum(reached) - 1).astype(np.int32)[self.sources[kept]]
        nodes = self.events[reached], self.lanes[reached], np.append(0, np.cumsum(counts[reached]))
        return Graph(*nodes, sources, self.states[kept], self.scores[kept]), kept


@compiled
def _keep_reachable(first_edges: Positions, sources: NDArray[np.int32], kept: Flags, reached: Flags) -> None:
    for node in range(len(reached)):
        for edge in range(first_edges[node], first_edges[node + 1]):
            kept[edge] &= reached[sources[edge]]
            reached[node] |= kept[edge]


def build_graph(events: Events, scores: Scores) -> Graph:
    beam = NARROW if events.has_stop_scores else WIDE
    count, room = len(events.kinds), 2 * beam.lane_size
    nodes = 7 * count + LANES * int((events.kinds == BEGIN).sum())
    while True:
        edges = room * count + (LANES + 1) * beam.lane_size + len(events.spans)
        by_node = np.empty(nodes, np.int32), np.empty(nodes, np.int8), np.zeros(nodes + 1, np.int64)
        by_edge = np.empty(edges, np.int32), np.empty(edges, np.int8), np.empty(edges)
        lanes = np.zeros((LANES, beam.lane_size), np.int64), np.zeros(LANES, np.int64), np.zeros(LANES)
        memory = np.empty(nodes), np.zeros((count, LANES + 1), np.int32)
        graph = Graph(*by_node, *by_edge)
        if (made := _search(events, scores, beam, graph, *lanes, *memory)) >= 0:
            last = graph.first_edges[made]
            used = graph.events[:made], graph.lanes[:made], graph.first_edges[: made + 1]
            return Graph(*used, graph.sources[:last], graph.states[:last], graph.scores[:last])
        room *= 4


def edge_scores(graph: Graph, events: Events, scores: Scores) -> Float64s:
    """What the edges would score under other parameters, without the support of single spans."""
    found = np.empty(len(graph.sources))
    _score_edges(graph, events.positions, scores, found)
    return found


@compiled
def _score_edges(graph: Graph, positions: Positions, scores: Scores, found: Float64s) -> None:
    for node, closer in enumerate(graph.events):
        for edge in range(graph.first_edges[node], graph.first_edges[node + 1]):
            opener, lane = graph.events[graph.sources[edge]], graph.lanes[graph.sources[edge]]
            length = positions[closer] - positions[opener]
            found[edge] = segment_score(scores, graph.states[edge], lane, opener, closer, length)


@compiled
def _search(
    events: Events,
    scores: Scores,
    beam: Beam,
    graph: Graph,
    waiting: Positions,
    counts: Positions,
    tops: Float64s,
    best: Float64s,
    node_at: NDArray[np.int32],
) -> int:
    """Fill the graph and return its number of nodes, or -1 if its arrays are too short.

    For each lane, `waiting` has the nodes whose segments are open, `counts` their number, and `tops` their best score
    less the lane's tracks so far. `best` is the score of the best path to each node, and `node_at` finds a node by
    its event and lane.
    """
    positions, kinds = events.positions, events.kinds
    nodes = span = 0
    for event in range(len(kinds)):
        kind, first_span = kinds[event], span
        while span < len(events.spans) and events.spans[span, 0] == event:
            span += 1
        if graph.first_edges[nodes] + (LANES + 1) * beam.lane_size + span - first_span > len(graph.sources):
            return -1
        floor = _NEVER
        if kind == BEGIN:
            for lane in range(LANES):
                counts[lane], tops[lane] = 0, _NEVER
            _add_node(beam, graph, best, nodes, graph.first_edges[nodes], event, FAR_LANE)
            waiting[FAR_LANE, 0], counts[FAR_LANE], tops[FAR_LANE] = nodes, 1, 0.0
            nodes += 1
        elif kind != END and not events.in_span[event]:
            for lane in range(LANES):
                if not _FIRST_INTRON_LANE <= lane < GAP_LANE:
                    floor = max(floor, tops[lane] + scores.tracks[event, lane] - beam.behind)

        # Close what this event can close. Each lane that it opens gets one node.
        for target in range(0 if events.has_genes else NONCODING_INTRON_LANE, LANES + 1):
            edge, highest = graph.first_edges[nodes], _NEVER
            for lane in range(LANES):
                if not OPENS[kind, positions[event] % 3, lane, target]:
                    continue
                for slot in range(counts[lane] + span - first_span):
                    source, support = waiting[lane, min(slot, beam.lane_size - 1)], 0.0
                    if slot >= counts[lane]:
                        row = first_span + slot - counts[lane]
                        source, support = node_at[events.spans[row, 1], lane], events.span_scores[row]
                        if events.spans[row, 2] != lane or not source:
                            continue
                    opener = graph.events[source]
                    state = STATE_OF[lane, kinds[opener], kind]
                    if kind == BEGIN and target != NONCODING_INTRON_LANE:
                        state = _CUT_GENE
                    length = positions[event] - positions[opener]
                    score = support + segment_score(scores, state, lane, opener, event, length)
                    total = best[source] + score
                    if total > max(floor, highest - beam.outweighed) and _is_legal(
                        events, state, lane, opener, event, support
                    ):
                        graph.sources[edge], graph.states[edge], graph.scores[edge] = source, state, score
                        edge, highest = edge + 1, max(highest, total)
            if edge > graph.first_edges[nodes]:
                _add_node(beam, graph, best, nodes, edge, event, target)
                node_at[event, target] = nodes
                nodes += 1
        if kind == STOP:
            counts[positions[event] % 3], tops[positions[event] % 3] = 0, _NEVER

        # Only now do the new nodes join their lanes, so that no segment closes where it opens.
        for lane in range(FAR_LANE):
            node = node_at[event, lane]
            if node:
                slot, lowest = counts[lane], -_NEVER
                for other in range(beam.lane_size if counts[lane] == beam.lane_size else 0):
                    prospect = _prospect(events, scores, graph, best, waiting[lane, other], event)
                    if prospect < lowest:
                        slot, lowest = other, prospect
                if slot < counts[lane] and lane == GAP_LANE:
                    # No path outside genes may be lost, so this one merges into the far lane.
                    edge = graph.first_edges[nodes]
                    graph.sources[edge], graph.sources[edge + 1] = waiting[FAR_LANE, 0], waiting[lane, slot]
                    graph.states[edge] = graph.states[edge + 1] = LINK
                    graph.scores[edge] = graph.scores[edge + 1] = 0.0
                    _add_node(beam, graph, best, nodes, edge + 2, event, FAR_LANE)
                    waiting[FAR_LANE, 0] = nodes
                    nodes += 1
                waiting[lane, slot], counts[lane] = node, max(counts[lane], slot + 1)
                tops[lane] = max(tops[lane], best[node] - scores.tracks[event, lane])
    return nodes


@inlined
def _add_node(beam: Beam, graph: Graph, best: Float64s, node: int, last_edge: int, event: int, lane: int) -> None:
    """Make a node of the edges since the last one, less those that the best outweighs."""
    first = kept = graph.first_edges[node]
    highest = _NEVER if last_edge > first else 0.0
    for edge in range(first, last_edge):
        highest = max(highest, best[graph.sources[edge]] + graph.scores[edge])
    for edge in range(first, last_edge):
        if best[graph.sources[edge]] + graph.scores[edge] > highest - beam.outweighed:
            graph.sources[kept], graph.states[kept] = graph.sources[edge], graph.states[edge]
            graph.scores[kept] = graph.scores[edge]
            kept += 1
    graph.events[node], graph.lanes[node], graph.first_edges[node + 1], best[node] = event, lane, kept, highest


@inlined
def _is_legal(events: Events, state: int, lane: int, opener: int, closer: int, support: float) -> bool:
    bases, start, end = events.bases, events.positions[opener], events.positions[closer]
    if end - start < SHORTEST[state]:
        return False
    if state != _CODING_INTRON and state != _NONCODING_INTRON:
        return True
    if not support and not IS_MOTIF_PAIR[bases[start], bases[start + 1], bases[end - 2], bases[end - 1]]:
        return False
    carried = lane - _FIRST_INTRON_LANE
    if state == _CODING_INTRON and carried:  # the codon that the intron splits must not be a stop
        second = bases[start - 1] if carried == 2 else bases[end]
        if events.is_stop[bases[start - carried], second, bases[end + 2 - carried]]:
            return False
    return bool(end - start <= MAX_INTRON)


@inlined
def _prospect(events: Events, scores: Scores, graph: Graph, best: Float64s, node: int, event: int) -> float:
    """How promising an open segment is. A full lane gives up the least promising."""
    opener, lane = graph.events[node], graph.lanes[node]
    length = events.positions[event] - events.positions[opener]
    expired = length > (MAX_GAP if lane == GAP_LANE else MAX_INTRON)
    state = STATE_OF[lane, events.kinds[opener], END]
    return float(best[node] + segment_score(scores, state, lane, opener, event, length) - 1e3 * expired)
